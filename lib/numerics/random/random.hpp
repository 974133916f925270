#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace antiphon::detail {

/// The two halves of a 128-bit product.
struct WideProduct {
  std::uint64_t high;
  std::uint64_t low;
};

inline WideProduct multiply_wide(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)};
}

/// Philox4x64-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011).
std::array<std::uint64_t, 4> philox(std::array<std::uint64_t, 4> counter, std::array<std::uint64_t, 2> key);

/// One of 2¹⁹² streams of random bits for each seed. Philox4x64-10 turns the stream's address into the state
/// of xoshiro256++, so any trial can be run alone, in any order and on any thread.
class Random {
 public:
  /// `purpose` separates the uses of one seed; `index` and `part` number the streams of one purpose.
  Random(std::uint64_t seed, std::uint64_t purpose, std::int64_t index, std::int64_t part = 0);

  /// 64 fair bits.
  std::uint64_t word() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on a grid of 2⁵² points strictly between 0 and 1.
  double uniform() { return (static_cast<double>(static_cast<std::int64_t>(word() >> 12)) + 0.5) * 0x1p-52; }

  /// Exactly uniform on 0, …, n − 1, for n ≥ 1.
  std::int64_t below(std::int64_t n) {
    // Lemire's method. Each round is rejected with a probability below 1/2, and usually far below.
    const auto range = static_cast<std::uint64_t>(n);
    WideProduct product = multiply_wide(word(), range);
    while (product.low < range && product.low < -range % range) product = multiply_wide(word(), range);
    return static_cast<std::int64_t>(product.high);
  }

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace antiphon::detail
