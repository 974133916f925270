#pragma once

#include <span>

#include "antiphon/execution.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon::detail {

/// Tells each inconclusive sample what would decide it. The samples differ in their thresholds alone, and
/// `level` is the p-value that rejects one.
void advise(std::span<Sample* const> samples, double level, const Execution& execution);

/// Tells each inconsistent sample of one file which common mistakes fit all the samples of that file, of
/// which one at least is inconsistent. Each mistake may take `budget` seconds of simulation.
void name_likely_mistakes(std::span<Sample* const> samples, double budget, const Execution& execution);

}  // namespace antiphon::detail
