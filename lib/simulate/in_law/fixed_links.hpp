#pragma once

#include <optional>

#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Trials with a fixed number of links that draw only those of the excited nodes. They serve one step of a
/// rule with a threshold, on two outputs, where building the rest would be slow.
std::optional<Method> fixed_links_in_law(const TrialSetup& setup);

}  // namespace antiphon::detail
