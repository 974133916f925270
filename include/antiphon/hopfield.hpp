#pragma once

#include <cstdint>
#include <memory>

#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/patterns.hpp"

/// The Hopfield net of equation (8), for traces of ±1. Its load is M/N. The closed forms are extensions.
namespace antiphon {

namespace detail {
class Hopfield;
}

/// The largest N × M of a memory, with each rounded up to a multiple of 64, and of `hopfield_bit_error`.
inline constexpr double max_hopfield_bits = 1e9;
inline constexpr double max_hopfield_terms = 1e15;

/// Weights X′X with a zero diagonal, where the rows of X are the traces. A memory is an immutable value,
/// cheap to copy and safe to share among threads. It takes about NM/2 bytes, and at most 64 MB more
/// for the weights between nearby units; the others are never formed.
class ANTIPHON_API HopfieldMemory {
 public:
  /// Stores one or more traces, whose components are −1 or 1.
  explicit HopfieldMemory(Patterns traces);

  /// Recalls from cues whose components are −1, 1, or 0 for a missing one. In each pass units 0 to N − 1 in
  /// turn take the sign of their input, or keep their state if it is 0. The arithmetic is exact.
  Recalled<std::int8_t> recall(Patterns cues, Count passes = max_passes,
                               const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::Hopfield> net_;
};

/// The largest value of ½[erf(y)/y − (2/√π)e^{−y²}]², about 0.138, to a relative error of 1e-14. Above this
/// load the replica-symmetric theory of Amit, Gutfreund and Sompolinsky has no state near a trace.
ANTIPHON_API double hopfield_critical_load();

/// That theory's overlap with the trace as N → ∞: erf y, for the larger y at which the expression above
/// equals `load` ≥ 0, and 0 above the critical load. The error is 1e-12, or 1e-8 within 1e-9 of that load.
ANTIPHON_API double hopfield_overlap(double load);

/// The exact chance that one unit changes when the state is one of M random traces:
/// P(2·Binomial(n, ½) − n < −(N − 1)) with n = (N − 1)(M − 1), for N, M ≥ 1 and NM ≤ `max_hopfield_terms`.
/// The relative error is 1e-12, down to 1e-300.
ANTIPHON_API double hopfield_bit_error(Count N, Count M);

/// 1/(2 log N) for N ≥ 2: as N → ∞, the load below which a given trace is recalled with no wrong bit.
ANTIPHON_API double hopfield_exact_recall_load(Count N);

}  // namespace antiphon
