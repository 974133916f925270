#pragma once

#include <optional>

#include "antiphon/setting.hpp"
#include "finite/rivals/tilts.hpp"

namespace antiphon::detail {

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

}  // namespace antiphon::detail
