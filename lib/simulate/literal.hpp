#pragma once

#include <optional>

#include "antiphon/network.hpp"
#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Trials on built networks, step by step as in the paper. Nothing here uses a formula of the theory.
///
/// They run on `network` if there is one, and otherwise on a new random one every `trials_per_network`
/// trials. The method refers to `setup`. A setting whose network or trial is too large is refused.
Method literal_trials(const TrialSetup& setup, const std::optional<Network>& network,
                      Count trials_per_network);

}  // namespace antiphon::detail
