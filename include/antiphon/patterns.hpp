#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"

/// What the three associative memories take and give.
namespace antiphon {

/// The most components N of a trace.
inline constexpr Count max_trace_length = 1'000'000;

/// The most passes of one recall.
inline constexpr Count max_passes = 100'000;

/// Vectors of N components, one after another, as in a row-major matrix. It does not own them.
template <class Cell>
struct Rows {
  Count N = 1;
  std::span<const Cell> cells{};
};

/// Binary traces or cues. Each memory says which values it takes.
using Patterns = Rows<std::int8_t>;

/// The answers of a memory, in the order of the cues.
template <class Cell>
struct Recalled {
  std::vector<Cell> outputs{};  ///< N components for each cue
  std::vector<Count> passes{};  ///< the passes made, with the last one that changed nothing
  std::vector<bool> settled{};  ///< false where the passes ran out first
};

}  // namespace antiphon
