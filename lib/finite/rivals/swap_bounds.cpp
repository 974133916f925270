#include "finite/rivals/swap_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "channel/state.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"
#include "numerics/sums/soft_tail.hpp"

namespace antiphon::detail {
namespace {

IidSum sum_of(const InformationDensity& density, Count n) {
  std::vector<Atom> atoms;
  atoms.reserve(density.values.size());
  for (std::size_t i = 0; i < density.values.size(); ++i)
    atoms.push_back({density.values[i], density.probabilities[i]});
  return {std::move(atoms), n};
}

/// The converse is best at the τ that a rival's Z passes with chance 1/Mᵣ. This estimates that τ by a saddle
/// point, with the width of the range in which to look.
struct Guess {
  double tau;
  double margin;
};

Guess converse_guess(const IidSum& sum, double log_candidates) {
  if (sum.atoms().empty()) return {sum.origin(), 1};
  const auto excess = [&](double t) {
    const TiltedSum tilt = sum.tilt(t);
    return tilt.log_mgf - (1 + t) * tilt.mean - sum.origin() - std::log1p(2.5 * (1 + t) * tilt.spread) +
           log_candidates;
  };
  constexpr double steepest = 2;
  const double t = excess(-1) <= 0         ? -1
                   : excess(steepest) >= 0 ? steepest
                                           : find_root(excess, -1, steepest, 0, 1e-6);
  const TiltedSum tilt = sum.tilt(t);
  const double tau = t == steepest ? log_candidates : std::min(sum.origin() + tilt.mean, log_candidates);
  return {tau, 3 + std::min(tilt.spread, 1 / (1 + t))};
}

}  // namespace

SwapBounds::SwapBounds(const Channel& channel, const Setting& setting, Count r)
    : n_(setting.N),
      log_rivals_(log_choose(setting.M - setting.s, r)),
      log_candidates_(log_choose(setting.M - setting.s + r, r)),
      depth_(state_of(channel).shape().values.empty() || channel.is_continuous() ? Depth::shallow
                                                                                 : Depth::middle),
      density_(information_density(channel, {setting.s, setting.theta}, r, depth_)) {}

/// log E_V Σ_y [E_W p^{1/(1+ρ)}]^{1+ρ}, with room for rounding and for cells that the table leaves out.
double SwapBounds::log_gallager_factor(double rho, std::vector<double>& scratch) const {
  const double power = -rho / (1 + rho);
  std::ranges::transform(density_.values, scratch.begin(), [&](double value) { return power * value; });
  exponentiate(scratch);
  std::vector<double> sums;
  std::vector<double> means;
  sums.reserve(density_.group_ends.size());
  means.reserve(density_.group_ends.size());
  for (std::size_t i = 0; const std::size_t end : density_.group_ends) {
    double mass = 0;
    double inner = 0;
    for (; i < end; ++i) {
      mass += density_.probabilities[i];
      inner += density_.probabilities[i] * scratch[i];
    }
    sums.push_back(inner);
    means.push_back(inner / mass);
  }
  take_logarithms(means);
  for (double& log_mean : means) log_mean *= rho;
  exponentiate(means);
  const double total = std::inner_product(sums.begin(), sums.end(), means.begin(), 0.0);
  return std::log(total * (1 + 1e-14) + 2 * std::pow(cut(depth_), 1 / (1 + rho)));
}

double SwapBounds::log_gallager() const {
  std::vector<double> scratch(atoms());
  const auto log_bound = [&](double rho) {
    return rho * log_rivals_ + static_cast<double>(n_) * log_gallager_factor(rho, scratch);
  };
  // It is convex, and most often least at one end.
  const double at_one = log_bound(1);
  if (log_bound(1 - 1e-4) > at_one) return std::min(at_one, 0.0);
  return std::min(minimize(log_bound, 0, 1, 1e-4).value, 0.0);
}

double SwapBounds::log_threshold_bound(Effort effort) const {
  const double log_mean = SoftTail(sum_of(density_, n_), log_rivals_, 0, effort).log_upper(log_rivals_);
  // Cells that the table leaves out add no more to a contest than they do to its Chernoff bound.
  return std::min(log_mean + 2 * static_cast<double>(n_) * std::sqrt(cut(depth_)), 0.0);
}

double SwapBounds::meta_converse(double to_beat) const {
  const IidSum sum = sum_of(density_, n_);
  // The bound is below F(log Mᵣ), as F rises with τ and the bound is negative from there on.
  const double log_most = SoftTail(sum, log_candidates_, 0, Effort::rough).log_upper(log_candidates_);
  if (log_most <= std::log(std::max(to_beat, 1e-300))) return 0;

  Guess guess = converse_guess(sum, log_candidates_);
  double best = 0;
  // The bound is concave in e^τ, so a best τ at one end of the range shows where to look next.
  for (int move = 0; move < 5; ++move) {
    const SoftTail tail(sum, guess.tau, guess.margin, Effort::precise);
    const auto negated = [&](double tau) {
      return std::exp(std::min(tau - log_candidates_, 700.0)) - std::exp(tail.log_lower(tau));
    };
    const Minimum found = minimize(negated, guess.tau - guess.margin, guess.tau + guess.margin, 1e-4);
    best = std::clamp(-found.value, best, 1.0);
    if (std::abs(found.at - guess.tau) < 0.99 * guess.margin) break;
    guess = {found.at + (found.at - guess.tau), 1.5 * guess.margin};
  }
  return best;
}

}  // namespace antiphon::detail
