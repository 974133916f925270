#include "simulate/bit_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/bit_matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t band_rows = BitMatrix::band_rows;

void count_overlaps(const BitMatrix& matrix, const Word* probe, Count* counts) {
  const hn::CappedTag<Word, band_rows> tag;
  const hn::RebindToSigned<decltype(tag)> count_tag;
  const std::size_t words = matrix.row_words();
  for (std::size_t row = 0, end = matrix.padded_rows(); row < end; row += hn::Lanes(tag)) {
    const Word* const start = matrix.row_start(static_cast<Count>(row));
    const auto shared = [&](std::size_t w) HWY_ATTR {
      return hn::PopulationCount(hn::Load(tag, start + w * band_rows) & hn::Set(tag, probe[w]));
    };
    auto sum = words % 2 == 0 ? hn::Zero(tag) : shared(words - 1);
    for (std::size_t w = 0; w + 1 < words; w += 2) sum = sum + (shared(w) + shared(w + 1));
    hn::StoreU(hn::BitCast(count_tag, sum), count_tag, counts + row);
  }
}

void sum_weights(const BitMatrix& matrix, const double* weights, double* sums) {
  const hn::CappedTag<Word, band_rows> tag;
  const hn::Rebind<double, decltype(tag)> real_tag;
  for (std::size_t row = 0, end = matrix.padded_rows(); row < end; row += hn::Lanes(tag)) {
    const Word* const start = matrix.row_start(static_cast<Count>(row));
    auto a = hn::Zero(real_tag), b = a, c = a, d = a;
    for (std::size_t w = 0; w < matrix.row_words(); ++w) {
      auto bits = hn::Load(tag, start + w * band_rows);
      for (const double* weight = weights + 64 * w; weight < weights + 64 * (w + 1); weight += 4) {
        const auto term = [&](int i) HWY_ATTR {
          const auto linked = hn::RebindMask(real_tag, hn::TestBit(bits, hn::Set(tag, Word{1} << i)));
          return hn::IfThenElseZero(linked, hn::Set(real_tag, weight[i]));
        };
        a = a + term(0);
        b = b + term(1);
        c = c + term(2);
        d = d + term(3);
        bits = hn::ShiftRight<4>(bits);
      }
    }
    hn::StoreU((a + b) + (c + d), real_tag, sums + row);
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(count_overlaps);
HWY_EXPORT(sum_weights);

constexpr std::align_val_t cache_line{64};

}  // namespace

void BitMatrix::Release::operator()(Word* words) const { ::operator delete[](words, cache_line); }

BitMatrix::BitMatrix(Count rows, Count columns)
    : rows_(rows),
      columns_(columns),
      row_words_(words_for(columns)),
      words_(new(cache_line) Word[padded_rows() * row_words_]()) {}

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
  for (std::size_t w = 0; w < row_words_; ++w) words_[offset(row) + w * band_rows] = bits[w];
}

void BitMatrix::randomize(const BernoulliBits& bits, Random& random) {
  const std::span<Word> all = words();
  bits.fill(all, random);
  const std::size_t band_words = row_words_ * band_rows;
  const Word used = last_word_mask(columns_);
  for (std::size_t end = band_words; end <= all.size(); end += band_words) {
    for (Word& last : all.subspan(end - band_rows, band_rows)) last &= used;
  }
}

void BitMatrix::overlaps(std::span<const Word> probe, std::span<Count> counts) const {
  HWY_DYNAMIC_DISPATCH(count_overlaps)(*this, probe.data(), counts.data());
}

void BitMatrix::weighted_sums(std::span<const double> weights, std::span<double> sums) const {
  HWY_DYNAMIC_DISPATCH(sum_weights)(*this, weights.data(), sums.data());
}

}  // namespace antiphon::detail
#endif
