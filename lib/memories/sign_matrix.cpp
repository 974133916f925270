#include "memories/sign_matrix.hpp"

#include <algorithm>

namespace antiphon::detail {

SignMatrix::SignMatrix(Count rows, Count columns)
    : rows_(rows),
      columns_(columns),
      stride_(std::min(words_for(rows), line_words)),
      words_(offset(stride_for(rows), 0) + line_words) {}

SignMatrix SignMatrix::of(const BitMatrix& bits) {
  SignMatrix matrix(bits.rows(), bits.columns());
  Lines squares(64 * line_words);
  for (std::size_t block = 0; block < matrix.blocks(); ++block) {
    const std::size_t top = block * line_bits;
    const std::size_t height = std::min<std::size_t>(line_bits, bits.padded_rows() - top);
    for (std::size_t w = 0; w < bits.row_words(); ++w) {
      for (std::size_t row = 0; row < height; row += BitMatrix::band_rows) {
        const Word* const band = bits.row_start(static_cast<Count>(top + row)) + w * BitMatrix::band_rows;
        Word* const square = &squares[row % 64 * line_words + row / 64];
        for (std::size_t i = 0; i < BitMatrix::band_rows; ++i) square[i * line_words] = band[i];
      }
      transpose_squares(squares.data());
      for (std::size_t i = 0; i < 64 && 64 * w + i < static_cast<std::size_t>(bits.columns()); ++i) {
        // Past a shorter stride lies the next column, which is written next, or padding.
        std::copy_n(&squares[i * line_words], line_words,
                    &matrix.words_[matrix.offset(block * line_words, 64 * w + i)]);
      }
    }
  }
  return matrix;
}

SignMatrix SignMatrix::transpose_of(const BitMatrix& bits) {
  SignMatrix matrix(bits.columns(), bits.rows());
  for (Count column = 0; column < bits.rows(); ++column) {
    for (std::size_t w = 0; w < bits.row_words(); ++w) {
      matrix.words_[matrix.offset(w, static_cast<std::size_t>(column))] = bits.word(column, w);
    }
  }
  return matrix;
}

Line SignMatrix::rows_of(std::size_t block) const {
  Line present{};
  for (std::size_t i = 0, w = block * line_words; i < line_words && w < words_for(rows_); ++i, ++w) {
    present[i] = w + 1 < words_for(rows_) ? ~Word{0} : last_word_mask(rows_);
  }
  return present;
}

void SignMatrix::read_row(Count row, std::span<Word> bits) const {
  const Word* column = &words_[offset(static_cast<std::size_t>(row / 64), 0)];
  for (Count first = 0; first < columns_; first += 64) {
    Word word = 0;
    for (Count i = 0; i < std::min<Count>(64, columns_ - first); ++i, column += stride_) {
      word |= (*column >> (row % 64) & 1) << i;
    }
    bits[static_cast<std::size_t>(first / 64)] = word;
  }
}

}  // namespace antiphon::detail
