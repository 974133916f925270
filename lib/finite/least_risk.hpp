#pragma once

#include <functional>

#include "antiphon/input_law.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// The logarithms of an upper bound on the error at one step of a search, such as a threshold, and of its two
/// parts.
struct Risk {
  double misses;        ///< never falls from one step to the next
  double false_alarms;  ///< never rises
  double total;         ///< at least the sum of the parts (or else 1), less their product if they `overlap`
  bool overlap = false;
};

/// The step with the least total, and that total.
struct LeastRisk {
  Count step;
  double total;
};

/// Searches `range` outwards from `start`. The total may have steps and several dips, but its parts are
/// monotone, and so rule out all but a few stretches.
LeastRisk least_risk(const std::function<Risk(Count)>& risk, Count start, Count stride, Range range);

}  // namespace antiphon::detail
