#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/binomial.hpp"
#include "numerics/bits.hpp"
#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// Calls hit(place) for uniform places among the bits of `count` words, a power of two up to 1024.
template <class Hit>
[[gnu::always_inline]] inline void draw_places(std::int64_t draws, std::size_t count, Random& stream,
                                               Hit hit) {
  Random random = stream;  // a copy stays in registers, since no store can alias it
  const auto within = static_cast<std::uint32_t>(64 * count - 1);
  for (; draws >= 4; draws -= 4) {
    const Word places = random.word();
    for (int shift = 0; shift < 64; shift += 16) hit(static_cast<std::uint32_t>(places >> shift) & within);
  }
  for (; draws > 0; --draws) hit(static_cast<std::uint32_t>(random.word()) & within);
  stream = random;
}

/// Independent bits that are 1 with a given chance, to its full precision, and the same on every processor.
///
/// The first few binary digits of the probability cost one fair word each for 64 bits. What remains is small,
/// and is added by setting the bits at a Poisson number of uniform places, which sets each independently.
class BernoulliBits {
 public:
  /// Words are drawn in blocks, which stay in the first-level cache and whose bits have addresses of 16 bits.
  static constexpr std::size_t block_words = 1024;

  explicit BernoulliBits(Chance chance);

  /// Fills every bit of the words.
  void fill(std::span<Word> words, Random& random) const;

  /// Fills a row of `bits` bits, in `words_for(bits)` words.
  void fill_row(std::span<Word> row, std::int64_t bits, Random& random) const {
    fill(row, random);
    row.back() &= last_word_mask(bits);
  }

  /// Whether the probability is so small that those places do all the work.
  bool is_sparse() const { return digits_ == 0 && !inverted_; }

  /// For sparse bits, the places of the ones that `fill` would set in a block of so many words, in any order.
  void list_block(std::size_t words, Random& random, std::vector<std::uint32_t>& places) const;

 private:
  std::int64_t draw_place_count(std::size_t words, Random& random) const;

  bool inverted_;
  std::uint32_t numerator_ = 0;  ///< the leading digits, as an odd number over 2^digits_
  int digits_ = 0;
  double places_per_bit_ = 0;
};

}  // namespace antiphon::detail
