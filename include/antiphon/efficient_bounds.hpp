#pragma once

#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/setting.hpp"

namespace antiphon {

/// The largest s for which the efficient rule's error is bounded from above.
inline constexpr Count max_efficient_excited = 100'000;

/// The most values of the information densities i₁, …, iₛ that `efficient_bounds` may sum over. The bracket
/// of `error_probability` needs only a few of the densities, and allows each a tenth of this.
inline constexpr double max_density_atoms = 2e8;

/// The bounds on the one-step error of the efficient rule, each by name: an extension of the paper.
///
/// A rival set swaps r of the excited nodes. Zᵣ is the sum of N copies of the information density iᵣ of
/// `overlap.hpp`, and Mᵣ = C(M − s + r, r). Means over Zᵣ are moved by about 1e-4 of their value, or up to a
/// few per cent when Zᵣ has few values, always to the safe side. A callable density, and a normal output at
/// N < 32, is replaced by a slightly less informative channel for `threshold_union`, and by a slightly more
/// informative one for `meta_converse`.
struct EfficientBounds {
  /// Upper: Σᵣ C(s,r) E min(1, C(M−s,r) e^{−Zᵣ}), which is (26)–(27) mended and sharpened.
  double threshold_union = 1;
  /// Upper: Σᵣ C(s,r) e^{−N Eᵣ}, with the exponents below.
  double gallager = 1;
  /// Lower: maxᵣ 1 − (Nγᵣ + log 2)/log Mᵣ.
  double fano = 0;
  /// Lower: the greatest E min(1, e^{τ−Zᵣ}) − e^τ/Mᵣ over r and τ.
  double meta_converse = 0;
  /// maxᵣ Q((Nγᵣ − log Mᵣ)/√(N Vᵣ)). This is no bound, and can be many times too low.
  double normal_approximation = 0;
  /// The error exponents in nats per β-node, for r = 1, …, min(s, M − s):
  /// Eᵣ = max over 0 ≤ ρ ≤ 1 of −log E_V Σ_y [E_W p(y|V+W)^{1/(1+ρ)}]^{1+ρ} − ρ log C(M−s,r)/N.
  std::vector<double> exponents{};
};

/// The bounds for a setting's N, M, s and θ; its other fields play no part. Every bound lies in [0, 1].
ANTIPHON_API EfficientBounds efficient_bounds(const Channel& channel, const Setting& setting,
                                              const Execution& execution = {});

}  // namespace antiphon
