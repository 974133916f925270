#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "channel/model.hpp"

/// The grid on which normal rows are summed. A mixture of them vanishes at a distance d = πσ²/Δ from the real
/// axis, above the place where two rows Δ apart take over from each other. The trapezoid rule with step h is
/// then good to exp(−2πd/h), and the steps below keep that under 2e-11.
namespace antiphon::detail {

inline double normal_grid_step(double sigma, Depth depth) {
  // Points for each σ: by `largest_cap_ratio`, these serve ratios of 12, 2000, 1e21, 1e117 and 1e240.
  const double for_caps = std::array{2.3, 4.7, 12.0, 28.0, 40.0}[index(depth)];
  // For neighbours, the handover lies 1/(2σ) standard deviations out, less σ times the log ratio of their
  // weights, which is 20 nats short of the cut while both matter. There exp(−z²/2) hides part of the error.
  const double z = std::max(0.5 / sigma - sigma * (cut_nats(depth) - 20), 0.0);
  const double nats = depth == Depth::shallow ? 24 : 29;  // e⁻²⁴ = 4e-11 and e⁻²⁹ = 3e-13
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

/// Whether these inputs reach the cap of normal rows, with room for a row that it could hide.
inline bool meets_normal_cap(const Shape& shape, Range inputs) {
  return shape.kind == RowKind::normal && inputs.last >= shape.rows.last && inputs.size() >= 3;
}

/// log(φ + θe^{ty}) has branch points at Im y = ±π/t, so that a step h is good to exp(−2π²/(th)). This is
/// the largest t at which that is below e⁻²⁸, or infinity where there is no grid.
inline double largest_grid_tilt(const Shape& shape, Depth depth) {
  constexpr double nats = 28;
  if (shape.kind != RowKind::normal) return HUGE_VAL;
  return 2 * std::numbers::pi * std::numbers::pi / (nats * normal_grid_step(shape.sigma, depth));
}

}  // namespace antiphon::detail
