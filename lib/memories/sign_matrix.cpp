#include "memories/sign_matrix.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "memories/sign_matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t band_rows = BitMatrix::band_rows;
constexpr std::size_t tile_bands = 64 / band_rows;
constexpr hn::CappedTag<Word, band_rows> band_tag;
constexpr hn::RebindToSigned<decltype(band_tag)> sum_tag;
using BandSums = hn::Vec<decltype(band_tag)>[tile_bands];

/// By Horner's rule over the planes: for each row, the sum of the magnitudes at which its sign differs from
/// the vector's. Returns the sum of all the magnitudes.
HWY_INLINE Count weigh_disagreements(const Word* rows, std::size_t words, const SignedBits& vector,
                                     BandSums& weights) {
  const Word* const positive = vector.positive;
  Count total = 0;
  for (auto& weight : weights) weight = hn::Zero(band_tag);
  for (std::size_t p = vector.depth; p-- > 0;) {
    total *= 2;
    for (auto& weight : weights) weight = hn::ShiftLeft<1>(weight);
    const Word* const plane = vector.magnitude + p * vector.stride;
    std::size_t w = 0;
    do {
      if (HWY_UNLIKELY(plane[w] == 0)) continue;  // as in most of the high planes
      total += static_cast<Count>(hwy::PopCount(plane[w]));
      const auto digits = hn::Set(band_tag, plane[w]);
      const auto signs = hn::Set(band_tag, positive[w]);
      for (std::size_t band = 0; band < tile_bands; ++band) {
        const auto bits = hn::Load(band_tag, rows + (band * words + w) * band_rows);
        weights[band] = weights[band] + hn::PopulationCount((bits ^ signs) & digits);
      }
    } while (++w < words);
  }
  return total;
}

HWY_INLINE Word bits_of(hn::Mask<decltype(sum_tag)> mask) {
  std::uint8_t bytes[8];
  hn::StoreMaskBits(sum_tag, mask, bytes);
  return bytes[0];
}

TileSigns multiply_tile(const Word* rows, std::size_t words, const SignedBits& vector, const Count* before,
                        Count* after) {
  const int exponent = vector.exponent;
  TileSigns signs{};
  for (std::size_t lane = 0; lane < band_rows; lane += hn::Lanes(band_tag)) {
    BandSums against;
    const auto total = hn::Set(sum_tag, weigh_disagreements(rows + lane, words, vector, against));
    for (std::size_t band = 0; band < tile_bands; ++band) {
      const std::size_t row = band * band_rows + lane;
      const auto product = total - hn::BitCast(sum_tag, hn::ShiftLeft<1>(against[band]));
      const auto sum = hn::Load(sum_tag, before + row) + hn::ShiftLeftSame(product, exponent);
      hn::Store(sum, sum_tag, after + row);
      signs.positive |= bits_of(sum > hn::Zero(sum_tag)) << row;
      signs.negative |= bits_of(sum < hn::Zero(sum_tag)) << row;
    }
  }
  return signs;
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(multiply_tile);

/// Swaps the off-diagonal quarters of every square whose side is twice `half`, then of the smaller ones.
template <std::size_t half>
void swap_quarters(std::array<Word, 64>& rows) {
  constexpr Word low_halves = ~Word{0} / ((Word{1} << half) + 1);
  for (std::size_t square = 0; square < 64; square += 2 * half) {
    for (std::size_t row = square; row < square + half; ++row) {
      const Word differing = ((rows[row] >> half) ^ rows[row + half]) & low_halves;
      rows[row] ^= differing << half;
      rows[row + half] ^= differing;
    }
  }
  if constexpr (half > 1) swap_quarters<half / 2>(rows);
}

}  // namespace

void transpose_square(std::array<Word, 64>& rows) { swap_quarters<32>(rows); }

SignMatrix::SignMatrix(Count rows, Count columns, Random random) : SignMatrix(rows, columns) {
  bits_.randomize(BernoulliBits(0.5), random);
}

SignMatrix SignMatrix::transposed() const {
  SignMatrix result(columns(), rows_);
  std::vector<Word> new_rows(64 * tiles());
  for (std::size_t w = 0; w < bits_.row_words(); ++w) {
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      std::array<Word, 64> square{};
      for (std::size_t i = 0; i < 64; ++i) square[i] = bits_.word(static_cast<Count>(64 * tile + i), w);
      transpose_square(square);
      for (std::size_t i = 0; i < 64; ++i) new_rows[i * tiles() + tile] = square[i] & rows_of(tile);
    }
    for (std::size_t i = 0; i < 64; ++i) {
      result.bits_.set_row(static_cast<Count>(64 * w + i), std::span(new_rows).subspan(i * tiles(), tiles()));
    }
  }
  return result;
}

TileSigns SignMatrix::add_product(std::size_t tile, const SignedBits& vector, const TileSums& before,
                                  TileSums& after) const {
  const Word* const rows = bits_.row_start(static_cast<Count>(64 * tile));
  return HWY_DYNAMIC_DISPATCH(multiply_tile)(rows, bits_.row_words(), vector, before.data(), after.data());
}

}  // namespace antiphon::detail
#endif
