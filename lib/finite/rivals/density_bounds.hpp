#pragma once

#include <span>

#include "antiphon/efficient_bounds.hpp"

/// The bounds on the efficient rule that follow from the law of the information density alone. They are those
/// of `EfficientBounds`, and need no rounding.
namespace antiphon::detail {

/// The logarithm of E min(1, C(M − s, r)·e^{−Zᵣ}), which bounds the chance that some rival that drops r given
/// nodes wins, for r ≤ M − s.
double log_threshold_bound(const Channel& channel, const Setting& setting, Count r);

/// A lower bound that is sharp for noiseless outputs. Each list of outputs y leads to one answer, so it adds
/// at most max_u p(y|u)/C(M, s) to the chance of being right, and at most its own probability.
double counting_bound(const Channel& channel, const Setting& setting);

/// Sets `fano`, `meta_converse` and `normal_approximation` to their greatest values over these r. A
/// meta-converse below `to_beat` may be passed over.
void find_converses(const Channel& channel, const Setting& setting, std::span<const Count> swaps,
                    double to_beat, const Execution& execution, EfficientBounds& bounds);

}  // namespace antiphon::detail
