#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The Hopfield net of `HopfieldMemory`, on packed bits.
class Hopfield {
 public:
  explicit Hopfield(BitMatrix traces);

  /// Refuses sizes outside the domain or past the limits.
  static void require_size(Count N, Count M);

  /// Roughly how long one recall takes, and the most memory that a net takes.
  static double recall_seconds(Count N, Count M);
  static double bytes(Count N, Count M);

  const SignRows& traces() const { return traces_; }

  void settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
              std::span<Ending> endings) const;

 private:
  class Relaxation;

  /// What a unit's move by 1 adds to the overlaps, as a row of signs, and then to the inputs of its block, as
  /// planes. It is written to `scratch` unless the net keeps it.
  const Word* effect_of(Count unit, Lines& scratch) const;
  void find_effect(Count unit, Word* effect) const;

  SignRows traces_;
  SignMatrix units_;     ///< X′
  BitMatrix unit_rows_;  ///< X′ again, by row
  Spins every_trace_;
  std::size_t weight_depth_;
  std::size_t effect_words_;

  /// The effects are kept from their first use on, if there is room for all of them.
  enum class Progress : std::uint8_t { unknown, being_found, kept };
  mutable std::vector<std::atomic<Progress>> progress_;
  mutable Lines kept_;
};

}  // namespace antiphon::detail
