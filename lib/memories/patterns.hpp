#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "antiphon/patterns.hpp"
#include "memories/sign_matrix.hpp"
#include "numerics/cancellation.hpp"
#include "numerics/require.hpp"

/// The user's patterns, checked and packed into bits.
namespace antiphon::detail {

/// The values that the components of a pattern may take.
enum class Alphabet { bits, signs, signs_or_missing };

/// A state of N units, each −1, 1 or not yet known.
struct Spins {
  /// All −1.
  explicit Spins(Count N);
  explicit Spins(std::span<const std::int8_t> cells);

  Lines positive;
  Lines known;
};

/// Rows of ±1, as bits that are set for +1.
class SignRows {
 public:
  explicit SignRows(BitMatrix bits);

  const BitMatrix& bits() const { return bits_; }

  /// Each row's product with a state, in which a unit that is not known counts as 0.
  std::vector<Count> times(const Spins& state) const;

 private:
  BitMatrix bits_;
  std::vector<Count> ones_;
};

/// How a recall ended.
struct Ending {
  Count passes = 0;
  bool settled = false;
};

void require_trace_length(Count N);
void require_passes(Count passes);

/// The number of rows, after checking that the cells fill whole ones. `noun` is "trace" or "cue".
Count count_rows(std::string_view noun, Count N, std::size_t cells);

/// The same for traces, of which there must be at least one.
Count count_traces(Patterns traces);

/// The same for cues, which must be as long as the traces.
Count count_cues(Count N, std::size_t cells, Count trace_length);

void require_alphabet(std::string_view noun, Patterns patterns, Alphabet alphabet);

/// Sets the bits of the positive components, in the first rows of the matrix.
void pack(Patterns patterns, BitMatrix& matrix);

/// The matrix of whole traces, after checking that they are ±1.
BitMatrix pack_signs(Patterns traces);

/// Independent fair signs.
BitMatrix random_signs(Count rows, Count columns, Random random);

/// The cells of a matrix.
std::vector<std::int8_t> unpack(const SignMatrix& matrix);

/// Lets a batch of states settle, and says how each ended.
using Settle =
    std::function<void(std::span<Spins> states, const Cancellation& cancellation, std::span<Ending> endings)>;

/// Recalls from checked cues, `batch` at a time.
Recalled<std::int8_t> recall_spins(Patterns cues, Count batch, const Settle& settle,
                                   const Execution& execution);

/// Fills in the passes and whether each recall settled.
template <class Cell>
void record_endings(std::span<const Ending> endings, Recalled<Cell>& recalled) {
  for (const Ending& ending : endings) {
    recalled.passes.push_back(ending.passes);
    recalled.settled.push_back(ending.settled);
  }
}

}  // namespace antiphon::detail
