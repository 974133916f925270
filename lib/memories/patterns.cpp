#include "memories/patterns.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sets a bit for each cell that is 1, and says whether all the others are `low` or `missing`.
bool pack_cells(const std::int8_t* cells, std::size_t words, std::int8_t low, std::int8_t missing,
                Word* bits) {
  const hn::CappedTag<std::int8_t, 64> tag;
  bool valid = true;
  for (std::size_t w = 0; w < words; ++w) {
    Word ones = 0;
    for (std::size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, cells + 64 * w + i);
      const auto is_one = some == hn::Set(tag, 1);
      valid &=
          hn::AllTrue(tag, hn::Or(is_one, hn::Or(some == hn::Set(tag, low), some == hn::Set(tag, missing))));
      Word found = 0;
      hn::StoreMaskBits(tag, is_one, reinterpret_cast<std::uint8_t*>(&found));
      ones |= found << i;
    }
    bits[w] = ones;
  }
  return valid;
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(pack_cells);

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

BitMatrix pack(std::string_view noun, Patterns patterns, Alphabet alphabet) {
  const std::int8_t low = alphabet == Alphabet::bits ? 0 : -1;
  const std::int8_t missing = alphabet == Alphabet::signs ? -1 : 0;
  BitMatrix matrix(std::ssize(patterns.cells) / patterns.N, patterns.N);
  BitRow bits(matrix.row_words());
  std::vector<std::int8_t> cells(64 * bits.size(), low);
  for (Count row = 0; row < matrix.rows(); ++row) {
    std::copy_n(patterns.cells.begin() + row * patterns.N, patterns.N, cells.begin());
    if (!HWY_DYNAMIC_DISPATCH(pack_cells)(cells.data(), bits.size(), low, missing, bits.data())) {
      const auto bad = std::ranges::find_if(
          cells, [=](std::int8_t cell) { return cell != 1 && cell != low && cell != missing; });
      constexpr std::array allowed{"0 or 1", "-1 or 1", "-1, 1 or 0 for a missing one"};
      throw InvalidInput(fmt::format("component {} of {} {} is {}, but it must be {}", bad - cells.begin(),
                                     noun, row, *bad, allowed[static_cast<std::size_t>(alphabet)]));
    }
    matrix.set_row(row, bits);
  }
  return matrix;
}

void unpack_signs(std::span<const Word> bits, std::span<std::int8_t> cells) {
  static constexpr auto signs_of_byte = [] {
    std::array<std::array<std::int8_t, 8>, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
      for (std::size_t i = 0; i < 8; ++i) table[byte][i] = (byte >> i & 1) != 0 ? 1 : -1;
    }
    return table;
  }();
  const auto signs_from = [&](std::size_t k) { return signs_of_byte[bits[k / 64] >> k % 64 & 0xff].data(); };
  const std::size_t whole = cells.size() / 8 * 8;
  for (std::size_t k = 0; k < whole; k += 8) std::memcpy(&cells[k], signs_from(k), 8);
  if (whole < cells.size()) std::memcpy(&cells[whole], signs_from(whole), cells.size() - whole);
}

Recalled<std::int8_t> SignMemory::recall(Patterns cues, Alphabet alphabet, Count passes, Count batch,
                                         const Execution& execution) const {
  const Count count = count_cues(cues.N, cues.cells.size(), traces_.columns());
  if (count > 0) pack("cue", cues, alphabet);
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
#endif
