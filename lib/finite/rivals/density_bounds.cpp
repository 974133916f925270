// Bounds on the efficient rule that follow from the law of one sum, such as that of the information density.
// Nothing in them is rounded to a lattice.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "antiphon/efficient_bounds.hpp"
#include "antiphon/overlap.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/bounds.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/order.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"
#include "numerics/sums/sum_tails.hpp"

namespace antiphon {
namespace detail {
namespace {

/// The most values of the densities for the meta-converse at the most promising r, and at all others
/// together. A million take a third of a second. Leaving out some r only weakens a lower bound.
constexpr double most_first_atoms = 3e6;
constexpr double most_other_atoms = 4e5;

/// Bounds are reported to 1e-9.
constexpr double certain = 1 - 1e-9;

/// A finite list of outputs costs little more at a greater depth.
Depth depth_of(const Channel& channel) {
  return channel.values().empty() || channel.is_continuous() ? Depth::shallow : Depth::fairly_deep;
}

ScoredOutputs density_outputs(const Channel& channel, const Setting& setting, Count r,
                              Resolution::Kind safe) {
  // These bounds are means of a function with a kink. In a sum over many β-nodes the others smooth it for
  // each, and the quadrature rule of a normal output is then exact. A few need a stand-in on the safe side.
  constexpr Count many = 32;
  const Resolution resolution = setting.N < many ? Resolution{safe, 1e-3} : Resolution();
  return likelihoods(channel, relevant_law(channel, setting, r), depth_of(channel), resolution);
}

/// The sum of log[p(y|u)/Q(y|v)], where Q is in proportion to (E_w p^{1/(1+ρ)})^{1+ρ}. At ρ = 0 that is Zᵣ.
IidSum density_sum(const ScoredOutputs& outputs, Count beta_nodes, Count r, double rho = 0) {
  const Rows chances = score_powers(outputs, 1);
  const Rows powers = score_powers(outputs, 1 / (1 + rho));
  const double log_total = rho == 0 ? 0 : gallager_at(outputs, 1, r, rho).log_mean;
  std::vector<Atom> atoms;
  outputs.for_each_kept(r, [&](Count, double kept_chance, std::span<const Input> inputs) {
    OutputRow log_means = mixture(powers, inputs);
    take_logarithms(log_means.values);
    for (const auto [u, chance] : inputs) {
      for (Count y = chances[u].outputs.first; y <= chances[u].outputs.last; ++y) {
        const double mass = kept_chance * chance * chances[u][y];
        const double density = outputs.scores[u][y] - (1 + rho) * log_means[y] + log_total;
        if (std::isnormal(mass) && std::isfinite(density)) atoms.push_back({density, mass});
      }
    }
  });
  return {std::move(atoms), beta_nodes};
}

/// A range of τ in which to look for the best converse.
struct Guess {
  double tau;
  double margin;
};

/// The converse is best at the τ that a rival's Z passes with chance 1/Mᵣ, which a saddle point estimates.
Guess converse_guess(const IidSum& sum, double log_candidates) {
  if (sum.atoms().empty()) return {sum.origin(), 1};
  const auto excess = [&](double t) {
    const TiltedSum tilt = sum.tilt(t);
    const double prefactor = 1 + std::sqrt(2 * std::numbers::pi) * (1 + t) * tilt.spread;
    return tilt.log_mgf - (1 + t) * tilt.mean - sum.origin() - std::log(prefactor) + log_candidates;
  };
  // Under a steeper tilt the error is so near 1 that any τ near log Mᵣ will do.
  constexpr double steepest = 2;
  const double t = excess(-1) <= 0         ? -1
                   : excess(steepest) >= 0 ? steepest
                                           : find_root(excess, -1, steepest, 0, 1e-6);
  const TiltedSum tilt = sum.tilt(t);
  const double tau = t == steepest ? log_candidates : std::min(sum.origin() + tilt.mean, log_candidates);
  // The estimate is good to a few nats, or to the distance over which the rival's tail falls by one.
  return {tau, 3 + std::min(tilt.spread, 1 / (1 + t))};
}

/// The greatest E min(1, e^{τ−Z}) − e^τ/Mᵣ, or 0 if that is clearly below `to_beat`.
double meta_converse(const IidSum& sum, double log_candidates, double to_beat) {
  // The bound is below F(log Mᵣ), as F rises with τ and the bound is negative from there on.
  const double log_most = SoftTail(sum, log_candidates, 0, Effort::rough).log_upper(log_candidates);
  if (log_most <= std::log(std::max(to_beat, negligible_error))) return 0;

  Guess guess = converse_guess(sum, log_candidates);
  double best = 0;
  // The bound is concave in e^τ, so a best τ at one end of the range shows where to look next.
  constexpr int most_moves = 5;
  for (int move = 0; move < most_moves; ++move) {
    const SoftTail tail(sum, guess.tau, guess.margin, Effort::precise);
    const auto negated = [&](double tau) {
      constexpr double largest_exponent = 700;
      return std::exp(std::min(tau - log_candidates, largest_exponent)) - std::exp(tail.log_lower(tau));
    };
    const Minimum found = minimize(negated, guess.tau - guess.margin, guess.tau + guess.margin, 1e-4);
    best = std::clamp(-found.value, best, 1.0);
    if (std::abs(found.at - guess.tau) < 0.99 * guess.margin) break;
    guess = {found.at + (found.at - guess.tau), 1.5 * guess.margin};
  }
  return best;
}

}  // namespace

double log_threshold_bound(const Channel& channel, const Setting& setting, Count r) {
  const double log_rivals = log_choose(setting.M - setting.s, r);
  const IidSum sum = density_sum(density_outputs(channel, setting, r, Resolution::coarser), setting.N, r);
  const double log_mean = SoftTail(sum, log_rivals, 0, Effort::precise).log_upper(log_rivals);
  // Cells that the table leaves out add no more to this than they do to its Chernoff bound.
  return std::min(log_mean + 2 * static_cast<double>(setting.N) * std::sqrt(cut(depth_of(channel))), 0.0);
}

double counting_bound(const Channel& channel, const Setting& setting) {
  if (channel.is_continuous()) return 0;
  const ScoredOutputs outputs = likelihoods(channel, {setting.s, setting.theta}, Depth::shallow);
  const Rows chances = score_powers(outputs, 1);
  const OutputRow any = mixture(chances, outputs.inputs(0, outputs.links(setting.s)));
  OutputRow greatest(any.outputs);
  for (const OutputRow& row : chances) {
    for (Count y = row.outputs.first; y <= row.outputs.last; ++y) greatest[y] = std::max(greatest[y], row[y]);
  }
  std::vector<Atom> atoms;
  for (Count y = any.outputs.first; y <= any.outputs.last; ++y) {
    if (std::isnormal(any[y])) atoms.push_back({std::log(any[y] / greatest[y]), any[y]});
  }
  const double tau = -log_choose(setting.M, setting.s);
  const double right =
      std::exp(SoftTail({std::move(atoms), setting.N}, tau, 0, Effort::precise).log_upper(tau));
  return std::max(0.0, 1 - right - std::exp(outputs.log_left_out(setting.N)));
}

Converses find_converses(const Channel& channel, const Setting& setting, std::span<const Count> swaps,
                         double to_beat, const Execution& execution) {
  Converses bounds;
  const auto n = static_cast<double>(setting.N);
  const auto log_candidates = [&](Count r) { return log_choose(setting.M - setting.s + r, r); };
  // For each r, the number of deviations by which Zᵣ is expected to exceed log Mᵣ.
  std::vector<double> margins;
  for (const Overlap& overlap :
       overlaps(channel, {setting.s, setting.theta}, swaps, part_of(execution, 0, 0))) {
    bounds.fano =
        std::max(bounds.fano, 1 - (n * overlap.gamma + std::numbers::ln2) / log_candidates(overlap.r));
    const double surplus = n * overlap.gamma - log_candidates(overlap.r);
    margins.push_back(surplus == 0 ? 0 : surplus / std::sqrt(n * overlap.dispersion));
  }
  bounds.normal_approximation = std::erfc(std::ranges::min(margins) / std::numbers::sqrt2) / 2;

  const Channel finer = without_density(channel, setting.s, Resolution::finer);
  double done = 0;
  std::optional<double> atoms_left;
  const double log_known = std::log(to_beat);
  for (const std::size_t i : increasing_order(margins)) {
    const Count r = swaps[i];
    report_progress(execution, done++ / static_cast<double>(margins.size()));
    to_beat = std::max(to_beat, bounds.meta_converse);
    if (to_beat > certain) break;
    const ScoredOutputs outputs = density_outputs(finer, setting, r, Resolution::finer);
    const double atoms = outputs.density_values(r);
    if (atoms > atoms_left.value_or(most_first_atoms)) continue;
    // A converse holds for independent candidates too, and so lies below Gallager's bound for those. It
    // hardly ever reaches the estimate of their error either.
    const Gallager gallager = efficient_swaps(channel, setting, r, 0.03).gallager;
    const double log_bound = gallager.log_bound(log_candidates(r));
    if (log_bound < std::log(to_beat) || log_tail_estimate(log_bound) < log_known) continue;
    atoms_left = atoms_left ? *atoms_left - atoms : most_other_atoms;
    const auto converse = [&](double rho) {
      return meta_converse(density_sum(outputs, setting.N, r, rho), log_candidates(r), to_beat);
    };
    bounds.meta_converse = std::max(bounds.meta_converse, converse(0));
    // Any law Q gives a converse. That of Gallager's bound is about the best, and above capacity that of
    // Arimoto's, which is the same expression at a negative ρ.
    const auto log_arimoto = [&](double rho) {
      return gallager_at(outputs, setting.N, r, rho).log_bound(log_candidates(r));
    };
    const double rho = gallager.rho > 0 ? gallager.rho : minimize(log_arimoto, -0.7, 0, 0.03).at;
    if (bounds.meta_converse < certain) bounds.tilted = std::max(bounds.tilted, converse(rho));
  }
  return bounds;
}

}  // namespace detail

EfficientBounds efficient_bounds(const Channel& channel, const Setting& setting, const Execution& execution) {
  using namespace detail;
  const Setting network{
      .N = setting.N, .M = setting.M, .s = setting.s, .theta = setting.theta, .rule = Rule::efficient};
  validate(channel, network);
  require_rival_size(network);
  const Count most = std::min(network.s, network.M - network.s);
  if (most == 0) return {.threshold_union = 0, .gallager = 0};
  const Count middle = std::min((network.s + 1) / 2, most);
  const ScoredOutputs outputs = likelihoods(channel, relevant_law(channel, network, middle), Depth::shallow);
  require_within_limit("the number of values of the information densities",
                       static_cast<double>(most) * outputs.density_values(middle), max_density_atoms);

  const Channel coarser = without_density(channel, network.s, Resolution::coarser);
  EfficientBounds bounds{.exponents = std::vector<double>(most)};
  std::vector<double> log_gallager(most);
  std::vector<double> log_threshold(most);
  for_each_task(most, part_of(execution, 0, 0.7), [&](std::size_t i) {
    const Swaps swaps = efficient_swaps(channel, network, static_cast<Count>(i) + 1, 1e-4);
    const double log_each = std::min(swaps.log_each(), 0.0);
    bounds.exponents[i] = std::abs(log_each) / static_cast<double>(network.N);
    log_gallager[i] = swaps.log_subsets + log_each;
    log_threshold[i] = swaps.log_subsets + log_threshold_bound(coarser, network, swaps.r);
  });
  bounds.gallager =
      reported_upper(std::accumulate(log_gallager.begin(), log_gallager.end(), log_zero, log_add));
  bounds.threshold_union =
      reported_upper(std::accumulate(log_threshold.begin(), log_threshold.end(), log_zero, log_add));

  std::vector<Count> swaps(network.s);
  std::iota(swaps.begin(), swaps.end(), 1);
  const Converses converses = find_converses(channel, network, swaps, 0, part_of(execution, 0.7, 1));
  bounds.fano = converses.fano;
  bounds.meta_converse = converses.meta_converse;
  bounds.normal_approximation = converses.normal_approximation;
  return bounds;
}

}  // namespace antiphon
