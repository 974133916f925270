#pragma once

#include <optional>

#include "antiphon/error.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// The exact one-step error of the efficient or winner rule. It is known when no rule can do better or worse
/// than a guess, and for s = 1 when the rule gives the outputs at most two scores and the sum is short
/// enough.
std::optional<Bracket> exact_error(const Channel& channel, const Setting& setting, Effort effort);

}  // namespace antiphon::detail
