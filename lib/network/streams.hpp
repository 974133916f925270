#pragma once

#include <cstdint>

#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// The uses of a seed. Stored results depend on these numbers, so new ones go at the end.
enum class Stream : std::uint64_t {
  network,
  literal_trial,
  trial_in_law,
  user_step,
  stored_traces,
  cue,
  pilot,
  decoding
};

inline Random stream(std::uint64_t seed, Stream purpose, std::int64_t index, std::int64_t part = 0) {
  return {seed, static_cast<std::uint64_t>(purpose), index, part};
}

}  // namespace antiphon::detail
