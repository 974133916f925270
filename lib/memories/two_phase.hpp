#pragma once

#include <span>
#include <vector>

#include "antiphon/two_phase.hpp"
#include "memories/patterns.hpp"
#include "network/output_sampler.hpp"

namespace antiphon::detail {

void require_two_phase_rule(Rule rule);

/// Refuses sizes outside the domain or past the limits, and returns the bytes that a memory takes.
double two_phase_bytes(Count N, Count M);

/// A cue's products with the traces, with the level at which one reaches the threshold. Under the efficient
/// rule they are the traces' log-likelihoods.
struct Match {
  std::vector<double> scores;
  double level = 0;
};

/// Recalls from one cue. The traces evoked at the end are left in `evoked`.
Ending evoke(const BitMatrix& traces, const Match& match, const TwoPhaseTest& test, Random& random,
             const Cancellation& cancellation, std::vector<Count>& evoked);

}  // namespace antiphon::detail
