#pragma once

#include <span>

#include "antiphon/execution.hpp"
#include "antiphon/setting.hpp"

/// Bounds on the efficient rule that follow from the law of one sum, such as that of the information density.
/// Nothing in them is rounded to a lattice.
namespace antiphon::detail {

/// The logarithm of E min(1, C(M − s, r)·e^{−Zᵣ}), which bounds the chance that some rival that drops r given
/// nodes wins, for r ≤ M − s.
double log_threshold_bound(const Channel& channel, const Setting& setting, Count r);

/// A lower bound that is sharp for noiseless outputs. Each list of outputs y leads to one answer, so it adds
/// at most max_u p(y|u)/C(M, s) to the chance of being right, and at most its own probability.
double counting_bound(const Channel& channel, const Setting& setting);

/// The first three are those of `EfficientBounds`.
struct Converses {
  double fano = 0;
  double meta_converse = 0;
  double normal_approximation = 0;
  /// The meta-converse with another law of the outputs in place of their own.
  double tilted = 0;
};

/// The greatest values over these r. A meta-converse below `to_beat` may be passed over.
Converses find_converses(const Channel& channel, const Setting& setting, std::span<const Count> swaps,
                         double to_beat, const Execution& execution);

}  // namespace antiphon::detail
