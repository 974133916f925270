#include "memories/sign_matrix.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "memories/sign_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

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

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(interleave_rows);

}  // namespace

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

}  // namespace antiphon::detail
#endif
