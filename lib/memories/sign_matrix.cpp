#include "memories/sign_matrix.hpp"

#include <algorithm>
#include <array>

namespace antiphon::detail {
namespace {

/// Calls visit(column, w, word) with the bits of each column in rows 64·w to 64·w + 63.
template <class Visit>
void for_each_column_word(const BitMatrix& bits, Visit visit) {
  for (Count first = 0; first < bits.rows(); first += 64) {
    for (std::size_t w = 0; w < bits.row_words(); ++w) {
      std::array<Word, 64> square{};
      for (Count i = 0; i < std::min<Count>(64, bits.rows() - first); ++i)
        square[i] = bits.word(first + i, w);
      transpose_square(square);
      const std::size_t count = std::min<std::size_t>(64, static_cast<std::size_t>(bits.columns()) - 64 * w);
      for (std::size_t i = 0; i < count; ++i)
        visit(64 * w + i, static_cast<std::size_t>(first / 64), square[i]);
    }
  }
}

}  // namespace

BitMatrix transposed(const BitMatrix& bits) {
  BitMatrix result(bits.columns(), bits.rows());
  for_each_column_word(bits, [&](std::size_t column, std::size_t w, Word word) {
    const_cast<Word*>(result.row_start(static_cast<Count>(column)))[w * BitMatrix::band_rows] = word;
  });
  return result;
}

SignMatrix::SignMatrix(Count rows, Count columns)
    : rows_(rows),
      columns_(columns),
      stride_(std::min(words_for(rows), line_words)),
      words_(offset(stride_for(rows), 0) + line_words) {}

SignMatrix SignMatrix::of(const BitMatrix& bits) {
  SignMatrix matrix(bits.rows(), bits.columns());
  for_each_column_word(bits, [&](std::size_t column, std::size_t w, Word word) {
    matrix.words_[matrix.offset(w, column)] = word;
  });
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
