#pragma once

#include <array>
#include <cstddef>

namespace antiphon::detail {

/// How far into the tails a table of the channel goes, and how fine the grid for a density is.
/// A small capacity comes from far in the tails, so a calculation starts shallow and deepens as it must.
enum class Depth { shallow, moderate, middle, deep, deepest };

inline constexpr std::size_t depth_count = 5;

constexpr std::size_t index(Depth depth) { return static_cast<std::size_t>(depth); }

/// The next depth, for any but the deepest.
constexpr Depth deeper(Depth depth) { return static_cast<Depth>(index(depth) + 1); }

inline constexpr std::array<double, depth_count> cuts{1e-18, 1e-27, 1e-45, 1e-135, 1e-300};
inline constexpr std::array<double, depth_count> cuts_in_nats{41.5, 62.2, 103.7, 310.9, 690.8};

/// Probabilities below this may be left out.
constexpr double cut(Depth depth) { return cuts[index(depth)]; }

/// −log cut(depth), rounded up.
constexpr double cut_nats(Depth depth) { return cuts_in_nats[index(depth)]; }

}  // namespace antiphon::detail
