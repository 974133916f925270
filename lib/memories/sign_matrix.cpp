#include "memories/sign_matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A tile has a line of 32 words for every 8 columns. Byte b of word l holds those signs of row 32b + l, so
/// that the bytes of a vector, taken apart, are four vectors of consecutive rows.
constexpr std::size_t tile_line = tile_rows / 4;

using SumTag = hn::CappedTag<SignSum, 16>;
using BytesTag = hn::RebindToUnsigned<SumTag>;
using Bytes = hn::Vec<BytesTag>;
constexpr std::size_t sum_lanes = hn::MaxLanes(SumTag());

/// The vectors of a line that are taken together, for which there are registers enough.
constexpr std::size_t side_by_side = std::min<std::size_t>(4, tile_line / sum_lanes);

HWY_INLINE Bytes every_word(std::uint32_t word) { return hn::Set(BytesTag(), word); }
HWY_INLINE Bytes low_nibbles(Bytes bytes) { return bytes & every_word(0x0f0f0f0f); }

// A vector of integers is written in base 32, with digits from −16 to 15, so that a sum of 8 fits in a byte.
constexpr int digit_bits = 5;
constexpr SignSum digit_bias = 16;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Bytes odd_bytes(Bytes bytes) { return every_word(bytes.raw >> 8 & 0x00ff00ff); }

HWY_INLINE Bytes look_up_bytes(const std::uint8_t* table, Bytes places) {
  std::uint32_t found = 0;
  for (int b = 0; b < 32; b += 8) found |= std::uint32_t{table[places.raw >> b & 15]} << b;
  return every_word(found);
}

HWY_INLINE void write_subset_sums(hn::Vec<SumTag> digit, std::size_t i, std::uint8_t* tables) {
  for (std::size_t subset = 0; subset < 16; ++subset) {
    std::uint8_t& sum = tables[i / 4 * 16 + subset];
    sum = static_cast<std::uint8_t>((i % 4 == 0 ? 0 : sum) +
                                    ((subset >> i % 4 & 1) != 0 ? digit.raw : digit_bias));
  }
}
#else
/// Bytes 1 and 3 of each word, moved down to places 0 and 2.
HWY_INLINE Bytes odd_bytes(Bytes bytes) {
  return hn::BitCast(BytesTag(),
                     hn::ShiftRight<8>(hn::BitCast(hn::Repartition<std::uint16_t, BytesTag>(), bytes)));
}

/// For each byte, the one of the table's 16 entries that it names.
HWY_INLINE Bytes look_up_bytes(const std::uint8_t* table, Bytes places) {
  return hn::TableLookupBytes(hn::LoadDup128(hn::Repartition<std::uint8_t, BytesTag>(), table), places);
}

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

/// The total of each byte over several vectors, up to 2¹⁶ − 1.
struct ByteTotals {
  Bytes words;
  Bytes odd;

  HWY_INLINE ByteTotals() : words(every_word(0)), odd(every_word(0)) {}

  HWY_INLINE void add(Bytes bytes) {
    words = words + bytes;
    odd = odd + odd_bytes(bytes);
  }

  /// Makes each row's sum 2^`shift` × its total + `offset`, or `adds` that to it.
  HWY_INLINE void write(SignSum* sums, bool adds, int shift, std::uint32_t offset) const {
    const Bytes even = words - hn::ShiftLeft<8>(odd);
    for (std::size_t b = 0; b < 4; ++b) {
      const Bytes two = b % 2 == 0 ? even : odd;
      const Bytes total = b < 2 ? two & every_word(0xffff) : hn::ShiftRight<16>(two);
      const Bytes term = hn::ShiftLeftSame(total, shift) + every_word(offset);
      auto* const sum = reinterpret_cast<std::uint32_t*>(sums) + b * tile_line;
      hn::Store(adds ? hn::Load(BytesTag(), sum) + term : term, BytesTag(), sum);
    }
  }
};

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

/// Writes eight lines, from a word of each row.
void interleave_rows(const Word* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT line) {
  for (int half = 0; half < 64; half += 32, line += 4 * tile_line) {
    for (std::size_t l = 0; l < tile_line; ++l) {
      for (std::size_t c = 0; c < 4; ++c) {
        std::uint32_t bytes = 0;
        for (std::size_t b = 0; b < 4; ++b) {
          bytes |= (static_cast<std::uint32_t>(words[b * tile_line + l] >> half) >> 8 * c & 0xff) << 8 * b;
        }
        line[c * tile_line + l] = bytes;
      }
    }
  }
}

void add_tile_multiple(const SignSum* sums, SignSum factor, const SignSum* terms, SignSum* result) {
  const SumTag tag;
  for (std::size_t i = 0; i < tile_rows; i += sum_lanes) {
    hn::Store(hn::Load(tag, sums + i) + hn::Mul(hn::Set(tag, factor), hn::Load(tag, terms + i)), tag,
              result + i);
  }
}

/// A bit for each of 64 rows at which `test(row)` holds.
template <class Test>
HWY_INLINE Word rows_where(Test test) {
  Word rows = 0;
  for (std::size_t i = 0; i < 64; i += sum_lanes) {
    std::uint8_t bytes[8];
    const bool two = hn::StoreMaskBits(SumTag(), test(i), bytes) == 2;
    rows |= (bytes[0] | (two ? Word{bytes[1]} << 8 : 0)) << i;
  }
  return rows;
}

void find_at_least(const SignSum* sums, SignSum least, std::span<Word> found) {
  for (Word& word : found) {
    word = rows_where([=](std::size_t i)
                          HWY_ATTR { return hn::Load(SumTag(), sums + i) > hn::Set(SumTag(), least - 1); });
    sums += 64;
  }
}

Word find_unstable(const SignSum* sums, const SignSum* state) {
  return rows_where([=](std::size_t i) HWY_ATTR {
    const SumTag tag;
    const auto sign = hn::Clamp(hn::Load(tag, sums + i), hn::Set(tag, -1), hn::Set(tag, 1));
    return hn::And(sign != hn::Zero(tag), sign != hn::Load(tag, state + i));
  });
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "words are also read as bytes");

HWY_EXPORT(add_block_change);
HWY_EXPORT(multiply_tile_signs);
HWY_EXPORT(interleave_rows);
HWY_EXPORT(add_tile_multiple);
HWY_EXPORT(find_at_least);
HWY_EXPORT(find_unstable);

}  // namespace

void SignBlock::add_change(const SignSum* vector, SignSum* previous, SignSum* sums) const {
  HWY_DYNAMIC_DISPATCH(add_block_change)(*this, vector, previous, sums);
}

void SignBlock::multiply_signs(const BitMatrix& signs, std::size_t first, std::size_t count,
                               SignSum* products) const {
  HWY_DYNAMIC_DISPATCH(multiply_tile_signs)(*this, signs, first, count, products);
}

template <class WordAt>
void SignMatrix::fill_tile(std::size_t top, WordAt word) {
  std::array<Word, tile_rows> words{};
  for (std::size_t w = 0, rows = all().rows_from(top).rows; 64 * w < columns_; ++w) {
    for (std::size_t i = 0; i < rows; ++i) words[i] = word(i, w);
    HWY_DYNAMIC_DISPATCH(interleave_rows)(words.data(),
                                          &words_[top / tile_rows * tile_words_ + 2 * w * tile_rows]);
  }
}

SignMatrix::SignMatrix(Count rows, Count columns)
    : rows_(static_cast<std::size_t>(rows)),
      columns_(static_cast<std::size_t>(columns)),
      tile_words_(2 * words_for(columns) * tile_rows),
      words_(padded(rows) / tile_rows * tile_words_) {}

SignMatrix::SignMatrix(const BitMatrix& bits) : SignMatrix(bits.rows(), bits.columns()) {
  for (std::size_t top = 0; top < rows_; top += tile_rows) {
    fill_tile(top, [&](std::size_t i, std::size_t w) { return bits.word(static_cast<Count>(top + i), w); });
  }
}

SignMatrix::SignMatrix(Count rows, Count columns, Random random) : SignMatrix(rows, columns) {
  BernoulliBits(0.5).fill({reinterpret_cast<Word*>(words_.data()), words_.size() / 2}, random);
  constexpr std::size_t band = BitMatrix::band_rows;
  const std::size_t words = words_for(columns);
  BitRow drawn(words * tile_rows);
  for (std::size_t top = 0; top < rows_; top += tile_rows) {
    std::memcpy(drawn.data(), all().rows_from(top).words, drawn.size() * sizeof(Word));
    fill_tile(top, [&](std::size_t i, std::size_t w) {
      return drawn[(i / band * words + w) * band + i % band] &
             (w + 1 < words ? ~Word{0} : last_word_mask(columns));
    });
  }
}

double SignMatrix::bytes(Count rows, Count columns) {
  return std::ceil(static_cast<double>(rows) / tile_rows) * BitMatrix::bytes(tile_rows, columns);
}

void add_multiple(const SignSum* sums, SignSum factor, const SignSum* terms, SignSum* result) {
  HWY_DYNAMIC_DISPATCH(add_tile_multiple)(sums, factor, terms, result);
}

void at_least(const SignSum* sums, SignSum least, std::span<Word> found) {
  HWY_DYNAMIC_DISPATCH(find_at_least)(sums, least, found);
}

Word unstable(const SignSum* sums, const SignSum* state) {
  return HWY_DYNAMIC_DISPATCH(find_unstable)(sums, state);
}

}  // namespace antiphon::detail
#endif
