#pragma once

#include <cstddef>
#include <span>

#include "memories/sliced.hpp"
#include "network/bit_matrix.hpp"

namespace antiphon::detail {

/// A matrix of ±1 in blocks of 512 rows, each stored by column, which is the form that `add_product` takes.
class SignMatrix {
 public:
  /// The matrix that is +1 where these bits are set, and the transpose of that.
  static SignMatrix of(const BitMatrix& bits);
  static SignMatrix transpose_of(const BitMatrix& bits);

  Count rows() const { return rows_; }
  Count columns() const { return columns_; }
  std::size_t blocks() const { return stride_for(rows_) / line_words; }

  SignColumns block(std::size_t index) const {
    return {&words_[offset(index * line_words, 0)], stride_, columns_};
  }

  /// Which of the 512 rows of a block exist; the others hold anything.
  Line rows_of(std::size_t block) const;

  /// Writes the bits of one row.
  void read_row(Count row, std::span<Word> bits) const;

 private:
  SignMatrix(Count rows, Count columns);

  /// The place of rows 64·w to 64·w + 63 of a column.
  std::size_t offset(std::size_t w, std::size_t column) const {
    return (w / line_words * static_cast<std::size_t>(columns_) + column) * stride_ + w % line_words;
  }

  Count rows_;
  Count columns_;
  std::size_t stride_;
  Lines words_;
};

}  // namespace antiphon::detail
