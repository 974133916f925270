#pragma once

#include <optional>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/setting.hpp"

namespace antiphon {

/// The smallest error that a design may ask for, over all its steps.
inline constexpr double min_target_error = 1e-200;

/// What a network has to do. The domains are those of Setting.
struct Target {
  Count M = 1;
  Count s = 1;
  double error = 1e-3;  ///< the largest allowed chance of losing the pattern, strictly between 0 and 1
  Rule rule = Rule::neuronal;
  Count steps = 1;
  /// Keeps θ fixed; if left out, the best θ is found.
  double theta = no_value;
  /// In place of θ: each α-node has this many links, or the best number of them.
  std::optional<Count> links{};
  bool best_links = false;
  /// In place of M, which then plays no part: finds the largest M for this number of β-nodes.
  std::optional<Count> N{};
};

struct Design {
  Setting setting{};       ///< with its N, M, θ or links, and any threshold
  double error_upper = 1;  ///< what `error_probability` gives for that setting: at most the target
  /// log C(M, s) over the rule's capacity at the fixed θ, or else its greatest; infinite if that is 0. With
  /// links it takes the separate rule's capacity.
  double asymptotic_N = 0;
  /// Set for a channel estimated from counts: the confidence with which the bound holds for the true channel.
  std::optional<double> confidence{};
};

/// The least N, or the largest M, at which some θ and threshold bring the upper bound of `error_probability`
/// down to the target: an extension of the paper. That the design meets the target is certain. That none is
/// better rests on a search from every high peak of the capacity, which follows each whole threshold to its
/// own best θ.
///
/// Throws InvalidInput if no size meets the target, and LimitExceeded if no N up to `max_beta_nodes` does.
ANTIPHON_API Design design(const Channel& channel, const Target& target, const Execution& execution = {});

}  // namespace antiphon
