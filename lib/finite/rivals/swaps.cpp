#include <algorithm>
#include <cmath>
#include <numbers>

#include "channel/mixture.hpp"
#include "channel/sampling.hpp"
#include "finite/rivals/bounds.hpp"
#include "finite/rivals/leads.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"

namespace antiphon::detail {
namespace {

/// Σ_z P(z)·f(J(z)/P(z)), where f(p) bounds the chance that some rival wins if each does with chance p. It
/// holds since f is concave, although p varies among the outputs that give one z.
double log_some_rival_wins(const TiltedLaw& all, const TiltedLaw& winning, const Swaps& swaps) {
  // Outside the windows, P bounds the terms below this z, and rivals·J those above.
  const double crossing = swaps.log_rivals + winning.sum.log_total - all.sum.log_total;
  const double rivals = std::exp(swaps.log_rivals);
  double total = all.sum.spill + winning.sum.spill;
  const Range window = all.sum.window.hull(winning.sum.window);
  for (Count z = window.first; z <= window.last; ++z) {
    // The two tilts differ by 1, so these are P and rivals·J in the same unit.
    const double beyond = static_cast<double>(z) * all.step - crossing;
    const double chance = all.sum.upper(z) * std::exp(-all.tilt * beyond);
    const double winners = winning.sum.upper(z) * std::exp(-winning.tilt * beyond);
    // Rivals that add one node each are independent, given the excited set's links and the outputs.
    const double each = winners / chance / rivals;
    total += swaps.r == 1 && std::isnormal(each) ? chance * any_of(rivals, each) : std::min(chance, winners);
  }
  return all.log_unweighting(crossing) + std::log(total);
}

}  // namespace

Swaps::Swaps(const Setting& setting, Count r)
    : r(r),
      is_large(2 * r > setting.s),
      log_subsets(log_choose(setting.s, r)),
      log_rivals(log_choose(setting.M - setting.s, r)) {}

// A normal tail is about e^{−x²/2}/(1 + x√(2π)).
double log_tail_estimate(double log_chernoff) {
  return log_chernoff >= 0 ? 0 : log_chernoff - std::log1p(std::sqrt(-4 * std::numbers::pi * log_chernoff));
}

// Subsets of more than half the nodes fail together, and so count as more rivals of one subset.
double Swaps::log_estimate() const {
  return is_large ? log_tail_estimate(log_each() + gallager.rho * log_subsets)
                  : log_subsets + log_tail_estimate(log_each());
}

double Swaps::tolerance(double nats) const {
  // The mean's logarithm is about in proportion to the information. A few nats are at stake even at ρ = 0.
  return nats / (5 - std::min(gallager.log_mean, 0.0));
}

ScoredOutputs gallager_outputs(const Channel& channel, const Setting& setting, Count r) {
  // The bound grows by N times the square root of what the rows leave out, which this keeps below 1e-7.
  const Depth depth = setting.N <= 10'000 ? Depth::moderate : Depth::fairly_deep;
  const Binomial law = relevant_law(channel, setting, r);
  // Its terms are smooth, so a sample of the outputs of a wide row gives the same sum.
  const Count stride = longest_stride(state_of(channel), count_law(law), depth).outputs;
  if (stride == 1) return likelihoods(channel, law, depth);
  return likelihoods(ChannelState::channel(sampled(state_of(channel), {1, stride})->source()), law, depth);
}

Swaps efficient_swaps(const Channel& channel, const Setting& setting, Count r, double tolerance) {
  Swaps swaps(setting, r);
  swaps.gallager =
      best_gallager(gallager_outputs(channel, setting, r), setting.N, r, swaps.log_rivals, tolerance);
  return swaps;
}

std::optional<double> log_subset_bound(const ScoredOutputs& outputs, const Setting& setting,
                                       const Swaps& swaps) {
  const double rho = swaps.gallager.rho;
  const Information information(outputs, setting.N, swaps.r, rho, Information::of_excited);
  const std::optional<TiltedLaw> winning =
      winning_law(outputs, setting.N, swaps.r, {&information, 1 - rho, outputs.scale / (1 + rho)});
  const std::optional<TiltedLaw> all =
      winning ? information_law(outputs, setting.N, swaps.r, information, rho) : std::nullopt;
  if (!all) return {};
  return log_add(log_some_rival_wins(*all, *winning, swaps), outputs.log_left_out(setting.N));
}

}  // namespace antiphon::detail
