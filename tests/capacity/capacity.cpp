// What a capacity must be: the paper's identities, hard cases, refusals and repeatability.
#include "antiphon/capacity.hpp"

#include <cmath>
#include <numbers>
#include <thread>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "contract.hpp"
#include "draws.hpp"
#include "support.hpp"

using namespace antiphon;
using namespace contract;

TEST_CASE("the rules are ordered, and the separate rule is efficient at s = 1") {
  Draws draws(6);
  for (int i = 0; i < 400; ++i) {
    const Channel channel = parse_channel(draws.spec());
    const Count s = draws.excited();
    const InputLaw law(s, draws.load(s, 1e-6, 30));
    CAPTURE(channel.name());
    const double separate = capacity(channel, law, Rule::separate);
    CHECK(capacity(channel, law, Rule::neuronal) <= separate * (1 + 1e-10));
    CHECK(capacity(channel, law, Rule::winner) == capacity(channel, law, Rule::neuronal));
    CHECK(separate <= capacity(channel, law) * (1 + 1e-10));
    if (s == 1) CHECK(relative_error(separate, capacity(channel, law)) < 1e-10);
  }
}

TEST_CASE("(19) and (20): the neuronal rule keeps the terms of firing and loses those of silence") {
  const auto terms = [](double theta, double a, double b) {
    const double mean = (1 - theta) * a + theta * b;
    return (1 - theta) * a * std::log(a) + theta * b * std::log(b) - mean * std::log(mean);
  };
  Draws draws(7);
  for (int i = 0; i < 100; ++i) {
    const double p0 = draws.uniform(0.01, 0.4);
    const double p1 = draws.uniform(0.6, 0.99);
    const Binomial law{1, draws.uniform(0.05, 0.95)};
    const auto [neuronal, z] = neuronal_supremum(or_channel(p0, p1), law);
    CHECK(relative_error(neuronal, terms(law.theta, p0, p1)) < 1e-10);
    CHECK(relative_error(z, p1 / p0) < 1e-12);
    CHECK(relative_error(capacity(or_channel(p0, p1), law), neuronal + terms(law.theta, 1 - p0, 1 - p1)) <
          1e-10);
  }
}

TEST_CASE("(18): z is 1 for a falling channel and infinite for one without false alarms") {
  CHECK(neuronal_supremum(or_channel(0.9, 0.1), Binomial{1, 0.5}).capacity == 0);
  CHECK(neuronal_supremum(or_channel(0.9, 0.1), Binomial{1, 0.5}).z == 1);
  CHECK(neuronal_supremum(or_channel(0, 0.5), Binomial{1, 0.5}).z == HUGE_VAL);
  const auto [nats, z] = neuronal_supremum(poisson_channel(0, 2, 1), Binomial{1, 0.25});
  CHECK(z == HUGE_VAL);
  CHECK(relative_error(nats, 0.25 * -std::expm1(-2.0) * std::log(4.0)) < 1e-12);

  // As θ → 0 the objective is t − (e^{t²/2} − 1).
  const double t = std::log(neuronal_supremum(gaussian_channel(1, 1), Binomial{1, 1e-9}).z);
  CHECK(relative_error(t * std::exp(t * t / 2), 1) < 1e-6);
}

TEST_CASE(
    "the neuronal capacity ignores the scale of the values, and is the separate one at log-likelihood "
    "ratios") {
  const Numbers absent{0.7, 0.2, 0.1};
  const Numbers present{0.05, 0.35, 0.6};
  const Channel channel = matrix_channel({.rows = {absent, present}});
  for (const double theta : {1e-12, 0.3, 1 - 1e-12}) {
    for (const double scale : {1e-90, 1.0, 1e90}) {
      Numbers values(3);
      for (std::size_t j = 0; j < 3; ++j) values[j] = scale * std::log(present[j] / absent[j]);
      CHECK(relative_error(capacity(channel.with_values(values), Binomial{1, theta}, Rule::neuronal),
                           capacity(channel, Binomial{1, theta}, Rule::separate)) < 1e-10);
    }
  }
}

TEST_CASE("output values of very different sizes each have their say") {
  // Once z^y is vast for firing, z can still be chosen for silence, so the sum loses nothing.
  const Channel channel = or_channel(0, 0.9).with_values({-1e-20, 1.0});
  const Binomial law{1, 0.3};
  CHECK(relative_error(capacity(channel, law, Rule::neuronal), capacity(channel, law)) < 1e-10);
  CHECK(relative_error(batch(channel, 1, Numbers(8, 0.3), Rule::neuronal)[0], capacity(channel, law)) <
        1e-10);
}

TEST_CASE("a saturated channel keeps its neuronal capacity in the limit") {
  // With Δ = e^−λ and E y² = 1 + σ², a weak signal gives λΔ²/(2E y²).
  CHECK(relative_error(neuronal_supremum(gaussian_channel(0.5, 1), Poisson{50}).capacity,
                       20 * std::exp(-100.0)) < 1e-10);
}

TEST_CASE("a rare huge value limits the neuronal capacity even from outside the likely inputs") {
  Numbers values(31, 1);
  values.front() = 0;
  values.back() = 1e6;
  std::vector<Numbers> rows(31, Numbers(31, 0));
  for (std::size_t u = 0; u < rows.size(); ++u) rows[u][u] = 1;
  const double got = capacity(adder_channel(30).with_values(values), Poisson{1}, Rule::neuronal);
  CHECK(got < 1e-4);
  CHECK(relative_error(got, capacity(matrix_channel({rows, values, true}), Poisson{1}, Rule::neuronal)) <
        1e-10);
}

TEST_CASE("an endlessly steep logistic is a step through one half") {
  for (const Rule rule : rules) {
    CHECK(relative_error(capacity(logistic_channel(1e18, 3), Poisson{2}, rule),
                         capacity(parse_channel("binary:0,0,0,0.5,1"), Poisson{2}, rule)) < 1e-12);
  }
}

TEST_CASE("a step at a level that a double cannot tell from its neighbours is not taken for a constant") {
  CHECK_THROWS_AS(capacity(logistic_channel(1000, 1e17), Binomial{max_excited, 0.1}), LimitExceeded);
}

TEST_CASE("rows that the input cannot reach are not held to the limits") {
  CHECK(relative_error(capacity(poisson_channel(1, 6e8), Binomial{1, 0.5}), std::log(2)) < 1e-12);
  CHECK(relative_error(capacity(poisson_channel(1, 1e6, 2000), Binomial{2, 0.5}), 1.5 * std::log(2)) < 1e-12);
}

TEST_CASE("large s tends to the Poisson limit") {
  Draws draws(8);
  for (int i = 0; i < 100; ++i) {
    const Channel channel = parse_channel(draws.spec());
    const double lambda = draws.spread(0.1, 8);
    CAPTURE(channel.name());
    for (const Rule rule : rules) {
      CHECK(relative_error(capacity(channel, Binomial{max_excited, lambda / 1e18}, rule),
                           capacity(channel, Poisson{lambda}, rule)) < 1e-9);
    }
  }
}

TEST_CASE("the adder reaches lambda = 1e9, and larger work is refused") {
  const double entropy = std::log(2 * std::numbers::pi * std::numbers::e * 1e9) / 2 - 1 / 12e9;
  CHECK(relative_error(capacity(adder_channel(), Poisson{1e9}), entropy) < 1e-12);
  CHECK_THROWS_AS(capacity(adder_channel(), Poisson{1e12}), LimitExceeded);
  CHECK_THROWS_WITH(batch(adder_channel(), infinite, {1, 1e12, 2}, Rule::efficient),
                    doctest::Contains("s = inf: lambda = 1000000000000: "));
  CHECK_THROWS_AS(capacity(poisson_channel(0, 100), Poisson{1e8}), LimitExceeded);
  for (const Rule rule : rules) {
    CHECK(capacity(or_channel(0.1, 0.9), Poisson{1e308}, rule) == 0);
    CHECK(capacity(logistic_channel(0.5, 3), Poisson{1e308}, rule) == 0);
    CHECK_THROWS_AS(capacity(logistic_channel(-1, 1e18), Poisson{1e308}, rule), LimitExceeded);
    CHECK_THROWS_AS(capacity(adder_channel(), Poisson{1e308}, rule), LimitExceeded);
  }
}

TEST_CASE("a bad point anywhere in a batch is refused") {
  for (const double bad : {-0.1, 1.5, std::nan("")}) {
    for (const std::size_t place : {0, 41, 99}) {
      Numbers loads(100, 0.5);
      loads[place] = bad;
      CHECK_THROWS_AS(batch(or_channel(), 3, loads, Rule::efficient), InvalidInput);
    }
  }
  Numbers nats(3);
  CHECK_THROWS_AS(capacity(or_channel(), 3, Numbers(2, 0.5), nats), InvalidInput);
}

TEST_CASE("results do not depend on threads, on earlier calls or on other threads' calls") {
  Draws draws(9);
  Numbers loads(1500);
  for (double& load : loads) load = draws.uniform(0, 0.3);
  for (const char* spec : {"logistic:gain=0.05,level=40", "poisson:base=1,gain=0.2"}) {
    for (const Rule rule : rules) {
      const Numbers alone = batch(parse_channel(spec), 200, loads, rule);
      const Channel shared = parse_channel(spec);
      std::thread other([&] { capacity(shared, Poisson{90}, rule); });
      CHECK(batch(shared, 200, loads, rule, 2) == alone);
      other.join();
    }
  }
}
