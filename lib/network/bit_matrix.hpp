#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/bits.hpp"
#include "numerics/random/bernoulli.hpp"

namespace antiphon::detail {

/// Eight words that fill a cache line, and the widest vector.
struct alignas(64) WordLine {
  Word words[8];
};

/// Transposes eight squares of 64 × 64 bits in place. Row i of square q is word q of line i.
void transpose_squares(std::span<WordLine, 64> lines);

/// Writes the places of a row's ones in increasing order, and returns their number. It may overwrite the
/// `BitMatrix::list_slack` elements after them.
std::size_t list_ones(std::span<const Word> row, std::uint32_t* places);

/// A matrix of bits. Rows are stored in bands of eight with their words interleaved, so that one vector holds
/// the same word of eight rows, and no sum along a row ever crosses lanes.
class BitMatrix {
 public:
  static constexpr std::size_t band_rows = 8;

  /// All zeros, with at least one row and one column. The caller checks `bytes` against its limit first.
  BitMatrix(Count rows, Count columns);

  static double bytes(Count rows, Count columns);

  Count rows() const { return rows_; }
  Count columns() const { return columns_; }
  std::size_t row_words() const { return row_words_; }

  Word word(Count row, std::size_t w) const { return row_start(row)[w * band_rows]; }
  bool at(Count row, Count column) const { return (word(row, column >> 6) >> (column & 63) & 1) != 0; }
  void set(Count row, Count column) { word_to_set(row, column >> 6) |= Word{1} << (column & 63); }

  /// Word w of the row is `band_rows`·w words further on.
  const Word* row_start(std::size_t row) const {
    return reinterpret_cast<const Word*>(&lines_[row / band_rows * row_words_]) + row % band_rows;
  }

  BitRow row(Count row) const;
  void set_row(Count row, std::span<const Word> bits);

  /// `list_ones` for a row, with each column times 2^`shift`.
  std::size_t list_row(Count row, std::uint32_t* columns, int shift = 0) const;
  static constexpr std::size_t list_slack = 16;

  BitMatrix transposed() const;

  /// Draws every bit afresh.
  void randomize(const BernoulliBits& bits, Random& random);

  /// For each row, the number of its ones that `probe` shares. `counts` is resized.
  void overlaps(std::span<const Word> probe, std::vector<Count>& counts) const;

  /// For each row, the sum of `weights` at its ones, added in the same order on every processor.
  std::vector<double> weighted_sums(std::span<const double> weights) const;

 private:
  /// The rows of all the bands; those past the last row hold anything.
  std::size_t padded_rows() const { return (rows_ + band_rows - 1) / band_rows * band_rows; }

  Word& word_to_set(std::size_t row, std::size_t w) {
    return lines_[row / band_rows * row_words_ + w].words[row % band_rows];
  }

  Count rows_;
  Count columns_;
  std::size_t row_words_;
  std::vector<WordLine> lines_;
};

}  // namespace antiphon::detail
