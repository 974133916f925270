#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/bits.hpp"

/// Vectors of integers stored as bit planes: plane p holds bit p of every one, so that one instruction works
/// on hundreds of them, and no vector takes more bits than its range needs.
namespace antiphon::detail {

inline constexpr std::size_t line_words = 8;
inline constexpr Count line_bits = 64 * line_words;

/// One cache line of bits.
using Line = std::array<Word, line_words>;

template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t line{line_words * sizeof(Word)};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, line); }
  bool operator==(const LineAllocator&) const = default;
};

/// Rows of bits that each fill whole cache lines, so that kernels need no remainder loops.
using Lines = std::vector<Word, LineAllocator<Word>>;

/// The words of such a row.
constexpr std::size_t stride_for(Count bits) {
  return (words_for(bits) + line_words - 1) / line_words * line_words;
}

/// The planes that hold every integer from −largest to largest.
constexpr std::size_t depth_for(Count largest) {
  return static_cast<std::size_t>(std::bit_width(static_cast<Word>(largest))) + 1;
}

/// A word of ones if binary digit p of the value is 1, and of zeros otherwise.
constexpr Word digit_mask(Count value, std::size_t p) { return -(static_cast<Word>(value) >> p & 1); }

/// Integers in two's complement, in `depth` consecutive rows of some Lines.
struct Sliced {
  Word* words;
  std::size_t depth;
  std::size_t stride;

  Word* plane(std::size_t p) const { return words + p * stride; }

  /// Which of the 64 integers in word w are not 0.
  Word nonzero(std::size_t w) const {
    Word any = 0;
    for (std::size_t p = 0; p < depth; ++p) any |= plane(p)[w];
    return any;
  }
};

/// Integers as signs and magnitudes, the form in which small ones have only a few planes.
struct SignedBits {
  const Word* positive;
  const Word* magnitude;
  std::size_t depth;
  std::size_t stride;
  int exponent = 0;  ///< all are multiplied by 2 to this power
};

/// Up to 512 rows of a matrix of ±1, a column after another. A bit is set for +1.
struct SignColumns {
  const Word* words;  ///< a whole line may be read from the start of any column
  std::size_t stride;
  Count count;
};

/// Adds integers whose magnitudes have one plane.
void add_signs(const Sliced& counts, const SignedBits& signs);

/// Adds `factor` = ±1 or ±2 times integers that have the same stride and at least one plane.
void add_counts(const Sliced& total, const Word* counts, std::size_t depth, int factor = 1);

/// Adds (the rows) × vector to sums whose stride is one line. The vector is 0 past the last column.
void add_product(const Sliced& sums, const SignColumns& rows, const SignedBits& vector);

/// Sets the integers whose bits are set in a row to `value`.
void assign(const Sliced& counts, const Word* which, Count value);

/// `now` less `seen`, which then becomes `now`. The result lives in `scratch`. All three have one shape, with
/// room for the difference.
SignedBits take_change(const Sliced& now, Word* seen, Word* scratch);

}  // namespace antiphon::detail
