#pragma once

#include <optional>
#include <span>
#include <vector>

#include "antiphon/bracket.hpp"
#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/setting.hpp"

/// Error probabilities of finite networks, an extension of the paper.
///
/// An error is a recovered set that differs from the excited one, and its probability is an average over
/// random networks. Over T steps on one network it lies between the one-step error e and 1 − (1 − e)^T.
namespace antiphon {

/// The most values of a β-node's output that may matter to the neuronal, separate or winner rule.
inline constexpr Count max_node_outputs = 200'000;

/// What is known about one setting.
struct ErrorProbability {
  /// Rounding may move either bound by 1e-9 of its value. An upper bound that is not 0 is at least 1e-280.
  Bracket error{};
  /// This field and the next two are for the neuronal and separate rules. It is the threshold given, or else
  /// the one with the least upper bound. Where the sums of other outputs than 0 and 1 take many values, the
  /// search follows estimates of that bound, and may end slightly above its least value.
  std::optional<double> threshold{};
  /// The chance that one given excited node stays silent in one step.
  std::optional<double> miss{};
  /// The chance that one given unexcited node fires in one step.
  std::optional<double> false_alarm{};
  /// The θ given, or else the one with the least upper bound; `no_value` with a fixed number of links.
  double theta = no_value;
  /// Set for a channel from counts: the confidence with which the bracket holds for the true channel.
  std::optional<double> confidence{};
};

/// The probability that the pattern is lost within `setting.steps` steps. If the setting has neither a θ nor
/// links, the best θ is found. `docs/finite-networks.md` gives the widths of the brackets.
///
/// - neuronal, outputs 0 and one positive value: exact for s ≤ 2, and above that the bounds of Dawson–Sankoff
///   and Hunter given the number of β-nodes that fire. `miss` and `false_alarm` are right to 1e-9 relative.
/// - neuronal with other outputs, and separate: bounds from single nodes, pairs and the activity of the
///   β-nodes. `miss` and `false_alarm` are right to 1e-8 on a lattice, and otherwise to about 1e-6.
/// - neuronal and separate with `links`: exact, or for very large networks a bracket. The channel needs two
///   output values, and the chance of the higher may depend only on whether u ≥ 1, which must not lower it.
/// - efficient and winner: exact for s = 1 with two outputs, up to an N of several thousand. Otherwise a
///   union bound and a second-moment bound over the rival sets, as in `docs/error-bounds.md`.
///
/// For a density given as a callable, the bracket holds for the density itself. Any other use of `links`, and
/// any use of `balanced` or `prevalence`, throws InvalidInput: `simulate` takes those.
ANTIPHON_API ErrorProbability error_probability(const Channel& channel, const Setting& setting,
                                                const Execution& execution = {});

/// The same for each of many settings. Neighbours that differ only in their threshold share their set-up.
ANTIPHON_API std::vector<ErrorProbability> error_probability(const Channel& channel,
                                                             std::span<const Setting> settings,
                                                             const Execution& execution = {});

}  // namespace antiphon
