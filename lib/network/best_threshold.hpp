#pragma once

#include "antiphon/setting.hpp"
#include "finite/scores.hpp"
#include "network/bit_matrix.hpp"
#include "network/output_sampler.hpp"
#include "numerics/cancellation.hpp"

namespace antiphon::detail {

/// The threshold with the fewest errors in a pilot run on this network, or on the setting's random ones if it
/// is null. Of a range of equally good ones it takes the middle. The run has random numbers of its own, the
/// same on every call, so the choice cannot flatter a later count and all the shards of a run agree on it.
double best_threshold(const OutputSampler& sampler, const Scores& scores, const Setting& setting,
                      const BitMatrix* network, const Cancellation& cancellation);

}  // namespace antiphon::detail
