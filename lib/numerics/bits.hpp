#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Rows of bits: bit k is bit k % 64 of word k / 64, and the bits past the end of a row are 0.
namespace antiphon::detail {

using Word = std::uint64_t;
using BitRow = std::vector<Word>;

constexpr std::size_t words_for(std::int64_t bits) { return static_cast<std::size_t>((bits + 63) / 64); }

/// The part of its last word that a row of this many bits uses.
constexpr Word last_word_mask(std::int64_t bits) { return ~Word{0} >> (-bits & 63); }

inline bool bit(std::span<const Word> row, std::int64_t k) {
  return (row[static_cast<std::size_t>(k) / 64] >> (k & 63) & 1) != 0;
}

inline void set_bit(std::span<Word> row, std::int64_t k) {
  row[static_cast<std::size_t>(k) / 64] |= Word{1} << (k & 63);
}

/// Calls visit(k) for each 1 of a row, in increasing order.
template <class Visit>
void for_each_one(std::span<const Word> row, Visit visit) {
  for (std::size_t w = 0; w < row.size(); ++w) {
    for (Word rest = row[w]; rest != 0; rest &= rest - 1) {
      visit(w * 64 + static_cast<std::size_t>(std::countr_zero(rest)));
    }
  }
}

}  // namespace antiphon::detail
