#include "numerics/random/random.hpp"

#include <Random123/philox.h>

#include <algorithm>

namespace antiphon::detail {

Random::Random(std::uint64_t seed, std::uint64_t purpose, std::int64_t index, std::int64_t part) {
  const r123::Philox4x64::ctr_type address{
      {static_cast<std::uint64_t>(index), static_cast<std::uint64_t>(part), purpose, 0}};
  const r123::Philox4x64::key_type key{{seed, 0}};
  const auto block = r123::Philox4x64()(address, key);
  std::copy(block.begin(), block.end(), state_.begin());
}

std::int64_t Random::below(std::int64_t n) {
  // Lemire's method. Each round is rejected with a probability below 1/2, and usually far below.
  const auto range = static_cast<std::uint64_t>(n);
  WideProduct product = multiply_wide(word(), range);
  while (product.low < range && product.low < -range % range) product = multiply_wide(word(), range);
  return static_cast<std::int64_t>(product.high);
}

}  // namespace antiphon::detail
