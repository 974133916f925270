#pragma once

#include <span>
#include <vector>

#include "antiphon/two_phase.hpp"
#include "memories/patterns.hpp"
#include "network/output_sampler.hpp"

namespace antiphon::detail {

/// Refuses sizes outside the domain or past the limits, and returns the bytes that a memory takes.
double two_phase_bytes(Count N, Count M);

/// Recalls from one cue. `scores` are its products with the traces or, for the efficient rule, their
/// log-likelihoods. The traces evoked at the end are left in `evoked`.
Ending evoke(const BitMatrix& traces, std::span<const double> scores, const TwoPhaseTest& test,
             Random& random, const Cancellation& cancellation, std::vector<Count>& evoked);

}  // namespace antiphon::detail
