#include "network/bit_matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t band_rows = BitMatrix::band_rows;

using WordTag = hn::CappedTag<Word, band_rows>;
using RealTag = hn::Rebind<double, WordTag>;

void count_overlaps(const BitMatrix& matrix, const Word* probe, std::span<Count> counts) {
  const WordTag tag;
  const hn::RebindToSigned<decltype(tag)> count_tag;
  const std::size_t words = matrix.row_words();
  for (std::size_t row = 0; row < counts.size(); row += hn::Lanes(tag)) {
    const Word* const start = matrix.row_start(row);
    const auto shared = [&](std::size_t w) HWY_ATTR {
      return hn::Load(tag, start + w * band_rows) & hn::Set(tag, probe[w]);
    };
    auto sum = hn::Zero(tag);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    // These count bits by looking up each half of a byte, and a byte can hold the counts of 31 words.
    const hn::Repartition<std::uint8_t, decltype(tag)> byte_tag;
    for (std::size_t w = 0; w < words;) {
      auto bytes = hn::Zero(byte_tag);
      for (const std::size_t end_word = std::min(w + 31, words); w < end_word; ++w)
        bytes = bytes + hn::PopulationCount(hn::BitCast(byte_tag, shared(w)));
      sum = sum + hn::SumsOf8(bytes);
    }
#else
    if (words % 2 != 0) sum = hn::PopulationCount(shared(words - 1));
    for (std::size_t w = 0; w + 1 < words; w += 2)
      sum = sum + (hn::PopulationCount(shared(w)) + hn::PopulationCount(shared(w + 1)));
#endif
    hn::StoreU(hn::BitCast(count_tag, sum), count_tag, &counts[row]);
  }
}

/// Each word writes a few places whether it needs them or not, since a branch for each 1 would mispredict.
std::size_t list_columns(const Word* row, std::size_t stride, std::size_t words, std::uint32_t* columns,
                         int shift) {
  std::uint32_t* next = columns;
  for (std::size_t w = 0; w < words; ++w) {
    Word word = row[w * stride];
    const auto base = static_cast<std::uint32_t>(64 * w);
    const std::size_t found = hwy::PopCount(word);
#if HWY_TARGET <= HWY_AVX3_DL
    const hn::Full512<std::uint32_t> tag;
    // The form of this instruction that fills with zeros waits for its last result on AMD's processors.
    const __m512i bits = hn::Iota(hn::Full512<std::uint8_t>(), 0).raw;
    hn::Vec512<std::uint8_t> ones{_mm512_mask_compress_epi8(bits, word, bits)};
    std::size_t i = 0;
    do {
      const auto sixteen = hn::PromoteTo(tag, hn::LowerHalf(hn::LowerHalf(ones)));
      hn::StoreU(hn::ShiftLeftSame(hn::Set(tag, base) + sixteen, shift), tag, next + i);
      ones.raw = _mm512_maskz_alignr_epi32(0x0fff, ones.raw, ones.raw, 4);
    } while ((i += 16) < found);
#else
    std::size_t i = 0;
    do {
      for (std::size_t n = 0; n < 4; ++n, word &= word - 1)
        next[i + n] = (base + static_cast<std::uint32_t>(std::countr_zero(word))) << shift;
    } while ((i += 4) < found);
#endif
    next += found;
  }
  return static_cast<std::size_t>(next - columns);
}

/// Swaps the off-diagonal quarters of every square whose side is twice `half`, then of the smaller ones.
template <int half>
HWY_INLINE void swap_quarters(WordLine* lines) {
  const auto low_halves = hn::Set(WordTag(), ~Word{0} / ((Word{1} << half) + 1));
  for (std::size_t row = 0; row < 64; row = (row + half + 1) & ~std::size_t{half}) {
    for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(WordTag())) {
      Word* const above = lines[row].words + lane;
      Word* const below = lines[row + half].words + lane;
      const auto upper = hn::Load(WordTag(), above);
      const auto lower = hn::Load(WordTag(), below);
      const auto differing = (hn::ShiftRight<half>(upper) ^ lower) & low_halves;
      hn::Store(upper ^ hn::ShiftLeft<half>(differing), WordTag(), above);
      hn::Store(lower ^ differing, WordTag(), below);
    }
  }
  if constexpr (half > 1) swap_quarters<half / 2>(lines);
}

void transpose_lines(WordLine* lines) { swap_quarters<32>(lines); }

/// For each lane, the one of 16 sums that its four lowest bits choose.
HWY_INLINE hn::Vec<RealTag> look_up(const double* sums, hn::Vec<WordTag> bits) {
#if HWY_TARGET <= HWY_AVX3
  return {
      _mm512_permutex2var_pd(hn::LoadU(RealTag(), sums).raw, bits.raw, hn::LoadU(RealTag(), sums + 8).raw)};
#else
  return hn::GatherIndex(RealTag(), sums,
                         hn::BitCast(hn::RebindToSigned<WordTag>(), bits & hn::Set(WordTag(), 15)));
#endif
}

/// Adds a strip of columns, from word `first` on, given the 16 sums of the subsets of every four weights.
void add_strip(const BitMatrix& matrix, std::size_t first, std::span<const double> subset_sums,
               std::span<double> sums) {
  for (std::size_t row = 0; row < sums.size(); row += hn::Lanes(WordTag())) {
    const Word* word = matrix.row_start(row) + first * band_rows;
    auto even = hn::LoadU(RealTag(), &sums[row]);
    auto odd = hn::Zero(RealTag());
    for (std::size_t i = 0; i < subset_sums.size(); word += band_rows) {
      auto bits = hn::Load(WordTag(), word);
      for (int byte = 0; byte < 8; ++byte, i += 32, bits = hn::ShiftRight<8>(bits)) {
        even = even + look_up(&subset_sums[i], bits);
        odd = odd + look_up(&subset_sums[i + 16], hn::ShiftRight<4>(bits));
      }
    }
    hn::StoreU(even + odd, RealTag(), &sums[row]);
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(count_overlaps);
HWY_EXPORT(list_columns);
HWY_EXPORT(add_strip);
HWY_EXPORT(transpose_lines);

}  // namespace

void transpose_squares(std::span<WordLine, 64> lines) { HWY_DYNAMIC_DISPATCH(transpose_lines)(lines.data()); }

std::size_t list_ones(std::span<const Word> row, std::uint32_t* places) {
  return HWY_DYNAMIC_DISPATCH(list_columns)(row.data(), 1, row.size(), places, 0);
}

BitMatrix::BitMatrix(Count rows, Count columns)
    : rows_(rows),
      columns_(columns),
      row_words_(words_for(columns)),
      lines_(padded_rows() / band_rows * row_words_) {}

double BitMatrix::bytes(Count rows, Count columns) {
  return std::ceil(static_cast<double>(rows) / band_rows) * band_rows *
         std::ceil(static_cast<double>(columns) / 64) * sizeof(Word);
}

BitRow BitMatrix::row(Count row) const {
  BitRow bits(row_words_);
  for (std::size_t w = 0; w < row_words_; ++w) bits[w] = word(row, w);
  return bits;
}

void BitMatrix::set_row(Count row, std::span<const Word> bits) {
  for (std::size_t w = 0; w < row_words_; ++w) word_to_set(row, w) = bits[w];
}

std::size_t BitMatrix::list_row(Count row, std::uint32_t* columns, int shift) const {
  return HWY_DYNAMIC_DISPATCH(list_columns)(row_start(row), band_rows, row_words_, columns, shift);
}

BitMatrix BitMatrix::transposed() const {
  BitMatrix turned(columns_, rows_);
  for (std::size_t block = 0; block < turned.row_words_; ++block) {
    const auto top = static_cast<Count>(64 * block);
    for (std::size_t first = 0; first < row_words_; first += 8) {
      const std::size_t squares = std::min<std::size_t>(8, row_words_ - first);
      std::array<WordLine, 64> lines{};
      for (Count i = 0; i < std::min<Count>(64, rows_ - top); ++i) {
        for (std::size_t q = 0; q < squares; ++q) lines[i].words[q] = word(top + i, first + q);
      }
      transpose_squares(lines);
      for (std::size_t q = 0; q < squares; ++q) {
        const auto left = static_cast<Count>(64 * (first + q));
        for (Count i = 0; i < std::min<Count>(64, columns_ - left); ++i)
          turned.word_to_set(left + i, block) = lines[i].words[q];
      }
    }
  }
  return turned;
}

void BitMatrix::randomize(const BernoulliBits& bits, Random& random) {
  bits.fill({reinterpret_cast<Word*>(lines_.data()), padded_rows() * row_words_}, random);
  const Word used = last_word_mask(columns_);
  for (std::size_t end = row_words_; end <= lines_.size(); end += row_words_) {
    for (Word& last : lines_[end - 1].words) last &= used;
  }
}

void BitMatrix::overlaps(std::span<const Word> probe, std::vector<Count>& counts) const {
  counts.resize(padded_rows());
  HWY_DYNAMIC_DISPATCH(count_overlaps)(*this, probe.data(), counts);
  counts.resize(rows_);
}

std::vector<double> BitMatrix::weighted_sums(std::span<const double> weights) const {
  constexpr std::size_t strip_words = 12;  // its sums fit in the first-level cache
  alignas(64) std::array<double, strip_words * 16 * 16> subset_sums;
  std::vector<double> sums(padded_rows());
  for (std::size_t first = 0; first < row_words_; first += strip_words) {
    const std::size_t fours = 16 * std::min(strip_words, row_words_ - first);
    for (std::size_t four = 0; four < fours; ++four) {
      double* const table = &subset_sums[16 * four];
      table[0] = 0;
      for (std::size_t bit = 0, k = 64 * first + 4 * four; bit < 4; ++bit, ++k) {
        const double weight = k < weights.size() ? weights[k] : 0;
        for (std::size_t i = 0; i < std::size_t{1} << bit; ++i)
          table[(std::size_t{1} << bit) + i] = table[i] + weight;
      }
    }
    HWY_DYNAMIC_DISPATCH(add_strip)(*this, first, std::span<const double>(subset_sums.data(), 16 * fours),
                                    sums);
  }
  sums.resize(rows_);
  return sums;
}

}  // namespace antiphon::detail
#endif
