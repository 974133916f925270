#include "antiphon/optimum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "draws.hpp"
#include "support.hpp"

using namespace antiphon;
using std::numbers::ln2;

namespace {

Channel extreme_channel(Draws& draws) {
  const double a = draws.extreme();
  const double b = draws.extreme();
  const Count level = draws.extreme_count();
  const auto cap = draws.integer(0, 3) == 0 ? std::nullopt : std::optional(level);
  switch (draws.integer(0, 9)) {
    case 0:
      return binary_channel(std::array{a, b, draws.extreme()});
    case 1:
      return threshold_channel(level, a, b);
    case 2:
      return bsc_channel(a).with_values(std::array{b, draws.extreme()});
    case 3:
      return dilution_channel(a, b);
    case 4:
      return logistic_channel(a, b);
    case 5:
      return erasure_channel(a, level);
    case 6:
      return adder_channel(cap);
    case 7:
      return poisson_channel(a, b, cap);
    case 8:
      return gaussian_channel(a, cap);
    default:
      return matrix_channel({{{a, 1 - a, 0}, {0, b, 1 - b}}, {draws.extreme(), draws.extreme(), 1}, true});
  }
}

}  // namespace

TEST_CASE("the optima of the noiseless OR are those known in closed form") {
  for (const Count s : {Count{1}, Count{7}, Count{76}, max_excited}) {
    const Optimum best = optimum(or_channel(), s);
    CHECK(best.status == Status::ok);
    CHECK(relative_error(best.capacity, ln2) < 1e-12);
    CHECK(relative_error(best.theta, -std::expm1(-ln2 / static_cast<double>(s))) < 1e-10);
  }
  CHECK(relative_error(optimum(or_channel(), infinite, Rule::separate).capacity, ln2 * ln2) < 1e-12);
  CHECK(relative_error(optimum(or_channel(), infinite, Rule::separate).lambda, ln2) < 1e-10);
  CHECK(relative_error(optimum(or_channel(), 1, Rule::neuronal).theta, std::exp(-1.0)) < 1e-10);
  CHECK(std::isnan(optimum(or_channel(), infinite).theta));
}

TEST_CASE("no point of a dense scan beats the optimum, and the best comes close") {
  Draws draws(10);
  std::vector<double> loads(3000);
  std::vector<double> nats(loads.size());
  for (long i = 0; i < extreme_calls(60); ++i) {
    const Channel channel =
        parse_channel(i % 3 == 0 ? draws.spec() : draws.binary_spec(draws.integer(3, 60)));
    const auto s = draws.one_of<Count>({2, 5, 12, 30, 60, 150});
    for (std::size_t j = 0; j < loads.size(); ++j) {
      loads[j] = std::pow(
          std::sin(std::numbers::pi / 2 * static_cast<double>(j) / static_cast<double>(loads.size())), 2);
    }
    for (const Rule rule : {Rule::efficient, Rule::neuronal, Rule::separate}) {
      INFO(channel.name(), " s = ", s, " ", name(rule));
      capacity(channel, s, loads, nats, rule);
      const Optimum best = optimum(channel, s, rule);
      CHECK(std::ranges::max(nats) <= best.capacity * (1 + 1e-10));
      if (best.status != Status::zero)
        CHECK(relative_error(capacity(channel, {s, best.theta}, rule), best.capacity) < 1e-10);
    }
  }
}

TEST_CASE("a peak just past the last input at which the rows change is found") {
  for (const char* spec : {"poisson:base=1,gain=-0.01,cap=100", "poisson:base=4,gain=-4,cap=1",
                           "logistic:gain=-900,level=99.5"}) {
    for (const Rule rule : {Rule::efficient, Rule::separate}) {
      INFO(std::string(spec), " ", name(rule));
      const Optimum best = optimum(parse_channel(spec), infinite, rule);
      CHECK(best.status == Status::ok);
      for (const double factor : {0.99, 1.01, 1.2}) {
        CHECK(capacity(parse_channel(spec), Poisson{factor * best.lambda}, rule) < best.capacity);
      }
    }
  }
}

TEST_CASE("a peak far out, or far below the usual height, is found") {
  const Optimum far = optimum(threshold_channel(1'000'000), infinite);
  CHECK(relative_error(far.capacity, ln2) < 1e-10);
  CHECK(relative_error(far.lambda, 1e6 - 1.0 / 3) < 1e-8);  // the median of the gamma law

  // The mean output rises only in a narrow stretch between two falls.
  CHECK(optimum(parse_channel("binary:0.563,0.339,0.692,0.406"), 30, Rule::neuronal).capacity > 2.68e-7);

  // The mean output rises only while λ < 2e-7.
  const Optimum faint = optimum(parse_channel("binary:0.5,0.5000001,0"), infinite, Rule::neuronal);
  CHECK(relative_error(faint.lambda, 2e-7 / 3) < 1e-5);
}

TEST_CASE("each status is reported") {
  const Optimum tie = optimum(adder_channel(), 40, Rule::separate);
  REQUIRE(tie.status == Status::tie);
  REQUIRE(tie.ties.size() == 1);
  CHECK(relative_error(1 - tie.ties[0], tie.theta) < 1e-8);
  CHECK(tie.theta < 0.5);

  const Channel parity = callable_channel(
      [](Count u) { return std::vector<double>{u % 2 == 0 ? 1.0 : 0, u % 2 == 0 ? 0 : 1.0}; });
  const Optimum flat = optimum(parity, 16);
  REQUIRE(flat.status == Status::flat);
  REQUIRE(flat.ties.size() == 2);
  CHECK(relative_error(std::pow(1 - 2 * flat.ties[0], 32) / 2, 1e-10 * ln2) < 1e-3);
  CHECK(relative_error(flat.ties[1], 1 - flat.ties[0]) < 1e-5);
  CHECK(relative_error(capacity(parity, {16, flat.theta}), ln2) < 1e-10);

  const Optimum zero = optimum(or_channel(0.9, 0.1), 4, Rule::neuronal);
  CHECK(zero.status == Status::zero);
  CHECK(zero.capacity == 0);
  CHECK(std::isnan(zero.theta));

  // Its peak lies near λ = σ.
  const Optimum rising = optimum(gaussian_channel(1e20), infinite, Rule::neuronal);
  CHECK(rising.status == Status::rising);
  CHECK(rising.lambda == max_followed_lambda);
  CHECK_THROWS_AS(optimum(adder_channel(), max_excited), LimitExceeded);
}

TEST_CASE("a capacity that only approaches its top gives the limit, which no finite s passes") {
  struct Case {
    Channel channel;
    Rule rule;
    double limit;
  };
  for (const auto& [channel, rule, limit] : {Case{adder_channel(), Rule::efficient, HUGE_VAL},
                                             Case{gaussian_channel(1e9), Rule::efficient, HUGE_VAL},
                                             Case{gaussian_channel(30), Rule::separate, 0.5},
                                             Case{poisson_channel(5, 2), Rule::efficient, std::log(3.0) / 2},
                                             Case{poisson_channel(5, 2), Rule::separate, 1.0 / 3}}) {
    INFO(channel.name(), " ", name(rule));
    const Optimum best = optimum(channel, infinite, rule);
    CHECK((best.status == Status::rising && best.lambda == HUGE_VAL));
    CHECK((best.capacity == limit || relative_error(best.capacity, limit) < 1e-15));
    CHECK(optimum(channel, 3000, rule).capacity < limit);
  }
  CHECK(relative_error(capacity(poisson_channel(5, 2), Poisson{1e8}), std::log(3.0) / 2) < 1e-7);
  // These have a peak above their limits of gain/2 and 1/2.
  CHECK(optimum(poisson_channel(0, 0.01), infinite).status == Status::ok);
  CHECK(optimum(adder_channel(), infinite, Rule::separate).status == Status::ok);
}

TEST_CASE("smooth families have their optima at any scale") {
  // With ε = 1 − miss and silence q = (1 − p0)·exp(−ελ), a weak channel has I = Var U·q′²/(2q(1 − q)).
  constexpr double epsilon = 0x1p-30;
  const Optimum dilute = optimum(dilution_channel(1 - epsilon, 0.1), infinite);
  const double silence = 0.9 * std::exp(-epsilon * dilute.lambda);
  CHECK(relative_error(dilute.capacity, epsilon * epsilon * dilute.lambda * silence / (2 - 2 * silence)) <
        1e-7);
  CHECK(relative_error(epsilon * dilute.lambda, 1 - silence) < 1e-7);  // where its slope is 0

  // For a weak channel the neuronal capacity is λ/(2E y²) = λ/(2(σ² + λ + λ²)).
  const Optimum noisy = optimum(gaussian_channel(2e7), infinite, Rule::winner);
  CHECK(noisy.status == Status::ok);
  CHECK(relative_error(noisy.lambda, 2e7) < 1e-6);
  CHECK(relative_error(noisy.capacity, 1 / 8e7) < 1e-6);
}

TEST_CASE("a function without a cap is asked for each row about once") {
  Count calls = 0;
  Count last = 0;
  const Channel channel = callable_channel([&](Count u) {
    ++calls;
    last = std::max(last, u);
    const double fires = 1 / (1 + std::exp(3 - static_cast<double>(u)));
    return std::vector{1 - fires, fires};
  });
  CHECK(relative_error(optimum(channel, infinite).capacity,
                       optimum(logistic_channel(1, 3), infinite).capacity) < 1e-10);
  CHECK(calls < last + last / 10);
}

TEST_CASE("a batch of optima on two threads equals single calls") {
  const Channel channel = logistic_channel(1.5, 3);
  const std::vector<Count> s{1, 2, 9, 400, infinite};
  std::vector<Optimum> optima(s.size());
  optimum(channel, s, optima, Rule::neuronal, {.threads = 2});
  for (std::size_t i = 0; i < s.size(); ++i)
    CHECK(optima[i].lambda == optimum(channel, s[i], Rule::neuronal).lambda);
}

TEST_CASE("extreme arguments: channels, capacities and optima") {
  Draws draws(11);
  long answers = 0;
  for (long i = 0; i < extreme_calls(6000); ++i) {
    const auto rule = draws.one_of({Rule::efficient, Rule::neuronal, Rule::separate});
    const Count s = draws.extreme_count();
    const std::array loads{draws.extreme(), draws.uniform(), 1e-300, 0.0, 1.0};
    std::string call;
    try {
      const Channel channel = extreme_channel(draws);
      call = fmt::format("{} s = {} load = {}, {} {}", channel.name(), s, loads[0], loads[1], name(rule));
      std::array<double, loads.size()> nats{};
      if (i % 3 == 0) capacity(channel, s, loads, nats, rule);
      if (i % 3 == 1) nats[0] = capacity(channel, {s, loads[0]}, rule);
      if (i % 3 == 2 && (s < 100 || channel.last_row().value_or(infinite) < 1000))
        nats[0] = optimum(channel, s, rule).capacity;
      if (!std::ranges::all_of(nats, [](double c) { return c >= 0 && c < 50; })) FAIL_CHECK(call);
      ++answers;
    } catch (const InvalidInput& error) {
      if (std::string_view(error.what()).empty()) FAIL_CHECK(call);
    } catch (const NotConverged& error) {
      FAIL_CHECK(call, ": ", std::string(error.what()));
    }
  }
  CHECK(answers > 500);
}
