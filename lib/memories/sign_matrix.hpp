#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include "network/bit_matrix.hpp"

/// Exact products of a matrix of ±1 with vectors of integers. Four signs of a row choose one of 16 partial
/// sums, and one shuffle of bytes makes that choice for a whole vector of rows.
namespace antiphon::detail {

/// Aligns a vector, and leaves elements unset unless it is given a value for them.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t line{64};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, line); }
  void construct(T* /*element*/) {}
  bool operator==(const CacheLineAllocator&) const = default;
};

/// Sums are taken modulo 2³², so only the final ones have to fit.
using SignSum = std::int32_t;
using SignSums = std::vector<SignSum, CacheLineAllocator<SignSum>>;

/// Rows are taken a tile at a time. A vector of n sums has room for `padded(n)`, and the last mean nothing.
inline constexpr std::size_t tile_rows = 128;

constexpr std::size_t padded(Count n) {
  return (static_cast<std::size_t>(n) + tile_rows - 1) / tile_rows * tile_rows;
}

/// All or part of a SignMatrix.
struct SignBlock {
  const std::uint32_t* words;
  std::size_t tile_words;
  std::size_t rows;
  std::size_t columns;

  /// Up to `tile_rows` rows or columns, from a multiple of that number on.
  SignBlock rows_from(std::size_t first) const {
    return {words + first / tile_rows * tile_words, tile_words, std::min(tile_rows, rows - first), columns};
  }
  SignBlock columns_from(std::size_t first) const {
    return {words + first * tile_rows / 32, tile_words, rows, std::min(tile_rows, columns - first)};
  }

  /// A bit for each of the 64 rows from `first` on that exists.
  Word present(std::size_t first) const {
    return rows - first < 64 ? ~(~Word{0} << (rows - first)) : ~Word{0};
  }

  /// Adds the product with `vector` − `previous`, and then makes `previous` equal to `vector`. It is quickest
  /// where the differences are small or 0. They are below 2²⁸ in size.
  void add_change(const SignSum* vector, SignSum* previous, SignSum* sums) const;

  /// Writes the products of one tile with `count` rows of ±1. There is room for an even number of them.
  void multiply_signs(const BitMatrix& signs, std::size_t first, std::size_t count, SignSum* products) const;
};

class SignMatrix {
 public:
  /// The matrix that is +1 where these bits are set.
  explicit SignMatrix(const BitMatrix& bits);

  /// The same for the fair bits that `BitMatrix::randomize` would draw, in no more room than the result.
  SignMatrix(Count rows, Count columns, Random random);

  static double bytes(Count rows, Count columns);

  SignBlock all() const { return {words_.data(), tile_words_, rows_, columns_}; }

 private:
  SignMatrix(Count rows, Count columns);

  /// Writes the tile whose first row is `top`, given word w of each of its rows i as `word(i, w)`.
  template <class WordAt>
  void fill_tile(std::size_t top, WordAt word);

  std::size_t rows_;
  std::size_t columns_;
  std::size_t tile_words_;
  std::vector<std::uint32_t, CacheLineAllocator<std::uint32_t>> words_;
};

/// result = sums + factor × terms, for a tile.
void add_multiple(const SignSum* sums, SignSum factor, const SignSum* terms, SignSum* result);

/// Writes a bit for each sum, which is set if it is at least `least`.
void at_least(const SignSum* sums, SignSum least, std::span<Word> found);

/// Those of 64 sums that have a sign, and one that differs from the state.
Word unstable(const SignSum* sums, const SignSum* state);

}  // namespace antiphon::detail
