#pragma once

#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon {

/// The efficient capacity at large s (an extension of the paper): Cₛᴱ(λ/s) = C∞ᴱ(λ) + c₁/s + O(s⁻²).
struct Expansion {
  double limit = 0;        ///< C∞ᴱ(λ), in nats per β-node
  double coefficient = 0;  ///< c₁ = −(λ²/2) E[D(U+2) − 2D(U+1) + D(U)], where D(u) = D(p(·|u) ‖ P)

  /// C∞ᴱ + c₁/s. It is an approximation, and may be negative where s is too small for it.
  double at(Count s) const noexcept {
    return s == infinite ? limit : limit + coefficient / static_cast<double>(s);
  }
};

/// The expansion at a finite λ ≥ 0. The error of c₁ is at most 1e-10·(|c₁| + C∞ᴱ) while C∞ᴱ is above 1e-100.
/// The limit needs every input, so a matrix must saturate.
ANTIPHON_API Expansion expansion(const Channel& channel, double lambda);

/// The expansion at each λ; the two spans have the same length.
ANTIPHON_API void expansion(const Channel& channel, std::span<const double> lambda,
                            std::span<Expansion> expansions, const Execution& execution = {});

}  // namespace antiphon
