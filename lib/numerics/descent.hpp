#pragma once

#include <cstdint>
#include <functional>

#include "numerics/range.hpp"

namespace antiphon::detail {

/// A local minimum of f over the integers of `range`, which lie within ±1e18, and never a point worse than
/// `start`. The stride doubles while f falls. The search ends when neither neighbour is lower, or when f is
/// level within `flat` for a stride on both sides. f may be infinite, and is called once for each point.
std::int64_t descend(const std::function<double(std::int64_t)>& f, std::int64_t start, std::int64_t stride,
                     Range range, double flat);

}  // namespace antiphon::detail
