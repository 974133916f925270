// The product of a SignMatrix with a vector of integers.
#include <algorithm>
#include <array>

#include "memories/sign_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

// A vector of integers is written in base 32, with digits from −16 to 15, so that a sum of 8 fits in a byte.
constexpr int digit_bits = 5;
constexpr SignSum digit_bias = 16;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE void write_subset_sums(hn::Vec<SumTag> digit, std::size_t i, std::uint8_t* tables) {
  for (std::size_t subset = 0; subset < 16; ++subset) {
    std::uint8_t& sum = tables[i / 4 * 16 + subset];
    sum = static_cast<std::uint8_t>((i % 4 == 0 ? 0 : sum) +
                                    ((subset >> i % 4 & 1) != 0 ? digit.raw : digit_bias));
  }
}
#else
/// Every four biased digits, from number i on, give a table of their 16 subset sums, with the bias of four.
HWY_INLINE void write_subset_sums(hn::Vec<SumTag> digits, std::size_t i, std::uint8_t* tables) {
  // Digit k is byte 4k, and byte 1 stands for a digit that is left out.
  alignas(16) static constexpr std::uint8_t places[4][16] = {
      {1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0},
      {1, 1, 4, 4, 1, 1, 4, 4, 1, 1, 4, 4, 1, 1, 4, 4},
      {1, 1, 1, 1, 8, 8, 8, 8, 1, 1, 1, 1, 8, 8, 8, 8},
      {1, 1, 1, 1, 1, 1, 1, 1, 12, 12, 12, 12, 12, 12, 12, 12}};
  const hn::Repartition<std::uint8_t, SumTag> tag;
  const auto terms = hn::BitCast(tag, digits | hn::Set(SumTag(), digit_bias << 8));
  auto sums = hn::Zero(tag);
  for (const auto& place : places) sums = sums + hn::TableLookupBytes(terms, hn::LoadDup128(tag, place));
  hn::Store(sums, tag, tables + 4 * i);
}
#endif

/// `look_up_bytes` for the low nibbles, whatever the high ones are.
HWY_INLINE Bytes look_up_nibbles(const std::uint8_t* table, Bytes places) {
#if HWY_TARGET <= HWY_AVX3_DL
  return Bytes{_mm512_permutexvar_epi8(places.raw, hn::LoadDup128(hn::Full512<std::uint8_t>(), table).raw)};
#else
  return look_up_bytes(table, low_nibbles(places));
#endif
}

/// Columns are taken in strips, whose totals fit in 16 bits, and runs of them that are all 0 are left out.
constexpr std::size_t strip_columns = 1024;
constexpr std::uint32_t run_columns = 16;

struct NonzeroRuns {
  std::array<std::uint32_t, strip_columns / run_columns> starts;
  std::size_t count = 0;

  HWY_INLINE void add(std::uint32_t start, hn::Vec<SumTag> ones) {
    starts[count] = start;
    count += hn::AllTrue(SumTag(), ones == hn::Zero(SumTag())) ? 0 : 1;
  }
};

/// Divides the elements by 2^`shift`, and moves their lowest digits into tables. Returns what is left.
HWY_INLINE NonzeroRuns take_digits(SignSum* rest, const NonzeroRuns& runs, int shift, std::uint8_t* tables) {
  const SumTag tag;
  NonzeroRuns left;
  for (std::size_t k = 0; k < runs.count; ++k, tables += std::size_t{4} * run_columns) {
    SignSum* const run = rest + runs.starts[k];
    auto ones = hn::Zero(tag);
    for (std::size_t i = 0; i < run_columns; i += sum_lanes) {
      const auto biased = hn::ShiftRightSame(hn::Load(tag, run + i), shift) + hn::Set(tag, digit_bias);
      const auto higher = hn::ShiftRight<digit_bits>(biased);
      hn::Store(higher, tag, run + i);
      ones = ones | higher;
      write_subset_sums(biased & hn::Set(tag, 2 * digit_bias - 1), i, tables);
    }
    left.add(runs.starts[k], ones);
  }
  return left;
}

/// Adds `offset`, and 2^`shift` times the sum of the digits at each row's ones.
HWY_INLINE void add_digits(const std::uint32_t* tile, const NonzeroRuns& runs, const std::uint8_t* tables,
                           int shift, std::uint32_t offset, SignSum* sums) {
  offset -= static_cast<std::uint32_t>(runs.count * run_columns * digit_bias) << shift;
  for (std::size_t l = 0; l < tile_line; l += side_by_side * sum_lanes) {
    ByteTotals totals[side_by_side];
    const std::uint8_t* table = tables;
    for (std::size_t k = 0; k < runs.count; ++k) {
      const std::uint32_t* line = tile + runs.starts[k] * (tile_line / 8) + l;
      for (std::size_t i = 0; i < run_columns; i += 8, line += tile_line, table += 32) {
        for (std::size_t v = 0; v < side_by_side; ++v) {
          const Bytes signs = hn::Load(BytesTag(), line + v * sum_lanes);
          totals[v].add(look_up_nibbles(table, signs) +
                        look_up_nibbles(table + 16, hn::ShiftRight<4>(signs)));
        }
      }
    }
    for (std::size_t v = 0; v < side_by_side; ++v)
      totals[v].write(sums + l + v * sum_lanes, true, shift, offset);
  }
}

/// A row's product is twice the sum of the elements at its ones, less the sum of them all.
void add_block_change(const SignBlock& block, const SignSum* vector, SignSum* previous, SignSum* sums) {
  const SumTag tag;
  for (std::size_t first = 0; first < block.columns; first += strip_columns) {
    const std::size_t size = std::min(strip_columns, block.columns - first);
    alignas(64) std::array<SignSum, strip_columns> rest;
    NonzeroRuns runs;
    auto all_ones = hn::Zero(tag);
    auto total = every_word(0);
    for (std::uint32_t start = 0; start < size; start += run_columns) {
      auto ones = hn::Zero(tag);
      for (std::size_t done = 0, i = start; done < run_columns; done += sum_lanes, i += sum_lanes) {
        const auto now = hn::Load(tag, vector + first + i);
        auto change = now - hn::Load(tag, previous + first + i);
        if (start + run_columns > size)
          change = hn::IfThenElseZero(hn::FirstN(tag, size - std::min(i, size)), change);
        hn::Store(now, tag, previous + first + i);
        hn::Store(change, tag, &rest[i]);
        ones = ones | change;
        total = total + hn::BitCast(BytesTag(), change);
      }
      all_ones = all_ones | ones;
      runs.add(start, ones);
    }
    int common = 0;  // no digit is spent on a common power of 2
    while (runs.count > 0 && hn::AllFalse(tag, hn::TestBit(all_ones, hn::Set(tag, 1 << common)))) ++common;
    std::uint32_t offset = -hn::GetLane(hn::SumOfLanes(BytesTag(), total));
    for (int shift = common + 1; runs.count > 0; shift += digit_bits, offset = 0, common = 0) {
      alignas(64) std::array<std::uint8_t, 4 * strip_columns> tables;
      const NonzeroRuns left = take_digits(rest.data(), runs, common, tables.data());
      for (std::size_t row = 0; row < block.rows; row += tile_rows) {
        const std::uint32_t* const tile = block.rows_from(row).words + first / 8 * tile_line;
        add_digits(tile, runs, tables.data(), shift, offset, sums + row);
      }
      runs = left;
    }
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(add_block_change);

}  // namespace

void SignBlock::add_change(const SignSum* vector, SignSum* previous, SignSum* sums) const {
  HWY_DYNAMIC_DISPATCH(add_block_change)(*this, vector, previous, sums);
}

}  // namespace antiphon::detail
#endif
