#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/patterns.hpp"
#include "antiphon/rule.hpp"

namespace antiphon {

namespace detail {
class BitMatrix;
}

/// The most bytes that a two-phase memory may take: about M(N/8 + 32).
inline constexpr double max_two_phase_bytes = 1e9;

/// How a two-phase memory chooses the traces ξ that it evokes.
struct TwoPhaseTest {
  Rule rule = Rule::winner;  ///< any but `separate`
  /// The d of equation (2), for the neuronal rule and no other. It is finite.
  std::optional<double> threshold{};
  /// The law of the cue, for the efficient rule and no other. Its outputs have distinct values.
  std::optional<Channel> channel{};
  /// Later passes add no noise, so the efficient rule keeps its first choice.
  Count passes = 1;
  std::uint64_t seed = default_seed;  ///< for breaking ties
};

/// The memory of equations (3)–(7): ξ ← f(AY), then Y ← A′ξ, where the rows of A are the traces. Its first
/// pass is the antiphon with s = 1. A memory is an immutable value, cheap to copy and safe among threads.
class ANTIPHON_API TwoPhaseMemory {
 public:
  /// Stores one or more traces, whose components are 0 or 1.
  explicit TwoPhaseMemory(Patterns traces);

  /// Recalls from cues whose components are at most `max_output_value` in size, or NaN for a missing
  /// observation. Each output is the sum of the traces evoked. It has settled once no pass can change it.
  Recalled<std::int32_t> recall(Rows<double> cues, const TwoPhaseTest& test = {},
                                const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::BitMatrix> traces_;
};

}  // namespace antiphon
