#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/efficient_bounds.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/simulate.hpp"
#include "finite/rivals/bounds.hpp"
#include "numerics/binomial.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

double normal_tail(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

/// The error with one excited node and one other, given it for a β-nodes that only the excited node links to
/// and b that only the other does.
double one_rival_error(const Setting& setting, const std::function<double(double, double)>& given) {
  const double alone = setting.theta * (1 - setting.theta);
  double error = 0;
  for (Count both = 0; both <= setting.N; ++both) {
    for (Count a = 0; a <= both; ++a) {
      const double chance =
          detail::binomial_pmf(both, setting.N, 2 * alone) * detail::binomial_pmf(a, both, 0.5);
      error += chance * (both == 0 ? 0.5 : given(static_cast<double>(a), static_cast<double>(both - a)));
    }
  }
  return error;
}

void check_near(const Bracket& found, double truth, double ratio) {
  CHECK(found.lower <= truth);
  CHECK(found.upper >= truth);
  CHECK(found.upper < ratio * found.lower);
}

}  // namespace

TEST_CASE("the brackets hold for a normal output, given as a family or as a callable") {
  constexpr double sigma = 0.8;
  const auto pdf = [](double y, Count u) {
    return std::exp(-std::pow((y - static_cast<double>(u)) / sigma, 2) / 2) / sigma /
           std::sqrt(2 * std::numbers::pi);
  };
  for (const Channel& channel :
       {gaussian_channel(sigma), density_channel({.pdf = pdf, .cap = 1, .breakpoints = {-8, 9}})}) {
    for (const Count N : {1, 2, 5, 40, 150}) {
      INFO(channel.name(), " N ", N);
      Setting setting{N, 2, 1, 0.4, {}, Rule::efficient};
      const double efficient = one_rival_error(
          setting, [](double a, double b) { return normal_tail(std::sqrt(a + b) / (2 * sigma)); });
      check_near(error_probability(channel, setting).error, efficient, 1.6);
      const EfficientBounds named = efficient_bounds(channel, setting);
      CHECK(std::max(named.fano, named.meta_converse) <= efficient);
      CHECK(std::min(named.gallager, named.threshold_union) >= efficient);

      setting.rule = Rule::winner;
      const double winner = one_rival_error(
          setting, [](double a, double b) { return normal_tail(a / (sigma * std::sqrt(a + b))); });
      check_near(error_probability(channel, setting).error, winner, N < 5 ? HUGE_VAL : 1.6);
    }
  }
}

TEST_CASE("the efficient bracket holds for a density with jumps") {
  // An output either gives the input away or says nothing, each with chance ½.
  const auto pdf = [](double y, Count u) { return std::abs(y - static_cast<double>(u)) < 1 ? 0.5 : 0; };
  const Channel uniform = density_channel({.pdf = pdf, .cap = 1, .breakpoints = {-1, 0, 1, 2}});
  const Setting setting{30, 2, 1, 0.5, {}, Rule::efficient};
  const Bracket found = error_probability(uniform, setting).error;
  const double truth = std::pow(0.75, 30) / 2;
  CHECK(found.lower <= truth * (1 + 1e-9));
  CHECK(found.upper >= truth * (1 - 1e-9));
  CHECK(found.upper < 1.2 * found.lower);
}

TEST_CASE("the bound from the joint law is just above the exact error of one excited node") {
  for (const std::string spec : {"or", "bsc:flip=0.2", "or:p0=0.01,p1=0.6", "binary:0.45,0.55"}) {
    const Channel channel = parse_channel(spec);
    for (const double target : {0.1, 1e-4, 1e-40}) {
      if (spec.starts_with("binary") && target < 0.1) continue;
      const Setting setting =
          design(channel, {.M = 1000, .s = 1, .error = target, .rule = Rule::efficient}).setting;
      const Bracket exact = error_probability(channel, setting).error;
      REQUIRE(exact.lower == exact.upper);
      const detail::Swaps swaps = detail::efficient_swaps(channel, setting, 1);
      const auto outputs = detail::likelihoods(channel, {1, setting.theta}, detail::Depth::deepest);
      const double bound = std::exp(detail::log_subset_bound(outputs, setting, swaps).value_or(0));
      INFO(spec, " N ", setting.N);
      CHECK(bound >= exact.upper);
      CHECK(bound < 1.25 * exact.upper);
    }
  }
}

TEST_CASE("brackets are narrow where the error is small, and inside the named bounds") {
  std::mt19937_64 random(7);
  std::vector<double> ratios;
  for (const std::string spec : {"or", "or:p0=0.03,p1=0.92", "dilution:miss=0.4,p0=0.02", "erasure:prob=0.2",
                                 "adder", "poisson:base=1,gain=3"}) {
    const Channel channel = parse_channel(spec);
    for (const Rule rule : {Rule::efficient, Rule::winner}) {
      const auto s = static_cast<Count>(2 + random() % 9);
      const Target target{
          .M = s * static_cast<Count>(50 + random() % 5000), .s = s, .error = 0.01, .rule = rule};
      const Setting setting = design(channel, target).setting;
      INFO(spec, " ", name(rule), " N ", setting.N, " M ", setting.M, " s ", s);
      const Bracket found = error_probability(channel, setting).error;
      ratios.push_back(found.upper / found.lower);
      CHECK(ratios.back() >= 1);
      CHECK(ratios.back() < 3);
      const EfficientBounds named = efficient_bounds(channel, setting);
      CHECK(found.lower >= std::max(named.fano, named.meta_converse));
      if (rule == Rule::efficient) CHECK(found.upper <= std::min(named.gallager, named.threshold_union));
    }
  }
  std::ranges::sort(ratios);
  CHECK(ratios[ratios.size() / 2] < 2);
}

TEST_CASE("the winner bracket stays narrow on large counts") {
  const Bracket found =
      error_probability(poisson_channel(0.5, 2), {3639, 10'000, 10, 0.078, {}, Rule::winner}).error;
  CHECK(found.upper < 1.6 * found.lower);
}

TEST_CASE("too few β-nodes to tell the sets apart give an error near 1") {
  const Setting setting{65, 500, 10, 0.09, {}, Rule::efficient};
  const double most_sets = std::exp2(65) / std::exp(detail::log_choose(500, 10));
  CHECK(error_probability(or_channel(), setting).error.lower > 1 - most_sets);
  CHECK(
      error_probability(poisson_channel(0.5, 2), {5000, 100'000, 300, 0.5, {}, Rule::efficient}).error.lower >
      0.999);
}

TEST_CASE("the second moment stays below 1 where many rivals win together") {
  // There it is within a few per cent of 1, so a slip of that size between its terms shows.
  for (const std::string spec : {"adder", "or", "bsc:flip=0.2", "poisson:base=0.5,gain=2"}) {
    for (const Count N : {10, 20, 45, 100}) {
      for (const Count s : {2, 4, 12}) {
        const Setting setting{N, 1'000'000'000'000, s, 0.3, {}, Rule::winner};
        INFO(spec, " N ", N, " s ", s);
        detail::Swaps swaps(setting, 1);
        auto outputs = detail::winner_outputs(parse_channel(spec), setting, detail::Depth::shallow);
        swaps.gallager = detail::fit_scale(outputs, N, swaps.log_rivals);
        CHECK(detail::second_moment_bound(outputs, setting, {&swaps, 1}, {}) <= 1);
      }
    }
  }
  CHECK(error_probability(adder_channel(), {20, 10'000, 4, 0.3, {}, Rule::winner}).error.lower <= 1);
}

TEST_CASE("simulated errors of large networks lie within the brackets") {
  const auto laplace = [](double y, Count u) { return std::exp(-2 * std::abs(y - static_cast<double>(u))); };
  const Channel callable = density_channel({.pdf = laplace, .cap = 2, .breakpoints = {-20, 0, 1, 2, 22}});
  const std::vector<std::pair<Channel, Setting>> cases{
      {or_channel(), {70, 2000, 4, 0.16, {}, Rule::efficient}},
      {or_channel(0.05, 0.9), {160, 300, 6, 0.13, {}, Rule::efficient}},
      {dilution_channel(0.3), {110, 300, 4, 0.2, {}, Rule::efficient}},
      {poisson_channel(0.5, 2), {70, 300, 3, 0.3, {}, Rule::efficient}},
      {gaussian_channel(1), {90, 200, 2, 0.5, {}, Rule::efficient}},
      {callable, {60, 200, 3, 0.4, {}, Rule::efficient}},
      {or_channel(0.05, 0.9), {1300, 5000, 8, 0.045, {}, Rule::winner}},
      {poisson_channel(0.5, 2), {550, 2000, 4, 0.18, {}, Rule::winner}},
      {bsc_channel(0.1).with_values({-1.0, std::numbers::e}), {240, 1000, 3, 0.15, {}, Rule::winner}},
      {gaussian_channel(1), {320, 500, 3, 0.25, {}, Rule::winner}},
      {callable, {220, 300, 3, 0.2, {}, Rule::winner}}};
  for (const auto& [channel, setting] : cases) {
    INFO(channel.name(), " ", name(setting.rule));
    const Bracket bounds = error_probability(channel, setting).error;
    const ErrorCount count = simulate(channel, setting, {.trials = 1500});
    // Neither count may be as far out as one in 100,000 would be.
    CHECK(detail::binomial_at_least(count.errors_lower, count.trials, bounds.upper).yes > 1e-5);
    CHECK(detail::binomial_at_least(count.errors + 1, count.trials, bounds.lower).no > 1e-5);
    CHECK(bounds.lower * static_cast<double>(count.trials) > 12);
  }
}

TEST_CASE("links too rare to matter leave the bounds in order") {
  for (const double theta : {1e-300, 5e-324, 1e-160, 1e-5}) {
    for (const std::string spec :
         {"gaussian:sigma=0.0001,cap=1", "erasure:prob=0.3", "poisson:base=0,gain=1e-9"}) {
      INFO(spec, " theta ", theta);
      const Channel channel = parse_channel(spec);
      const EfficientBounds named = efficient_bounds(channel, {2, 1'000'000'000, 2, theta});
      CHECK(named.meta_converse <= named.threshold_union);
      for (const Rule rule : {Rule::efficient, Rule::winner}) {
        const Bracket found = error_probability(channel, {7, max_alpha_nodes, 3, theta, {}, rule}).error;
        CHECK(found.lower > 0.999);
        CHECK(found.lower <= found.upper);
      }
    }
  }
}
