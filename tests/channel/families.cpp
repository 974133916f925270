#include "antiphon/families.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <thread>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/exceptions.hpp"
#include "channel/state.hpp"
#include "draws.hpp"
#include "support.hpp"

using namespace antiphon;
using Numbers = std::vector<double>;

namespace {

void check_same_capacities(const Channel& got, const Channel& want, double tolerance) {
  for (const InputLaw law :
       {InputLaw(1, 0.3), InputLaw(6, 1e-9), InputLaw(9, 0.8), InputLaw(infinite, 1.5)}) {
    for (const Rule rule : {Rule::efficient, Rule::neuronal, Rule::separate}) {
      CAPTURE(law.load());
      CAPTURE(name(rule));
      CHECK(relative_error(capacity(got, law, rule), capacity(want, law, rule)) < tolerance);
    }
  }
}

std::string refusal(std::string_view spec) {
  try {
    parse_channel(spec);
  } catch (const InvalidInput& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("each family has the rows of its definition") {
  const auto row = [](std::string_view spec, Count u) { return parse_channel(spec).row(u).probabilities; };
  CHECK(row("binary:0.25,0.5,0.75", 9) == Numbers{0.25, 0.75});
  CHECK(row("threshold:level=5,p0=0.25", 4) == Numbers{0.75, 0.25});
  CHECK(row("threshold:level=5,p0=0.25", 5) == Numbers{0, 1});
  CHECK(row("or:p1=0.75", 1) == Numbers{0.25, 0.75});
  CHECK(row("bsc:flip=1e-30", 3) == Numbers{1e-30, 1});
  CHECK(row("dilution:miss=0.5,p0=0.5", 2) == Numbers{0.125, 0.875});
  CHECK(row("erasure:prob=0.25,level=2", 2) == Numbers{0, 0.75, 0.25});
  CHECK(relative_error(row("logistic:gain=2,level=1", 51)[0], std::exp(-100.0)) < 1e-15);
  CHECK(relative_error(row("poisson:base=1,gain=0.5,cap=2", 7)[3], std::exp(-2.0) * 8 / 6) < 1e-15);
  CHECK(parse_channel("adder:cap=3").row(8).values == Numbers{3});

  const auto [y, mass] = parse_channel("gaussian:sigma=2").row(5);
  double second_moment = 0;
  for (std::size_t j = 0; j < y.size(); ++j) second_moment += mass[j] * y[j] * y[j];
  CHECK(relative_error(second_moment, 29) < 1e-14);
}

TEST_CASE("a family's name is a spec for the same law") {
  Draws draws(4);
  for (int i = 0; i < 60; ++i) {
    const Channel channel = parse_channel(draws.spec());
    CHECK(parse_channel(channel.name()).row(3).probabilities == channel.row(3).probabilities);
  }
  CHECK(parse_channel(" OR : P1 = 0.9 , p0 = 5e-2 ").name() == "or:p0=0.05,p1=0.9");
}

TEST_CASE("a bad spec is told its fault") {
  for (const auto& [spec, words] :
       std::vector<std::pair<const char*, const char*>>{{"gausian:sigma=1", "did you mean gaussian"},
                                                        {"logistic:gian=1,level=2", "did you mean gain"},
                                                        {"logistic:gain=1", "needs level"},
                                                        {"bsc:0.1", "bsc:flip=F"},
                                                        {"or:p0=0.1,p0=0.2", "twice"},
                                                        {"or:p0=nan", "p0 = nan"},
                                                        {"binary:0.1,,0.3", "P1"},
                                                        {"binary", "binary:P0"},
                                                        {"threshold:level=1.5", "1.5"},
                                                        {"adder:cap=-1", "cap = -1"},
                                                        {"poisson:base=1,gain=-1", "negative"},
                                                        {"gaussian:sigma=1e-200", "limit"}}) {
    CAPTURE(refusal(spec));
    CHECK(refusal(spec).find(words) != std::string::npos);
  }
}

TEST_CASE("a cap is checked even where it has no effect") {
  CHECK_THROWS_AS(poisson_channel(1, 0, -5), InvalidInput);
}

TEST_CASE("values replace those of finitely many outputs") {
  CHECK(erasure_channel(0.1).with_values(Numbers{-1, 1}).values() == Numbers{-1, 1, 0});
  CHECK(adder_channel(2).with_values(Numbers{5, 0, 7}).row(4).values == Numbers{7});
  CHECK_THROWS_AS(or_channel().with_values(Numbers{1, 2, 3}), InvalidInput);
  CHECK_THROWS_AS(or_channel().with_values(Numbers{0, NAN}), InvalidInput);
  CHECK_THROWS_AS(adder_channel().with_values(Numbers{0, 1}), InvalidInput);
}

TEST_CASE("a matrix is used past its last row only if it saturates") {
  Matrix matrix{.rows = {{0.75, 0.25}, {0.125, 0.875}}};
  CHECK_THROWS_AS(capacity(matrix_channel(matrix), Binomial{2, 0.5}), InvalidInput);
  matrix.saturates = true;
  check_same_capacities(matrix_channel(matrix), or_channel(0.25, 0.875), 1e-12);
  CHECK_THROWS_AS(matrix_channel({.rows = {{0.5, 0.4}}}), InvalidInput);
  CHECK_THROWS_AS(matrix_channel({.rows = {{1}, {0.5, 0.5}}}), InvalidInput);
}

TEST_CASE("a callable gives the capacities of the family that it spells out") {
  const auto diluted = [](Count u) { return Numbers{std::pow(0.5, u + 1), 1 - std::pow(0.5, u + 1)}; };
  check_same_capacities(callable_channel(diluted), dilution_channel(0.5, 0.5), 1e-10);
  check_same_capacities(callable_channel(diluted, 1), or_channel(0.5, 0.75), 1e-12);
}

TEST_CASE("a callable's nonsense is refused and its exception passes through") {
  const Channel nonsense = callable_channel([](Count u) { return u < 5 ? Numbers{1, 0} : Numbers{NAN, 1}; });
  CHECK_THROWS_AS(capacity(nonsense, Poisson{4}), InvalidInput);
  const Channel throwing =
      callable_channel([](Count u) { return u < 5 ? Numbers{1, 0} : throw std::range_error("u"); });
  CHECK_THROWS_AS(capacity(throwing, Poisson{4}), std::range_error);
}

TEST_CASE("a density by Gauss panels agrees with the Gaussian family on its even grid") {
  for (const double sigma : {0.15, 0.5, 2.0}) {
    const auto normal = [sigma](double y, Count u) {
      const double z = (y - static_cast<double>(u)) / sigma;
      return std::exp(-z * z / 2) / (sigma * std::sqrt(2 * std::numbers::pi));
    };
    check_same_capacities(density_channel({normal, 3, {-14 * sigma, 3 + 14 * sigma}}),
                          gaussian_channel(sigma, 3), 1e-10);
    CHECK_THROWS_AS(density_channel({normal, 3, {-sigma, 3}}), InvalidInput);
  }
}

TEST_CASE("a density with jumps needs no breakpoints at them") {
  // Uniform noise of width 4/3 leaves the input in doubt a quarter of the time.
  const auto uniform = [](double y, Count u) {
    return std::abs(y - static_cast<double>(u)) < 2.0 / 3 ? 0.75 : 0;
  };
  const Channel channel = density_channel({uniform, 1, {-1, 2}});
  CHECK(relative_error(capacity(channel, Binomial{1, 0.5}), 0.75 * std::numbers::ln2) < 1e-10);
  CHECK_THROWS_AS(density_channel({[](double, Count) { return -1.0; }, 1, {0, 1}}), InvalidInput);
}

TEST_CASE("threads that keep replacing a channel's table each get the rows that they ask for") {
  const Channel channel = adder_channel();
  const auto wrong_tables = [&](Count first) {
    int wrong = 0;
    for (Count round = 0; round < 3000; ++round) {
      const Count u = first + round / 10 * 1000;
      const auto table = state_of(channel).table({u, u + 2}, detail::Depth::shallow);
      wrong += table->columns({u, u}).front().value == static_cast<double>(u) ? 0 : 1;
    }
    return wrong;
  };
  int on_other_thread = -1;
  std::thread other([&] { on_other_thread = wrong_tables(1'000'000'000); });
  CHECK(wrong_tables(0) == 0);
  other.join();
  CHECK(on_other_thread == 0);
}
