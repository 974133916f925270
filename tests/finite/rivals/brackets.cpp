#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/efficient_bounds.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "finite/rivals/swaps.hpp"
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
