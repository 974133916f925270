#pragma once

#include <cstdint>
#include <vector>

#include "numerics/range.hpp"

/// The number of hits when `drawn` distinct items are chosen uniformly from `all` ≤ 1e9, of which `marked`
/// count as hits.
namespace antiphon::detail {

/// The chance of each number of hits from 0 to `drawn`.
std::vector<double> hypergeometric_row(std::int64_t all, std::int64_t marked, std::int64_t drawn);

/// The chance of at least `hits`, for each number of marked items.
std::vector<double> hits_at_least(std::int64_t hits, std::int64_t all, Range marked, std::int64_t drawn);

/// The chance of at most `hits` ≥ 0, for each number drawn up to `most_drawn`, within about 1e-14.
std::vector<double> hits_at_most(std::int64_t hits, std::int64_t all, std::int64_t marked,
                                 std::int64_t most_drawn);

}  // namespace antiphon::detail
