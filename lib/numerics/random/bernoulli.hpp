#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "numerics/binomial.hpp"
#include "numerics/bits.hpp"
#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// Independent bits that are 1 with a given probability, to its full precision, and the same on every
/// processor.
///
/// The first few binary digits of the probability cost one fair word each for 64 bits. What remains is small,
/// and is added by throwing a Poisson number of darts at the bits, which hits each of them independently.
class BernoulliBits {
 public:
  explicit BernoulliBits(Chance chance);

  /// Fills every bit of the words.
  void fill(std::span<Word> words, Random& random) const;

  /// Fills a row of `bits` bits, in `words_for(bits)` words.
  void fill_row(std::span<Word> row, std::int64_t bits, Random& random) const {
    fill(row, random);
    row.back() &= last_word_mask(bits);
  }

  /// Whether the probability is so small that the darts do all the work.
  bool is_sparse() const { return digits_ == 0 && !inverted_; }

  /// Receives the ones of a block: its first word, and their places in bits from there, in any order.
  using Ones = std::function<void(std::size_t first_word, std::span<const std::uint32_t> places)>;

  /// For sparse bits, lists the ones that `fill` would set in so many words, without storing the words.
  void list_ones(std::size_t words, Random& random, const Ones& receive) const;

 private:
  bool inverted_;
  std::uint32_t numerator_ = 0;  ///< the leading digits, as an odd number over 2^digits_
  int digits_ = 0;
  double darts_per_bit_ = 0;
};

}  // namespace antiphon::detail
