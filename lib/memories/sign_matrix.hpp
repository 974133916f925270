#pragma once

#include <array>
#include <cstddef>

#include "memories/sliced.hpp"
#include "network/bit_matrix.hpp"

namespace antiphon::detail {

/// One number for each row of a tile.
struct alignas(64) TileSums : std::array<Count, 64> {};

/// The rows of a tile whose sums are above and below 0.
struct TileSigns {
  Word positive;
  Word negative;
};

/// Transposes 64 × 64 bits.
void transpose_square(std::array<Word, 64>& rows);

/// A matrix of ±1, held as bits that are set for +1 and multiplied a tile of 64 rows at a time.
class SignMatrix {
 public:
  /// All −1.
  SignMatrix(Count rows, Count columns) : rows_(rows), bits_(whole_tiles(rows), columns) {}

  /// Independent fair signs.
  SignMatrix(Count rows, Count columns, Random random);

  static Count whole_tiles(Count rows) { return (rows + 63) / 64 * 64; }

  Count rows() const { return rows_; }
  Count columns() const { return bits_.columns(); }
  std::size_t tiles() const { return words_for(rows_); }

  /// Which of the 64 rows of a tile exist; the others hold anything.
  Word rows_of(std::size_t tile) const { return tile + 1 < tiles() ? ~Word{0} : last_word_mask(rows_); }

  const BitMatrix& bits() const { return bits_; }
  BitMatrix& bits() { return bits_; }

  SignMatrix transposed() const;

  /// after = before + (the tile's rows) × vector, for a vector that is 0 past the last column. `before` and
  /// `after` may be one object.
  TileSigns add_product(std::size_t tile, const SignedBits& vector, const TileSums& before,
                        TileSums& after) const;

 private:
  Count rows_;
  BitMatrix bits_;
};

}  // namespace antiphon::detail
