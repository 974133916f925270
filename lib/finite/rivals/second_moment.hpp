#pragma once

#include <span>

#include "antiphon/execution.hpp"
#include "finite/rivals/swaps.hpp"

namespace antiphon::detail {

/// A lower bound on the chance that some rival wins. It counts the rivals of as many of these classes as it
/// can afford, taking them in order.
///
/// Let X be the sum, over the rivals that win, of c·g(Z), where g(z) = min(1, e^{slope·(z − τ)}) and each
/// class has its own c, slope and τ. The chance is at least E[2X − X²], since 2X − X² is at most 1, and is 0
/// when no rival wins. The weight g discounts the outputs at which many rivals win together, which would
/// swell E X².
double second_moment_bound(const ScoredOutputs& outputs, const Setting& setting,
                           std::span<const Swaps> classes, const Execution& execution);

}  // namespace antiphon::detail
