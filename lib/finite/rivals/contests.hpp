#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace antiphon::detail {

/// Contests between one excited node and its rivals, side by side. Each node has a number of faults of each
/// of two kinds, and the one with the cheapest pair wins.
struct Contests {
  static constexpr std::size_t count = 16;

  /// A pair of fault counts, from the least that matter.
  struct Cell {
    std::uint32_t first;
    std::uint32_t second : 31;
    std::uint32_t ends_tie : 1;
  };

  /// For each kind and each number of faults, its probability in each contest.
  struct alignas(64) Chances {
    std::array<double, count> in{};
  };
  using Laws = std::array<std::vector<Chances>, 2>;

  Laws excited;
  Laws rival;

  /// The sum over the contests of the chance that the excited node loses, with ties settled by lot. The cells
  /// go from the cheapest to the dearest, and those with a probability below `least_term` may be left out.
  double lost(std::span<const Cell> cells, double rivals, double least_term) const;
};

}  // namespace antiphon::detail
