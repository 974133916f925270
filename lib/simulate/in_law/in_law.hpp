#pragma once

#include <optional>

#include "simulate/runner.hpp"
#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Trials on fresh networks that are never built.
struct TrialsInLaw {
  RunTrials run;
  double trial_seconds;
  double bytes;  ///< that each thread holds
};

/// The way to run them, which refers to `setup`. Nothing where building the network is quicker or the only
/// way.
std::optional<TrialsInLaw> trials_in_law(const TrialSetup& setup);

}  // namespace antiphon::detail
