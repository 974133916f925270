#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "antiphon/execution.hpp"
#include "antiphon/patterns.hpp"
#include "network/bit_matrix.hpp"
#include "numerics/parallel.hpp"

/// What the memories share: checking and packing the user's patterns, and letting cues settle.
namespace antiphon::detail {

/// The values that the components of a pattern may take.
enum class Alphabet { bits, signs, signs_or_missing };

/// How a recall ended.
struct Ending {
  Count passes = 0;
  bool settled = false;
};

void require_trace_length(Count N);
void require_sizes(Count N, Count M);
void require_passes(Count passes);

/// The number of traces, after checking that the cells fill one or more.
Count count_traces(Patterns traces);

/// The number of cues, after checking that the cells fill whole ones that are as long as the traces.
Count count_cues(Count N, std::size_t cells, Count trace_length);

/// A row for each of one or more patterns, with a bit set for each 1, after checking the components. `noun`
/// is "trace" or "cue".
BitMatrix pack(std::string_view noun, Patterns patterns, Alphabet alphabet);

/// Writes 1 for each bit that is set, and −1 for the others.
void unpack_signs(std::span<const Word> bits, std::span<std::int8_t> cells);

/// Fills in the passes and whether each recall settled.
template <class Cell>
void record_endings(std::span<const Ending> endings, Recalled<Cell>& recalled) {
  for (const Ending& ending : endings) {
    recalled.passes.push_back(ending.passes);
    recalled.settled.push_back(ending.settled);
  }
}

/// Cues that settle together can share each fetch from memory.
inline constexpr Count cues_at_once = 64;

/// A memory of traces of ±1, in which a state settles pass by pass.
class SignMemory {
 public:
  explicit SignMemory(BitMatrix traces) : traces_(std::move(traces)) {}
  virtual ~SignMemory() = default;

  const BitMatrix& traces() const { return traces_; }

  /// Checks the cues, and lets them settle `batch` at a time.
  Recalled<std::int8_t> recall(Patterns cues, Alphabet alphabet, Count passes, Count batch,
                               const Execution& execution) const;

  /// Lets one state of N cells settle for each of the endings, which start empty.
  virtual void settle(std::int8_t* states, std::span<Ending> endings, Count passes,
                      const Cancellation& cancellation) const = 0;

 private:
  BitMatrix traces_;
};

}  // namespace antiphon::detail
