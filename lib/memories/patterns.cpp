#include "memories/patterns.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// Eight cells are read and written as one little-endian word.
constexpr Word low_bits = 0x0101010101010101;

/// The lowest bit of each byte, gathered into one byte.
Word gather(Word bytes) { return (bytes & low_bits) * 0x0102040810204080 >> 56; }

/// The reverse of `gather`.
Word scatter(Word bits) {
  return ((((bits & 0xff) * low_bits & 0x8040201008040201) + 0x7f * low_bits) >> 7) & low_bits;
}

Count count_rows(std::string_view noun, Count N, std::size_t cells) {
  require_trace_length(N);
  const auto count = static_cast<Count>(cells);
  require(count % N == 0, "{} components are not a whole number of {}s of length N = {}", count, noun, N);
  return count / N;
}

}  // namespace

void require_trace_length(Count N) {
  require(N >= 1, "N = {} is less than 1", N);
  require_within_limit("the length N of a trace", static_cast<double>(N), max_trace_length);
}

void require_sizes(Count N, Count M) {
  require_trace_length(N);
  require(M >= 1, "M = {} is less than 1", M);
}

void require_passes(Count passes) {
  require(passes >= 1, "passes = {} is less than 1", passes);
  require_within_limit("the number of passes", static_cast<double>(passes), max_passes);
}

Count count_traces(Patterns traces) {
  const Count M = count_rows("trace", traces.N, traces.cells.size());
  require(M >= 1, "there are no traces; a memory stores at least one");
  return M;
}

Count count_cues(Count N, std::size_t cells, Count trace_length) {
  require(N == trace_length, "a cue has {} components, but each trace has {}", N, trace_length);
  return count_rows("cue", N, cells);
}

void require_alphabet(std::string_view noun, Patterns patterns, Alphabet alphabet) {
  const std::int8_t least = alphabet == Alphabet::bits ? 0 : -1;
  const std::int8_t banned = alphabet == Alphabet::signs ? 0 : 2;
  const auto is_bad = [=](std::int8_t cell) { return (cell < least) | (cell > 1) | (cell == banned); };
  std::uint8_t any_bad = 0;  // no early exit, so that the loop vectorises
  for (const std::int8_t cell : patterns.cells) any_bad |= static_cast<std::uint8_t>(is_bad(cell));
  if (any_bad == 0) return;
  const auto bad = std::ranges::find_if(patterns.cells, is_bad);
  const Count at = bad - patterns.cells.begin();
  constexpr std::array allowed{"0 or 1", "-1 or 1", "-1, 1 or 0 for a missing one"};
  throw InvalidInput(fmt::format("component {} of {} {} is {}, but it must be {}", at % patterns.N, noun,
                                 at / patterns.N, *bad, allowed[static_cast<std::size_t>(alphabet)]));
}

BitMatrix pack_traces(Patterns traces, Alphabet alphabet) {
  require_alphabet("trace", traces, alphabet);
  BitMatrix matrix(std::ssize(traces.cells) / traces.N, traces.N);
  BitRow bits(matrix.row_words());
  std::vector<Word> eights(8 * bits.size());
  for (Count row = 0; row < matrix.rows(); ++row) {
    std::memcpy(eights.data(), traces.cells.data() + row * traces.N, static_cast<std::size_t>(traces.N));
    for (std::size_t w = 0; w < bits.size(); ++w) {
      Word ones = 0;  // of the cells −1, 0 and 1, the last alone is odd and not negative
      for (std::size_t i = 0; i < 8; ++i)
        ones |= gather(eights[8 * w + i] & ~eights[8 * w + i] >> 7) << 8 * i;
      bits[w] = ones;
    }
    matrix.set_row(row, bits);
  }
  return matrix;
}

void unpack_signs(std::span<const Word> bits, std::span<std::int8_t> cells) {
  for (std::size_t w = 0; 64 * w < cells.size(); ++w) {
    std::array<Word, 8> eights;
    for (std::size_t i = 0; i < 8; ++i) eights[i] = low_bits | 0xff * scatter(~bits[w] >> 8 * i);
    std::memcpy(&cells[64 * w], eights.data(), std::min<std::size_t>(64, cells.size() - 64 * w));
  }
}

Recalled<std::int8_t> SignMemory::recall(Patterns cues, Alphabet alphabet, Count passes, Count batch,
                                         const Execution& execution) const {
  const Count count = count_cues(cues.N, cues.cells.size(), traces_.columns());
  require_alphabet("cue", cues, alphabet);
  require_passes(passes);
  Recalled<std::int8_t> recalled{.outputs{cues.cells.begin(), cues.cells.end()}};
  std::vector<Ending> endings(static_cast<std::size_t>(count));
  const Cancellation cancellation(execution);
  const auto tasks = static_cast<std::size_t>((count + batch - 1) / batch);
  for_each_task(tasks, cancellation.execution(), [&](std::size_t task) {
    const Count first = static_cast<Count>(task) * batch;
    const std::span some(endings.begin() + first, endings.begin() + std::min(first + batch, count));
    settle(recalled.outputs.data() + first * cues.N, some, passes, cancellation);
  });
  record_endings(endings, recalled);
  return recalled;
}

}  // namespace antiphon::detail
