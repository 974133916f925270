// The products of a tile with rows of ±1.
#include <algorithm>
#include <array>
#include <bit>

#include "memories/sign_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Signs are multiplied by counting where they agree, for a pair of rows at once and so many words at a time.
/// That is a multiple of 3, and its nibbles fit in the first-level cache.
constexpr std::size_t strip_words = 18;
using PairTotals = ByteTotals[2][side_by_side];

#if HWY_TARGET <= HWY_AVX3_DL
/// Here one instruction counts the ones of each byte.
struct Strip {
  const std::uint32_t* lines;
  std::size_t words;

  /// Returns how many columns it compares.
  HWY_INLINE std::size_t count_agreements(const Word* a, const Word* b, std::size_t /*l*/,
                                          PairTotals& totals) const {
    static constexpr auto four_inverses = [] {
      std::array<std::uint32_t, 256> table{};
      for (std::uint32_t byte = 0; byte < 256; ++byte) table[byte] = ~(byte * 0x01010101);
      return table;
    }();
    for (std::size_t w = 0; w < words;) {
      Bytes counts[2][side_by_side]{};
      const std::size_t end = std::min(w + 3, words);  // a byte holds the agreements of 3 words
      do {
        const Word signs[2] = {a[w * BitMatrix::band_rows], b[w * BitMatrix::band_rows]};
#pragma GCC unroll 8
        for (std::size_t c = 0; c < 8; ++c) {
          for (std::size_t v = 0; v < 2 * side_by_side; ++v) {
            const Bytes line = hn::Load(BytesTag(), lines + (8 * w + c) * tile_line + v / 2 * sum_lanes);
            const Bytes same = line ^ every_word(four_inverses[signs[v % 2] >> 8 * c & 0xff]);
            counts[v % 2][v / 2] += Bytes{_mm512_popcnt_epi8(same.raw)};
          }
        }
      } while (++w < end);
      for (std::size_t v = 0; v < 2 * side_by_side; ++v) totals[v % 2][v / 2].add(counts[v % 2][v / 2]);
    }
    return 64 * words;
  }
};
#else
/// Table a + 16b has the bits in which each nibble agrees with a, plus 16 times those shared with b.
alignas(64) constexpr auto agreement_tables = [] {
  std::array<std::uint8_t, std::size_t{256} * 16> tables{};
  for (unsigned i = 0; i < tables.size(); ++i) {
    tables[i] =
        static_cast<std::uint8_t>(std::popcount(~(i ^ i >> 4) & 15) + 16 * std::popcount(~(i ^ i >> 8) & 15));
  }
  return tables;
}();

/// The low nibbles of each word's eight lines, and then the high ones. The pair shares each look-up.
struct Strip {
  std::size_t words;
  std::size_t look_ups = (16 * words + 2) / 3 * 3;
  alignas(64) std::array<std::uint32_t, 16 * strip_words * tile_line> nibbles;

  HWY_INLINE Strip(const std::uint32_t* lines, std::size_t count) : words(count) {
    for (std::size_t w = 0; w < words; ++w) {
      for (std::size_t i = 0; i < 8 * tile_line; i += sum_lanes) {
        const Bytes bytes = hn::Load(BytesTag(), lines + 8 * w * tile_line + i);
        hn::Store(low_nibbles(bytes), BytesTag(), &nibbles[16 * w * tile_line + i]);
        hn::Store(low_nibbles(hn::ShiftRight<4>(bytes)), BytesTag(), &nibbles[(16 * w + 8) * tile_line + i]);
      }
    }
    std::fill(nibbles.data() + 16 * words * tile_line, nibbles.data() + look_ups * tile_line, 0);
  }

  /// Takes the rows from word l of each line on, and returns how many columns it compares.
  HWY_INLINE std::size_t count_agreements(const Word* a, const Word* b, std::size_t l,
                                          PairTotals& totals) const {
    constexpr Word low = 0x0f0f0f0f0f0f0f0f;
    std::array<Word, 2 * strip_words + 1> pair;
    for (std::size_t w = 0; w < words; ++w) {
      const Word first = a[w * BitMatrix::band_rows];
      const Word second = b[w * BitMatrix::band_rows];
      pair[2 * w] = (first & low) | (second & low) << 4;
      pair[2 * w + 1] = (first >> 4 & low) | (second & ~low);
    }
    pair[2 * words] = 0;
    const std::uint32_t* line = &nibbles[l];
    for (std::size_t i = 0; i < look_ups;) {
      Bytes both[side_by_side]{};
      Bytes second[side_by_side]{};
      const std::size_t end = std::min(i + 63, look_ups);  // a nibble holds 3 look-ups, and a byte 63
      do {
        for (std::size_t v = 0; v < side_by_side; ++v) {
          const auto agreements = [&](std::size_t k) HWY_ATTR {
            const std::size_t table = reinterpret_cast<const std::uint8_t*>(pair.data())[i + k];
            return look_up_bytes(&agreement_tables[16 * table],
                                 hn::Load(BytesTag(), line + k * tile_line + v * sum_lanes));
          };
          const Bytes three = agreements(0) + agreements(1) + agreements(2);
          both[v] += three;
          second[v] += low_nibbles(hn::ShiftRight<4>(three));
        }
        line += 3 * tile_line;
      } while ((i += 3) < end);
      for (std::size_t v = 0; v < side_by_side; ++v) {
        totals[0][v].add(both[v] - hn::ShiftLeft<4>(second[v]));
        totals[1][v].add(second[v]);
      }
    }
    return 4 * look_ups;
  }
};
#endif

/// A product of signs is twice their agreements, less their number.
void multiply_tile_signs(const SignBlock& tile, const BitMatrix& signs, std::size_t first, std::size_t count,
                         SignSum* products) {
  for (std::size_t start = 0; start < signs.row_words(); start += strip_words) {
    const std::size_t columns = std::min(64 * strip_words, tile.columns - 64 * start);
    const Strip strip{tile.words + 8 * start * tile_line, words_for(static_cast<Count>(columns))};
    for (std::size_t row = 0; row < count; row += 2) {
      const Word* const a = signs.row_start(static_cast<Count>(first + row)) + start * BitMatrix::band_rows;
      const Word* const b = row + 1 < count ? signs.row_start(static_cast<Count>(first + row + 1)) +
                                                  start * BitMatrix::band_rows
                                            : a;
      for (std::size_t l = 0; l < tile_line; l += side_by_side * sum_lanes) {
        PairTotals totals;
        // Both sides are 0 past the last column, and so agree there.
        const auto offset = static_cast<std::uint32_t>(columns - 2 * strip.count_agreements(a, b, l, totals));
        for (std::size_t v = 0; v < 2 * side_by_side; ++v) {
          totals[v % 2][v / 2].write(products + (row + v % 2) * tile_rows + l + v / 2 * sum_lanes, start > 0,
                                     1, offset);
        }
      }
    }
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(multiply_tile_signs);

}  // namespace

void SignBlock::multiply_signs(const BitMatrix& signs, std::size_t first, std::size_t count,
                               SignSum* products) const {
  HWY_DYNAMIC_DISPATCH(multiply_tile_signs)(*this, signs, first, count, products);
}

}  // namespace antiphon::detail
#endif
