#pragma once

#include <algorithm>
#include <cstdint>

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
};

}  // namespace antiphon::detail
