#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/bits.hpp"

/// Vectors of integers stored as bit planes: plane p holds bit p of every one, so that one instruction works
/// on hundreds of them, and no vector takes more bits than its range needs.
namespace antiphon::detail {

inline constexpr std::size_t line_words = 8;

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

/// Integers in two's complement, in `depth` consecutive rows of some Lines.
struct Sliced {
  Word* words;
  std::size_t depth;
  std::size_t stride;

  Word* plane(std::size_t p) const { return words + p * stride; }
};

/// Integers as signs and magnitudes, the form in which small ones have only a few planes.
struct SignedBits {
  const Word* positive;
  const Word* magnitude;
  std::size_t depth;
  std::size_t stride;
  int exponent = 0;  ///< all are multiplied by 2 to this power
};

/// Adds integers whose magnitudes have one plane.
void add_signs(const Sliced& counts, const SignedBits& signs);

/// Adds integers that have the same stride and from 1 to `total.depth` planes.
void add_counts(const Sliced& total, const Word* counts, std::size_t depth);

/// `now` less `seen`, which then becomes `now`. The result lives in `scratch`. All three have one shape, with
/// room for the difference.
SignedBits take_change(const Sliced& now, Word* seen, Word* scratch);

}  // namespace antiphon::detail
