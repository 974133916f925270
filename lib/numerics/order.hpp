#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace antiphon::detail {

/// The places of the keys, from that of the least to that of the greatest. Equal keys keep their order.
inline std::vector<std::size_t> increasing_order(std::span<const double> keys) {
  std::vector<std::pair<double, std::size_t>> sorted(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) sorted[i] = {keys[i], i};
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second < b.second;
  });
  std::vector<std::size_t> places(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) places[i] = sorted[i].second;
  return places;
}

}  // namespace antiphon::detail
