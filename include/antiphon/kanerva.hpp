#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/patterns.hpp"

/// Kanerva's sparse distributed memory, as section 3 of the paper describes it.
namespace antiphon {

namespace detail {
class Kanerva;
}

inline constexpr Count default_kanerva_locations = 10'000;
inline constexpr Count default_kanerva_passes = 10;

/// The most bytes that a memory may be expected to take.
inline constexpr double max_kanerva_bytes = 2e9;

/// The most work of storing: M × locations × ⌈N/512⌉, and that times the activation.
inline constexpr double max_kanerva_comparisons = 2e11;
inline constexpr double max_kanerva_writes = 1e10;

/// Where a Kanerva memory keeps its counters.
struct KanervaLayout {
  Count locations = default_kanerva_locations;  ///< at least 1, each with a uniformly random address
  std::optional<Count> radius{};                ///< from 0 to N; empty means `kanerva_radius`
  std::uint64_t seed = default_seed;            ///< of the addresses
};

/// Each trace is added into the N counters of every location whose address is within the radius of it, in
/// Hamming distance. The counters are exact. A memory is an immutable value, cheap to copy and safe to share
/// among threads.
class ANTIPHON_API KanervaMemory {
 public:
  /// Stores one or more traces, whose components are −1 or 1.
  explicit KanervaMemory(Patterns traces, const KanervaLayout& layout = {}, const Execution& execution = {});

  Count radius() const noexcept;

  /// N components of ±1 for each location, if they fit in `max_kanerva_bytes`.
  std::vector<std::int8_t> addresses() const;

  /// Recalls from cues of ±1. A pass sums the counters within the radius of the state and takes the sign of
  /// each sum; a zero sum keeps the state's bit.
  Recalled<std::int8_t> recall(Patterns cues, Count passes = default_kanerva_passes,
                               const Execution& execution = {}) const;

  /// For each trace, the fraction of the addresses that are within the radius of both it and one cue.
  /// Its mean is `kanerva_coincidence` at their distance.
  std::vector<double> coincidences(std::span<const std::int8_t> cue, const Execution& execution = {}) const;

  /// The paper's test of a cue against each trace: those whose fraction exceeds `threshold`, which is its
  /// d₂ and lies between 0 and 1.
  std::vector<Count> test(std::span<const std::int8_t> cue, double threshold,
                          const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::Kanerva> memory_;
};

/// The chance that a random address is within the radius of a given vector: P(Binomial(N, ½) ≤ radius), for
/// 1 ≤ N ≤ `max_trace_length` and 0 ≤ radius ≤ N. The relative error is 1e-12, down to 1e-300.
ANTIPHON_API double kanerva_activation(Count N, Count radius);

/// The least radius whose activation is at least (2·M·locations)^(−1/3), which gives a read at a trace about
/// its best ratio of signal to noise. An extension.
ANTIPHON_API Count kanerva_radius(Count N, Count M, Count locations);

/// The paper's coincidence function, the chance that a random address is within the radius R of both of two
/// vectors at distance 0 ≤ D ≤ N: I(D) = Σ_i Binomial(i; D, ½) P(Binomial(N − D, ½) ≤ R − max(i, D − i)).
/// The relative error is 1e-12, down to 1e-280.
ANTIPHON_API double kanerva_coincidence(Count N, Count radius, Count distance);

/// Chou's limit of log M / N, in nats, for cues whose bits are flipped with probability `flip`:
/// log 2 − H(flip), the capacity of the binary symmetric channel, to the accuracy of `capacity`.
ANTIPHON_API double kanerva_limiting_rate(double flip);

}  // namespace antiphon
