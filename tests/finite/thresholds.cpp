// The neuronal and separate rules against sums that share no formula with them.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/separate.hpp"
#include "finite/scores.hpp"
#include "numerics/binomial.hpp"
#include "support.hpp"

using namespace antiphon;
using detail::binomial_pmf;

namespace {

double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

void check_inside(const Bracket& bracket, double truth) {
  CHECK(bracket.lower <= truth * (1 + 1e-9) + 1e-15);
  CHECK(bracket.upper >= truth * (1 - 1e-9) - 1e-15);
}

struct Truth {
  double error = 0;
  double miss = 0;
  double false_alarm = 0;
};

/// One excited node on an OR channel, summed over the m β-nodes that fire and a node's links to each kind.
Truth single_excited(double p0, double p1, std::array<double, 2> values, const Setting& setting) {
  const double theta = setting.theta;
  const double fires = std::lerp(p0, p1, theta);
  Truth truth;
  for (Count m = 0; m <= setting.N; ++m) {
    const auto reaches = [&](double to_silent, double to_firing) {
      const std::vector<double> silent = detail::binomial_row({0, setting.N - m}, setting.N - m, to_silent);
      const std::vector<double> firing = detail::binomial_row({0, m}, m, to_firing);
      std::array<double, 2> chances{};
      for (std::size_t i = 0; i < silent.size(); ++i) {
        for (std::size_t j = 0; j < firing.size(); ++j) {
          const double a = static_cast<double>(i) * values[0];
          const double b = static_cast<double>(j) * values[1];
          const bool reached = a + b + 1e-13 * (std::abs(a) + std::abs(b)) >= setting.threshold.value_or(0);
          chances[reached ? 1 : 0] += silent[i] * firing[j];
        }
      }
      return chances;
    };
    const double miss = reaches(theta * (1 - p1) / (1 - fires), theta * p1 / fires)[0];
    const double false_alarm = std::min(reaches(theta, theta)[1], 1.0);
    const double some = -std::expm1(static_cast<double>(setting.M - 1) * std::log1p(-false_alarm));
    const double weight = binomial_pmf(m, setting.N, fires);
    truth.error += weight * (miss + (1 - miss) * some);
    truth.miss += weight * miss;
    truth.false_alarm += weight * false_alarm;
  }
  return truth;
}

/// Every choice of links for the excited nodes and every set of firing β-nodes, on an OR channel.
double fixed_links_by_enumeration(double p0, double p1, const Setting& setting) {
  const unsigned end = 1U << setting.N;
  std::vector<unsigned> words;
  for (unsigned word = 0; word < end; ++word) {
    if (std::popcount(word) == setting.links) words.push_back(word);
  }
  const auto share = 1 / static_cast<double>(words.size());
  double right = 0;
  for (unsigned firing = 0; firing < end; ++firing) {
    const auto passes = [&](unsigned word) { return std::popcount(word & firing) >= setting.threshold; };
    std::map<unsigned, double> hit{{0, 1}};
    for (Count node = 0; node < setting.s; ++node) {
      std::map<unsigned, double> next;
      for (const auto& [so_far, chance] : hit) {
        for (const unsigned word : words) next[so_far | word] += passes(word) ? chance * share : 0;
      }
      hit = next;
    }
    const double quiet = 1 - share * static_cast<double>(std::ranges::count_if(words, passes));
    for (const auto& [inputs, chance] : hit) {
      double weight = chance * std::pow(std::max(quiet, 0.0), setting.M - setting.s);
      for (Count k = 0; k < setting.N; ++k) {
        const double p = (inputs >> k & 1) != 0 ? p1 : p0;
        weight *= (firing >> k & 1) != 0 ? p : 1 - p;
      }
      right += weight;
    }
  }
  return 1 - right;
}

}  // namespace

TEST_CASE("a threshold at 0, on a reachable sum or just beside one is judged as exact counting judges it") {
  std::mt19937_64 random(11);
  for (int trial = 0; trial < 240; ++trial) {
    const double p0 = 0.3 * uniform(random);
    const double p1 = 1 - 0.3 * uniform(random);
    std::array values{std::log((1 - p1) / (1 - p0)), std::log(p1 / p0)};
    if (trial % 4 == 1) values = {-uniform(random), uniform(random) - 0.5};
    // A ratio of large whole numbers makes a very fine lattice.
    if (trial % 4 == 2)
      values[1] = values[0] * -static_cast<double>(1'000'000 + random() % 999'983) / 999'983;
    if (trial % 8 == 3) values[trial / 8 % 2] *= trial % 16 == 3 ? 1e-20 : 1e20;
    Setting setting{.N = static_cast<Count>(2 + random() % 14),
                    .M = static_cast<Count>(2 + random() % 9),
                    .theta = std::array{0.02, 0.2, 0.5, 0.9}[random() % 4]};
    const double sum =
        static_cast<double>(random() % 3) * values[0] + static_cast<double>(random() % 3) * values[1];
    setting.threshold = std::array{0.0, sum, sum * (1 + 1e-4), sum * (1 - 1e-8)}[random() % 4];
    CAPTURE(trial);
    const Truth truth = single_excited(p0, p1, values, setting);
    const ErrorProbability found = error_probability(or_channel(p0, p1).with_values(values), setting);
    check_inside(found.error, truth.error);
    CHECK(relative_error(found.miss.value_or(-1), truth.miss) < 1e-6);
    CHECK(relative_error(found.false_alarm.value_or(-1), truth.false_alarm) < 1e-6);
  }
}

TEST_CASE("scores keep the order of sums that doubles would lose") {
  const auto scores_of = [](std::vector<double> values, Rule rule) {
    return detail::Scores(std::move(values), rule, 8);
  };
  const detail::Scores tiny = scores_of({-1e-20, 1}, Rule::winner);
  CHECK(tiny(1) + tiny(0) < tiny(1));
  CHECK(tiny(1) + 7 * tiny(0) > 0);
  const detail::Scores decimals = scores_of({0.1, 0.2, 0.3}, Rule::winner);
  CHECK(decimals(0) + decimals(1) == decimals(2));
  const detail::Scores logs = scores_of({std::log(2.0), std::log(3.0), -std::log(6.0)}, Rule::neuronal);
  CHECK(logs(0) + logs(1) + logs(2) >= logs.level(0));
  CHECK(logs(0) + logs(1) + logs(2) < logs.level(1e-9));
}

TEST_CASE("the bracket for other outputs is within 10%, even where false alarms come together") {
  for (const double value : {1.0, std::numbers::sqrt2}) {
    for (const Count M : {100, 100'000}) {
      const std::array values{-1.0, value};
      Setting setting{.N = M == 100 ? 90 : 160, .M = M, .theta = 0.4};
      const ErrorProbability found = error_probability(or_channel(0.1, 0.9).with_values(values), setting);
      setting.threshold = found.threshold;
      INFO("value ", value, " M ", M);
      check_inside(found.error, single_excited(0.1, 0.9, values, setting).error);
      CHECK(found.error.upper < 1.1 * found.error.lower);
    }
  }
}

TEST_CASE("the bracket for other outputs holds that for outputs 0 and 1, which noise hardly moves") {
  // Outputs of 0 and 1 with a trace of a third value, or of normal noise, take the general method.
  const Channel rare_third = matrix_channel({.rows = {{1, 0, 1e-30}, {0, 1, 1e-30}}, .saturates = true});
  for (const Channel& channel : {rare_third, gaussian_channel(1e-6, 1)}) {
    for (const Setting& setting : {Setting{300, 1000, 2, 0.15, 30.5}, Setting{900, 50, 2, 0.4, 292.5},
                                   Setting{1500, 2000, 8, 0.04, 38.5}}) {
      const Bracket exact = error_probability(or_channel(), setting).error;
      const Bracket found = error_probability(channel, setting).error;
      INFO(channel.name(), " N ", setting.N);
      CHECK(found.lower <= exact.upper * (1 + 1e-6));
      CHECK(found.upper >= exact.lower * (1 - 1e-6));
      CHECK(found.upper < 1.2 * found.lower);
    }
  }
}

TEST_CASE("thresholds that share a series keep the exact error inside their brackets, in any company") {
  const Channel rare_third = matrix_channel({.rows = {{1, 0, 1e-30}, {0, 1, 1e-30}}, .saturates = true});
  std::vector<Setting> sweep(60, {1500, 300, 2, 0.3});
  for (std::size_t i = 0; i < sweep.size(); ++i) sweep[i].threshold = 220.5 + 5 * static_cast<double>(i);
  const std::vector<ErrorProbability> exact = error_probability(or_channel(), sweep);
  for (const Channel& channel : {rare_third, gaussian_channel(1e-6, 1)}) {
    const std::vector<ErrorProbability> found = error_probability(channel, sweep);
    for (std::size_t i = 0; i < sweep.size(); ++i) {
      INFO(channel.name(), " step ", i);
      check_inside(found[i].error, exact[i].error.upper);
      if (i % 10 != 7) continue;
      const Bracket alone = error_probability(channel, sweep[i]).error;
      CHECK(found[i].error.lower == alone.lower);
      CHECK(found[i].error.upper == alone.upper);
    }
  }
}

TEST_CASE("false alarms through infinite scores count for every unexcited node") {
  for (const auto& [channel, setting] :
       {std::pair(erasure_channel(0.1), Setting{200, 1000, 1, 0.2, 0, Rule::separate}),
        std::pair(adder_channel(), Setting{100, 10'000, 2, 0.3, 0, Rule::separate})}) {
    const Bracket found = error_probability(channel, setting).error;
    CHECK(found.upper < 1.02 * found.lower);
  }
}

TEST_CASE("the bracket of a callable density holds for the density itself") {
  const auto normal = [](double y, Count u) {
    return std::exp(-std::pow(y - static_cast<double>(u), 2) / 2) * std::numbers::inv_sqrtpi /
           std::numbers::sqrt2;
  };
  const Channel sampled = density_channel({.pdf = normal, .cap = 1, .breakpoints = {-12, 13}});
  for (const Count N : {1, 3, 20, 300}) {
    for (const double share : {0.1, 0.31, 0.5}) {
      // With no unexcited node, the error is the chance of a miss.
      const Setting setting{N, 1, 1, 0.6, share * static_cast<double>(N)};
      const double truth = error_probability(gaussian_channel(1, 1), setting).miss.value_or(-1);
      const ErrorProbability found = error_probability(sampled, setting);
      INFO("N ", N, " share ", share);
      check_inside(found.error, truth);
      CHECK(found.error.upper < 1.1 * found.error.lower);
      CHECK(relative_error(found.miss.value_or(-1), truth) < 1e-6);
    }
  }
}

TEST_CASE("the separate rule is the neuronal rule on the values log(P₁/P₀)") {
  const Channel channel = or_channel(0.05, 0.9);
  const SeparateValues found = separate_values(channel, Binomial{3, 0.2});
  const double fires_unlinked = 0.9 - 0.85 * 0.8 * 0.8;
  CHECK(relative_error(found.values.at(1), std::log(0.9 / fires_unlinked)) < 1e-14);
  CHECK(relative_error(found.values.at(0), std::log(0.1 / (1 - fires_unlinked))) < 1e-14);
  const Bracket by_hand = error_probability(channel.with_values(found.values), {200, 100, 3, 0.2, 9}).error;
  const Bracket by_rule = error_probability(channel, {200, 100, 3, 0.2, 9, Rule::separate}).error;
  CHECK(by_rule.lower == by_hand.lower);
  CHECK(by_rule.upper == by_hand.upper);
  CHECK_THROWS_AS(error_probability(gaussian_channel(1), {200, 100, 3, 0.2, 9, Rule::separate}),
                  InvalidInput);
}

TEST_CASE("on the noiseless OR, the separate rule at d = 0 is COMP") {
  for (const Count s : {1, 2, 7}) {
    const Setting setting{150, 500, s, 0.1, 0, Rule::separate};
    double error = 0;
    for (Count silent = 0; silent <= setting.N; ++silent) {
      const double cleared = 1 - std::pow(0.9, silent);
      error += binomial_pmf(silent, setting.N, std::pow(0.9, s)) * (1 - std::pow(cleared, setting.M - s));
    }
    const Bracket found = error_probability(or_channel(), setting).error;
    CHECK(relative_error(found.lower, error) < 1e-9);
    CHECK(relative_error(found.upper, error) < 1e-9);
  }
}

TEST_CASE("with a value of +∞ and none of −∞, the separate rule counts the links to that output") {
  const Channel channel = or_channel(0, 0.9);
  const ErrorProbability counted = error_probability(channel, {120, 500, 1, 0.3});
  const ErrorProbability found = error_probability(channel, {120, 500, 1, 0.3, {}, Rule::separate});
  CHECK(found.threshold == counted.threshold);
  CHECK(found.error.upper == counted.error.upper);
  CHECK(found.error.upper < 0.1);

  // An output that says little of what can be said is not counted in place of the others.
  const Channel rare = matrix_channel({.rows = {{0.9, 0.1, 0}, {0.1, 0.9, 1e-30}}});
  CHECK(error_probability(rare, {120, 500, 1, 0.3, {}, Rule::separate}).error.upper < 0.1);
  const Channel spoilt = matrix_channel({.rows = {{0.9, 0.1, 0}, {0.1, 0.85, 0.05}}});
  CHECK_THROWS_WITH_AS(design(spoilt, {100, 1, 0.01, Rule::separate}), doctest::Contains("the other rules"),
                       InvalidInput);
}

TEST_CASE("a fixed number of links gives the error that enumeration gives") {
  for (const auto& [p0, p1] : {std::pair{0.0, 1.0}, {0.1, 0.8}, {0.0, 0.6}, {0.3, 1.0}, {0.4, 0.4}}) {
    for (const auto& [s, links] : {std::pair<Count, Count>{1, 3}, {2, 2}, {3, 3}, {2, 6}, {2, 0}}) {
      for (Count d = 0; d <= links + 1; ++d) {
        const Setting setting{.N = 6, .M = 4, .s = s, .threshold = d, .links = links};
        INFO("p0 ", p0, " p1 ", p1, " s ", s, " links ", links, " d ", d);
        const double truth = fixed_links_by_enumeration(p0, p1, setting);
        const Bracket found = error_probability(or_channel(p0, p1), setting).error;
        CHECK(std::abs(found.lower - truth) < 1e-12);
        CHECK(std::abs(found.upper - truth) < 1e-12);
      }
    }
  }
}

TEST_CASE("with a fixed number of links, any two output values do equally well") {
  const Channel channel = or_channel(0.02, 0.9);
  Setting setting{.N = 300, .M = 500, .s = 5, .links = 30};
  const double plain = error_probability(channel, setting).error.upper;
  CHECK(error_probability(channel.with_values({-1, std::numbers::pi}), setting).error.upper == plain);
  setting.rule = Rule::separate;
  CHECK(error_probability(channel, setting).error.upper == plain);
  for (const char* const spec : {"dilution:miss=0.2", "adder", "gaussian:sigma=1"}) {
    CHECK_THROWS_WITH_AS(error_probability(parse_channel(spec), {.N = 30, .M = 50, .s = 5, .links = 3}),
                         doctest::Contains("simulate"), InvalidInput);
  }
}

TEST_CASE("no number of links meets the target with fewer β-nodes than the best") {
  const Channel channel = or_channel(0.01, 0.95);
  const Design found = design(channel, {.M = 300, .s = 3, .error = 0.01, .best_links = true});
  CHECK(found.error_upper <= 0.01);
  Setting smaller{.N = found.setting.N - 1, .M = 300, .s = 3};
  for (smaller.links = 10; smaller.links <= 45; ++*smaller.links) {
    CHECK(error_probability(channel, smaller).error.lower > 0.01);
  }
}

TEST_CASE("a design keeps a given θ, and finds the largest M for a given N") {
  const Channel channel = or_channel(0.05, 0.9);
  for (const Rule rule : {Rule::neuronal, Rule::separate, Rule::winner, Rule::efficient}) {
    CAPTURE(name(rule));
    Target target{.M = 200, .s = 3, .error = 0.01, .rule = rule, .theta = 0.15};
    Setting setting = design(channel, target).setting;
    CHECK(setting.theta == 0.15);
    setting.threshold.reset();
    CHECK(error_probability(channel, setting).error.upper <= 0.01);
    target.N = setting.N--;
    CHECK(error_probability(channel, setting).error.upper > 0.01);

    setting = design(channel, target).setting;
    CHECK(setting.M >= 200);
    setting.threshold.reset();
    ++setting.M;
    CHECK(error_probability(channel, setting).error.upper > 0.01);
  }
  CHECK_THROWS_WITH_AS(design(channel, {.s = 3, .error = 0.01, .N = 5}), doctest::Contains("no M"),
                       InvalidInput);
}

TEST_CASE("the best θ is as good as any on a grid, with or without a given threshold") {
  const Channel channel = or_channel(0.05, 0.9);
  for (const std::optional<double> threshold : {std::optional<double>(), std::optional(30.0)}) {
    Setting setting{.N = 600, .M = 1000, .s = 4, .threshold = threshold};
    const ErrorProbability best = error_probability(channel, setting);
    for (int step = 1; step <= 100; ++step) {
      setting.theta = 0.002 * step;
      CHECK(best.error.upper <= error_probability(channel, setting).error.upper * 1.001);
    }
  }
}

TEST_CASE("the least N at a rate meets that rate") {
  Setting setting{.M = 10'000, .s = 10};
  setting.N = beta_nodes_at_rate(setting, 0.3);
  CHECK(rate(setting) <= 0.3);
  --setting.N;
  CHECK(rate(setting) > 0.3);
  CHECK(beta_nodes_at_rate({.M = 1024}, std::numbers::ln2 / 2) == 20);
  CHECK_THROWS_AS(beta_nodes_at_rate(setting, 0), InvalidInput);
}
