#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace antiphon::detail {

/// The laws of the scores of the one excited node and of a rival, for several lists of outputs side by side.
/// A score is set by a node's numbers of mismatches at two kinds of output, as in `exact.cpp`.
struct RivalScores {
  static constexpr std::size_t lists = 16;

  /// A pair of numbers of mismatches, counted from the least that matter.
  struct Cell {
    std::uint32_t first;
    std::uint32_t second : 31;
    /// Whether the next cell has a lower score.
    std::uint32_t ends_tie : 1;
  };

  /// For each kind and each number of mismatches, its probability under each list.
  struct alignas(64) Chances {
    std::array<double, lists> in{};
  };
  using Laws = std::array<std::vector<Chances>, 2>;

  Laws excited;
  Laws rival;

  /// For each list, the chance that the excited node loses to one of so many rivals, with ties settled by
  /// lot. The cells go from the best score to the worst, and those with a chance below `least_term` may be
  /// left out.
  std::array<double, lists> losses(std::span<const Cell> cells, double rivals, double least_term) const;
};

}  // namespace antiphon::detail
