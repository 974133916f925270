#include "memories/patterns.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "numerics/parallel.hpp"

namespace antiphon::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "eight cells are read and written as one word");

constexpr Word low_bits = 0x0101010101010101;

/// The lowest bit of each byte, gathered into one byte.
Word gather(Word bytes) { return (bytes & low_bits) * 0x0102040810204080 >> 56; }

/// The reverse of `gather`.
Word scatter(Word bits) {
  return ((((bits & 0xff) * low_bits & 0x8040201008040201) + 0x7f * low_bits) >> 7) & low_bits;
}

/// Sets the bits of the cells that are 1, and of those that are not 0. The only others are −1.
void pack_row(std::span<const std::int8_t> cells, std::span<Word> positive, std::span<Word> known) {
  for (std::size_t w = 0; 64 * w < cells.size(); ++w) {
    std::array<Word, 8> eights{};
    std::memcpy(eights.data(), &cells[64 * w], std::min<std::size_t>(64, cells.size() - 64 * w));
    Word odd = 0;
    Word negative = 0;
    for (std::size_t i = 0; i < 8; ++i) {
      odd |= gather(eights[i]) << 8 * i;
      negative |= gather(eights[i] >> 7) << 8 * i;
    }
    positive[w] = odd & ~negative;
    known[w] = odd;
  }
}

void unpack_row(const Spins& state, std::span<std::int8_t> cells) {
  for (std::size_t w = 0; 64 * w < cells.size(); ++w) {
    const Word negative = state.known[w] & ~state.positive[w];
    std::array<Word, 8> eights{};
    for (std::size_t i = 0; i < 8; ++i) {
      eights[i] = scatter(state.known[w] >> 8 * i) | 0xff * scatter(negative >> 8 * i);
    }
    std::memcpy(&cells[64 * w], eights.data(), std::min<std::size_t>(64, cells.size() - 64 * w));
  }
}

Count count_ones(std::span<const Word> bits) {
  Count ones = 0;
  for (const Word word : bits) ones += std::popcount(word);
  return ones;
}

template <class Cell>
std::span<Cell> row_of(std::span<Cell> cells, Count N, Count row) {
  return cells.subspan(static_cast<std::size_t>(row * N), static_cast<std::size_t>(N));
}

}  // namespace

Spins::Spins(Count N) : positive(stride_for(N)), known(stride_for(N)) {
  std::fill_n(known.begin(), words_for(N), ~Word{0});
  known[words_for(N) - 1] = last_word_mask(N);
}

Spins::Spins(std::span<const std::int8_t> cells) : Spins(std::ssize(cells)) {
  pack_row(cells, positive, known);
}

SignRows::SignRows(BitMatrix bits) : bits_(std::move(bits)), ones_(bits_.padded_rows()) {
  bits_.overlaps(Spins(bits_.columns()).known, ones_);
}

std::vector<Count> SignRows::times(const Spins& state) const {
  // With x = 2b − 1, x·s = 2 b·s − Σs, and b·s = 2|b ∧ positive| − |b ∧ known|.
  const Count known = count_ones(state.known);
  const Count total = 2 * count_ones(state.positive) - known;
  std::vector<Count> among_known = ones_;
  if (known < bits_.columns()) bits_.overlaps(state.known, among_known);
  std::vector<Count> products(bits_.padded_rows());
  bits_.overlaps(state.positive, products);
  products.resize(static_cast<std::size_t>(bits_.rows()));
  for (std::size_t j = 0; j < products.size(); ++j)
    products[j] = 2 * (2 * products[j] - among_known[j]) - total;
  return products;
}

void require_trace_length(Count N) {
  require(N >= 1, "N = {} is less than 1", N);
  require_within_limit("the length N of a trace", static_cast<double>(N), max_trace_length);
}

void require_passes(Count passes) {
  require(passes >= 1, "passes = {} is less than 1", passes);
  require_within_limit("the number of passes", static_cast<double>(passes), max_passes);
}

Count count_rows(std::string_view noun, Count N, std::size_t cells) {
  require_trace_length(N);
  const auto count = static_cast<Count>(cells);
  require(count % N == 0, "{} components are not a whole number of {}s of length N = {}", count, noun, N);
  return count / N;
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

void pack(Patterns patterns, BitMatrix& matrix) {
  Spins packed(patterns.N);
  for (Count row = 0; row * patterns.N < std::ssize(patterns.cells); ++row) {
    pack_row(row_of(patterns.cells, patterns.N, row), packed.positive, packed.known);
    matrix.set_row(row, packed.positive);
  }
}

BitMatrix pack_signs(Patterns traces) {
  require_alphabet("trace", traces, Alphabet::signs);
  BitMatrix matrix(std::ssize(traces.cells) / traces.N, traces.N);
  pack(traces, matrix);
  return matrix;
}

BitMatrix random_signs(Count rows, Count columns, Random random) {
  BitMatrix bits(rows, columns);
  bits.randomize(BernoulliBits(0.5), random);
  return bits;
}

std::vector<std::int8_t> unpack(const SignMatrix& matrix) {
  std::vector<std::int8_t> cells(static_cast<std::size_t>(matrix.rows() * matrix.columns()));
  Spins packed(matrix.columns());
  for (Count row = 0; row < matrix.rows(); ++row) {
    matrix.read_row(row, packed.positive);
    unpack_row(packed, row_of(std::span(cells), matrix.columns(), row));
  }
  return cells;
}

Recalled<std::int8_t> recall_spins(Patterns cues, Count batch, const Settle& settle,
                                   const Execution& execution) {
  const Count count = std::ssize(cues.cells) / cues.N;
  Recalled<std::int8_t> recalled{.outputs = std::vector<std::int8_t>(cues.cells.size())};
  std::vector<Ending> endings(static_cast<std::size_t>(count));
  const Cancellation cancellation(execution);
  for_each_task(static_cast<std::size_t>((count + batch - 1) / batch), cancellation.execution(),
                [&](std::size_t task) {
                  const Count first = static_cast<Count>(task) * batch;
                  std::vector<Spins> states;
                  for (Count cue = first; cue < std::min(first + batch, count); ++cue) {
                    states.emplace_back(row_of(cues.cells, cues.N, cue));
                  }
                  settle(states, cancellation,
                         std::span(endings).subspan(static_cast<std::size_t>(first), states.size()));
                  Count cue = first;
                  for (const Spins& state : states)
                    unpack_row(state, row_of(std::span(recalled.outputs), cues.N, cue++));
                });
  record_endings(endings, recalled);
  return recalled;
}

}  // namespace antiphon::detail
