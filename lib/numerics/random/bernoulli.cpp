#include "numerics/random/bernoulli.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "numerics/random/variates.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Word i of a block comes from generator i % 16, however many of them one vector holds.
constexpr std::size_t generators = 16;

using Tag = hn::CappedTag<Word, generators / 2>;
using Words = hn::Vec<Tag>;

/// A vector of xoshiro256++ generators, kept as four rows of `generators` words.
struct Generators {
  Words a, b, c, d;

  static HWY_INLINE Generators load(const Word* state) {
    return {hn::LoadU(Tag(), state), hn::LoadU(Tag(), state + generators),
            hn::LoadU(Tag(), state + 2 * generators), hn::LoadU(Tag(), state + 3 * generators)};
  }

  HWY_INLINE void store(Word* state) const {
    hn::StoreU(a, Tag(), state);
    hn::StoreU(b, Tag(), state + generators);
    hn::StoreU(c, Tag(), state + 2 * generators);
    hn::StoreU(d, Tag(), state + 3 * generators);
  }

  HWY_INLINE Words next() {
    const Words result = hn::RotateRight<41>(a + d) + a;
    const Words shifted = hn::ShiftLeft<17>(b);
    const Words mixed = d ^ b;
    b = hn::Xor3(b, c, a);
    c = hn::Xor3(shifted, c, a);
    a = a ^ mixed;
    d = hn::RotateRight<19>(mixed);
    return result;
  }
};

/// Bits that are 1 with probability numerator/2^digits. From the last digit to the first, OR with a fair bit
/// takes p to (1 + p)/2 and AND takes it to p/2. Two vectors in turn hide each other's latency.
void fill_dyadic(Word* state, std::uint32_t numerator, int digits, Word* words, std::size_t count) {
  const std::size_t lanes = hn::Lanes(Tag());
  for (std::size_t lane = 0; lane < generators; lane += 2 * lanes) {
    Generators left = Generators::load(state + lane);
    Generators right = Generators::load(state + lane + lanes);
    for (std::size_t i = lane; i < count; i += generators) {
      Words first = left.next();
      Words second = right.next();
      for (int digit = 1; digit < digits; ++digit) {
        if ((numerator >> digit & 1) != 0) {
          first = first | left.next();
          second = second | right.next();
        } else {
          first = first & left.next();
          second = second & right.next();
        }
      }
      hn::StoreU(first, Tag(), words + i);
      hn::StoreU(second, Tag(), words + i + lanes);
    }
    left.store(state + lane);
    right.store(state + lane + lanes);
  }
}

/// Sets bits at uniform places among `count` words.
void set_at_random(std::int64_t draws, Word* words, std::size_t count, Random& random) {
  draw_places(draws, count, random, [&](std::uint32_t place) { words[place / 64] |= Word{1} << place % 64; });
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(fill_dyadic);
HWY_EXPORT(set_at_random);

/// Drawing a place for each bit takes as long as this many digits, as measured. So a digit after the twelfth
/// could not pay. Seeded results depend on both numbers.
constexpr double digits_per_place = 350;
constexpr int most_digits = 12;

}  // namespace

BernoulliBits::BernoulliBits(Chance chance) : inverted_(chance.yes > chance.no) {
  const double p = std::min(chance.yes, chance.no);
  double least_cost = HUGE_VAL;
  for (int digits = 0; digits <= most_digits; ++digits) {
    const auto numerator = static_cast<std::uint32_t>(std::ldexp(p, digits));
    const double head = std::ldexp(numerator, -digits);
    const double rest = (p - head) / (1 - head);
    const double cost = digits + digits_per_place * rest;
    if (cost >= least_cost) continue;
    least_cost = cost;
    numerator_ = numerator;
    digits_ = digits;
    places_per_bit_ = -std::log1p(-rest);
  }
}

std::int64_t BernoulliBits::draw_place_count(std::size_t words, Random& random) const {
  return draw_poisson(places_per_bit_ * 64 * static_cast<double>(words), random);
}

void BernoulliBits::fill(std::span<Word> words, Random& random) const {
  constexpr std::size_t generators = HWY_NAMESPACE::generators;
  std::array<Word, 4 * generators> state;
  for (std::size_t i = 0; digits_ > 0 && i < state.size(); ++i) state[i] = random.word();
  alignas(64) std::array<Word, block_words> spare;
  for (std::size_t start = 0; start < words.size(); start += block_words) {
    const std::span<Word> part = words.subspan(start, std::min(block_words, words.size() - start));
    const std::size_t count = std::bit_ceil(part.size());
    Word* const block = count == part.size() && count >= generators ? part.data() : spare.data();
    const std::size_t drawn = digits_ > 0 ? part.size() : 0;
    if (drawn > 0) HWY_DYNAMIC_DISPATCH(fill_dyadic)(state.data(), numerator_, digits_, block, drawn);
    std::fill(block + drawn, block + count, 0);
    HWY_DYNAMIC_DISPATCH(set_at_random)(draw_place_count(count, random), block, count, random);
    if (block != part.data()) std::copy_n(block, part.size(), part.begin());
    if (inverted_) std::ranges::transform(part, part.begin(), std::bit_not());
  }
}

void BernoulliBits::list_block(std::size_t words, Random& random, std::vector<std::uint32_t>& places) const {
  const std::size_t count = std::bit_ceil(words);
  places.resize(draw_place_count(count, random));
  if (places.empty()) return;
  std::array<Word, block_words> seen{};
  std::size_t ones = 0;
  draw_places(std::ssize(places), count, random, [&](std::uint32_t place) {
    places[ones] = place;
    ones += place / 64 < words && !bit(seen, place) ? 1 : 0;
    set_bit(seen, place);
  });
  places.resize(ones);
}

}  // namespace antiphon::detail
#endif
