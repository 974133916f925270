#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace antiphon::detail {

/// The integers from `first` to `last`, both included.
struct Range {
  std::int64_t first = 0;
  std::int64_t last = -1;

  std::int64_t size() const { return last - first + 1; }
  bool empty() const { return last < first; }
  bool contains(std::int64_t i) const { return first <= i && i <= last; }
  bool contains(Range other) const { return first <= other.first && other.last <= last; }
  std::int64_t clamp(std::int64_t i) const { return std::clamp(i, first, last); }
  Range clamp(Range other) const { return {clamp(other.first), clamp(other.last)}; }
  Range overlap(Range other) const { return {std::max(first, other.first), std::min(last, other.last)}; }

  /// The least range that holds both.
  Range hull(Range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(first, other.first), std::max(last, other.last)};
  }
};

/// Bisects for the last integer that `holds`, on the way from one that does to one that does not.
template <class Holds>
std::int64_t last_that_holds(std::int64_t inside, std::int64_t outside, Holds holds) {
  while (std::abs(outside - inside) > 1) {
    const std::int64_t middle = inside + (outside - inside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

}  // namespace antiphon::detail
