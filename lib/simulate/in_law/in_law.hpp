#pragma once

#include <optional>

#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Trials on fresh networks that are never built. The method refers to `setup`. There is none where building
/// the network is quicker or the only way.
std::optional<Method> trials_in_law(const TrialSetup& setup);

}  // namespace antiphon::detail
