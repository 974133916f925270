#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "channel/depth.hpp"

/// The grid on which normal rows are summed. A mixture of them vanishes at a distance d = πσ²/Δ from the real
/// axis, above the place where two rows Δ apart take over from each other. The trapezoid rule with step h is
/// then good to exp(−2πd/h), and the steps below keep that under 2e-11.
namespace antiphon::detail {

inline double normal_grid_step(double sigma, Depth depth) {
  const double for_caps = std::array{2.3, 4.7, 12.0, 28.0, 40.0}[index(depth)];
  // For neighbours, the handover may lie z standard deviations out, where exp(−z²/2) hides part of the error.
  const double z = std::max(0.5 / sigma - sigma * (cut_nats(depth) - 20), 0.0);
  const double nats = depth == Depth::shallow ? 24 : 29;
  const double for_neighbours = (nats - z * z / 2) / (2 * std::numbers::pi * std::numbers::pi * sigma);
  return sigma / std::max(for_caps, for_neighbours);
}

/// Under a binomial or Poisson law, neighbouring rows take over from each other. But a cap that has R times
/// the weight of the row before it hides the next Δ ≈ σ√(2 log R) rows. An entropy then needs 1.45·√(log R)
/// points for each σ, and the separate rule, which is never shallow, 1.7·√(log R). This is the largest R that
/// the grid of a depth serves.
inline double largest_cap_ratio(double sigma, Depth depth) {
  const double root = sigma / normal_grid_step(sigma, depth) / (depth == Depth::shallow ? 1.45 : 1.7);
  return std::exp(root * root);
}

}  // namespace antiphon::detail
