#pragma once

#include <optional>
#include <span>

#include "antiphon/bracket.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/setting.hpp"
#include "finite/rivals/tilts.hpp"

/// The bounds from which `rivals.cpp` puts a bracket together.
namespace antiphon::detail {

/// The logarithm of what a chance typically is, from that of Chernoff's bound on it.
double log_tail_estimate(double log_chernoff);

/// The rivals that swap r nodes, and upper bounds on the chance that one of them wins.
struct Swaps {
  Swaps(const Setting& setting, Count r);

  Count r;
  bool is_large;       ///< whether 2r > s
  double log_subsets;  ///< log C(s, r): the ways to drop r excited nodes
  double log_rivals;   ///< log C(M − s, r): the ways to replace one such subset
  Gallager gallager{0, 0};

  /// Gallager's bound for one subset, and for all of them.
  double log_each() const { return gallager.log_bound(log_rivals); }
  double log_all() const { return log_subsets + log_each(); }

  /// The logarithm of an estimate of the chance itself, good to a factor of a few. It is smooth in N and θ.
  double log_estimate() const;

  /// The share of the information that a continuous output may lose or gain, at a cost of `nats` in a bound.
  double tolerance(double nats) const;
};

/// The likelihoods from which to take Gallager's bound on a swap of r.
ScoredOutputs gallager_outputs(const Channel& channel, const Setting& setting, Count r);

/// The swaps with Gallager's bound for the efficient rule, at a ρ within `tolerance` of the best.
Swaps efficient_swaps(const Channel& channel, const Setting& setting, Count r, double tolerance = 3e-3);

/// The logarithm of a sharper bound for one subset, from the joint law of Z and Δ. It is empty if that is too
/// much work.
std::optional<double> log_subset_bound(const ScoredOutputs& outputs, const Setting& setting,
                                       const Swaps& swaps);

/// An upper bound on the efficient rule's error, for M > s and outputs that are discrete or normal. It adds
/// up, over r and over the subsets to drop, the chance that some rival wins, and so it may exceed 1.
double efficient_upper(const Channel& channel, const Setting& setting, const Execution& execution);

/// A lower bound on the chance that some rival wins. It counts the rivals of as many of these classes as it
/// can afford, taking them in order.
///
/// Let X be the sum, over the rivals that win, of c·g(Z), where g(z) = min(1, e^{slope·(z − τ)}) and each
/// class has its own c, slope and τ. The chance is at least E[2X − X²], since 2X − X² is at most 1, and is 0
/// when no rival wins. The weight g discounts the outputs at which many rivals win together, which would
/// swell E X².
double second_moment_bound(const ScoredOutputs& outputs, const Setting& setting,
                           std::span<const Swaps> classes, const Execution& execution);

/// The exact one-step error of the efficient or winner rule at s = 1, if the rule gives the outputs at most
/// two scores and the sum is short enough.
std::optional<Bracket> single_excited_error(const Channel& channel, const Setting& setting);

/// The logarithm of E min(1, C(M − s, r)·e^{−Zᵣ}), which bounds the chance that some rival that drops r given
/// nodes wins, for r ≤ M − s.
double log_threshold_bound(const Channel& channel, const Setting& setting, Count r);

/// A lower bound that is sharp for noiseless outputs. Each list of outputs y leads to one answer, so it adds
/// at most max_u p(y|u)/C(M, s) to the chance of being right, and at most its own probability.
double counting_bound(const Channel& channel, const Setting& setting);

/// The first three are those of `EfficientBounds`.
struct Converses {
  double fano = 0;
  double meta_converse = 0;
  double normal_approximation = 0;
  /// The meta-converse with another law of the outputs in place of their own.
  double tilted = 0;
};

/// The greatest values over these r. A meta-converse below `to_beat` may be passed over.
Converses find_converses(const Channel& channel, const Setting& setting, std::span<const Count> swaps,
                         double to_beat, const Execution& execution);

}  // namespace antiphon::detail
