#include "finite/rivals/efficient.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "antiphon/efficient_bounds.hpp"
#include "antiphon/overlap.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/swap_bounds.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace detail {
namespace {

/// One r in the sums of the upper bounds.
struct Term {
  Count r;
  double log_subsets;
  double log_chance;  ///< that a rival does as well, for one subset

  double log_value() const { return log_subsets + log_chance; }
};

double log_sum(std::span<const Term> terms) {
  double total = log_zero;
  for (const Term& term : terms) total = log_add(total, term.log_value());
  return total;
}

/// 1, …, s.
std::vector<Count> all_swaps(Count s) {
  std::vector<Count> swaps(s);
  std::iota(swaps.begin(), swaps.end(), 1);
  return swaps;
}

/// s and then some smaller r from 1 up. The bounds change slowly with r, so large values are sampled.
std::vector<Count> sampled_swaps(Count s) {
  std::vector<Count> swaps{s};
  for (Count r = 1; r < s; r += r < 16 ? 1 : r / 3) swaps.push_back(r);
  return swaps;
}

/// `log_chance` for every r that a rival can swap. With rough effort most large r are only interpolated.
std::vector<Term> all_terms(const Channel& channel, const Setting& setting, const Execution& execution,
                            const std::function<double(const SwapBounds&)>& log_chance,
                            Effort effort = Effort::precise) {
  require_efficient_size(setting);
  const Count most = std::min(setting.s, setting.M - setting.s);
  if (most > 20) {
    const SwapBounds middle(channel, setting, std::min(setting.s / 2, setting.M - setting.s));
    require_within_limit("the number of values of the information densities",
                         static_cast<double>(middle.atoms()) * static_cast<double>(most), max_density_atoms);
  }
  std::vector<Count> swaps = effort == Effort::rough && most > 20 ? sampled_swaps(most) : all_swaps(most);
  std::ranges::sort(swaps);
  std::vector<double> found(swaps.size());
  for_each_task(swaps.size(), execution,
                [&](std::size_t i) { found[i] = log_chance(SwapBounds(channel, setting, swaps[i])); });

  std::vector<Term> terms;
  for (std::size_t i = 0; i < swaps.size(); ++i) {
    for (Count r = std::ssize(terms) + 1; r < swaps[i]; ++r) {
      const double share =
          static_cast<double>(r - swaps[i - 1]) / static_cast<double>(swaps[i] - swaps[i - 1]);
      terms.push_back({r, log_choose(setting.s, r), std::lerp(found[i - 1], found[i], share)});
    }
    terms.push_back({swaps[i], log_choose(setting.s, swaps[i]), found[i]});
  }
  return terms;
}

void add_lower_bounds(const Channel& channel, const Setting& setting, std::span<const Count> swaps,
                      const Execution& execution, EfficientBounds& bounds) {
  const auto n = static_cast<double>(setting.N);
  double done = 0;
  double atoms = 0;
  for (const Overlap& overlap :
       overlaps(channel, {setting.s, setting.theta}, swaps, part_of(execution, 0, 0))) {
    report_progress(execution, done++ / static_cast<double>(swaps.size()));
    const double log_candidates = log_choose(setting.M - setting.s + overlap.r, overlap.r);
    bounds.fano = std::max(bounds.fano, 1 - (n * overlap.gamma + std::numbers::ln2) / log_candidates);
    const double surplus = n * overlap.gamma - log_candidates;
    const double deviations = surplus == 0 ? 0 : surplus / std::sqrt(2 * n * overlap.dispersion);
    bounds.normal_approximation = std::max(bounds.normal_approximation, std::erfc(deviations) / 2);
    // Leaving out some r only weakens a lower bound.
    if (bounds.meta_converse > 1 - 1e-9 || atoms > max_density_atoms / 40) continue;
    const SwapBounds swap(channel, setting, overlap.r);
    atoms += static_cast<double>(swap.atoms());
    bounds.meta_converse = std::max(bounds.meta_converse, swap.meta_converse(bounds.meta_converse));
  }
}

}  // namespace

void require_efficient_size(const Setting& setting) {
  require_within_limit("s under the efficient rule", static_cast<double>(setting.s), max_efficient_excited);
}

double guessing_error(const Setting& setting) { return 0 - std::expm1(-log_choose(setting.M, setting.s)); }

double efficient_upper(const Channel& channel, const Setting& setting, Effort effort,
                       const Execution& execution) {
  std::vector<Term> terms = all_terms(channel, setting, execution, &SwapBounds::log_gallager, effort);
  std::ranges::sort(terms, std::greater(), &Term::log_value);
  // The dearer bound is tried on the largest terms, until the others are too small to matter.
  const double log_share =
      std::log((effort == Effort::precise ? 1e-5 : 1e-3) / static_cast<double>(terms.size()));
  double log_settled = log_zero;
  for (Term& term : terms) {
    if (log_settled >= 0 || term.log_value() < std::max(log_settled + log_share, std::log(negligible_error)))
      break;
    report_progress(execution, 1);
    term.log_chance =
        std::min(term.log_chance, SwapBounds(channel, setting, term.r).log_threshold_bound(effort));
    log_settled = log_add(log_settled, term.log_value());
  }
  return std::min(reported_upper(log_sum(terms)), guessing_error(setting));
}

double efficient_lower(const Channel& channel, const Setting& setting, const Execution& execution) {
  // A lower bound holds for any r.
  EfficientBounds bounds;
  add_lower_bounds(channel, setting, sampled_swaps(setting.s), execution, bounds);
  return std::max(bounds.fano, bounds.meta_converse);
}

}  // namespace detail

EfficientBounds efficient_bounds(const Channel& channel, const Setting& setting, const Execution& execution) {
  using namespace detail;
  validate(channel, {.N = setting.N, .M = setting.M, .s = setting.s, .theta = setting.theta});
  const auto threshold_bound = [](const SwapBounds& swap) {
    return swap.log_threshold_bound(Effort::precise);
  };
  const std::vector<Term> gallager = all_terms(channel, setting, execution, &SwapBounds::log_gallager);
  EfficientBounds bounds{
      .threshold_union = reported_upper(log_sum(all_terms(channel, setting, execution, threshold_bound))),
      .gallager = reported_upper(log_sum(gallager))};
  for (const Term& term : gallager)
    bounds.exponents.push_back(std::abs(term.log_chance) / static_cast<double>(setting.N));
  if (setting.M > setting.s) {
    std::vector<Count> swaps = all_swaps(setting.s);
    std::ranges::reverse(swaps);
    add_lower_bounds(channel, setting, swaps, execution, bounds);
  }
  return bounds;
}

}  // namespace antiphon
