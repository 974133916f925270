#include "numerics/random/random.hpp"

namespace antiphon::detail {

std::array<std::uint64_t, 4> philox(std::array<std::uint64_t, 4> counter, std::array<std::uint64_t, 2> key) {
  // The published constants. The keys step by the fractions of the golden ratio and of √3.
  constexpr std::array<std::uint64_t, 2> multipliers{0xD2E7470EE14C6C93, 0xCA5A826395121157};
  constexpr std::array<std::uint64_t, 2> key_steps{0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const WideProduct first = multiply_wide(multipliers[0], counter[0]);
    const WideProduct second = multiply_wide(multipliers[1], counter[2]);
    counter = {second.high ^ counter[1] ^ key[0], second.low, first.high ^ counter[3] ^ key[1], first.low};
    key = {key[0] + key_steps[0], key[1] + key_steps[1]};
  }
  return counter;
}

Random::Random(std::uint64_t seed, std::uint64_t purpose, std::int64_t index, std::int64_t part)
    : state_(philox({static_cast<std::uint64_t>(index), static_cast<std::uint64_t>(part), purpose, 0},
                    {seed, 0})) {}

}  // namespace antiphon::detail
