#pragma once

#include <span>

#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The Hopfield net of `HopfieldMemory`, on packed bits.
class Hopfield {
 public:
  explicit Hopfield(SignMatrix traces) : traces_(std::move(traces)), units_(traces_.transposed()) {}

  /// Refuses sizes outside the domain or past the limits.
  static void require_size(Count N, Count M);

  /// Roughly how long one recall takes.
  static double recall_seconds(Count N, Count M);

  const SignMatrix& traces() const { return traces_; }

  void settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
              std::span<Ending> endings) const;

 private:
  SignMatrix traces_;
  SignMatrix units_;
};

}  // namespace antiphon::detail
