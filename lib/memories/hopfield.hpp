#pragma once

#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The Hopfield net of `HopfieldMemory`.
class Hopfield : public SignMemory {
 public:
  explicit Hopfield(BitMatrix traces);

  /// Refuses sizes outside the domain or past the limits.
  static void require_size(Count N, Count M);

  /// Roughly how long one recall takes, and the most memory that a net and its recall take.
  static double recall_seconds(Count N, Count M);
  static double bytes(Count N, Count M);

  void settle(std::int8_t* states, std::span<Ending> endings, Count passes,
              const Cancellation& cancellation) const override;

 private:
  class Relaxation;

  BitMatrix unit_bits_;  ///< for each unit, the traces in which it is 1
  SignMatrix traces_;    ///< X
  SignMatrix units_;     ///< X′
  SignSums weights_;     ///< within each tile, for as many units as there is room
};

}  // namespace antiphon::detail
