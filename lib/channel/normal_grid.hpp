#pragma once

#include <algorithm>
#include <array>

#include "channel/depth.hpp"

namespace antiphon::detail {

/// The step of the grid on which normal rows are summed.
inline double normal_grid_step(double sigma, Depth depth) {
  constexpr std::array points_per_sigma{1.6, 12.0, 28.0, 40.0};
  return std::min(sigma / points_per_sigma[index(depth)], std::max(0.7 * sigma * sigma, sigma / 8));
}

}  // namespace antiphon::detail
