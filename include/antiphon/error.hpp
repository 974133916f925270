#pragma once

#include <optional>
#include <span>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/setting.hpp"

/// Error probabilities of finite networks, an extension of the paper.
///
/// An error is a recovered set that differs from the excited one, and its probability is an average over
/// random networks. Over T steps on one network it lies between the one-step error e and 1 − (1 − e)^T.
namespace antiphon {

/// Bounds on a probability, which are equal where it is known exactly. Rounding may move either by 1e-9 of
/// its value, and a probability below 1e-300 may be given as 0.
struct Bracket {
  double lower = 0;
  double upper = 1;
};

/// What is known about one setting.
struct ErrorProbability {
  Bracket error{};
  /// The remaining fields are for the neuronal rule alone. This one is the threshold given, or else the one
  /// with the least upper bound.
  std::optional<double> threshold{};
  /// The chance that one given excited node stays silent in one step.
  std::optional<double> miss{};
  /// The chance that one given unexcited node fires in one step.
  std::optional<double> false_alarm{};
};

/// The probability that the pattern is lost within `setting.steps` steps.
ANTIPHON_API ErrorProbability error_probability(const Channel& channel, const Setting& setting);

/// The same for each of many settings. Neighbours that differ only in their threshold share their set-up.
ANTIPHON_API std::vector<ErrorProbability> error_probability(const Channel& channel,
                                                             std::span<const Setting> settings,
                                                             const Execution& execution = {});

}  // namespace antiphon
