#pragma once

#include <complex>
#include <vector>

#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// What a spectrum is for: the mean of g(S − centre) for functions with |g(x)| ≤ e^{−decay·(|x| − margin)}.
struct SpectrumRequest {
  double centre;
  double decay;
  double margin = 0;
  double nats;           ///< errors of about e^−nats do not matter
  double bandwidth;      ///< no higher frequency is wanted
  double work;           ///< the most atoms to visit, over all frequencies
  bool lattice = false;  ///< whether the sum takes whole values only
};

struct Harmonic {
  double omega;
  std::complex<double> coefficient;
};

/// The Fourier series of a tilted sum S, wrapped round a period so long that wrapping is harmless:
/// E g(S − centre) = Re Σ coefficient·ĝ(ω), with ĝ(ω) = ∫ g(x) e^{−iωx} dx.
///
/// The n-th power of a characteristic function is negligible at almost every frequency, so a few dozen
/// harmonics hold the law however large n is. Nothing is rounded to a grid.
struct Spectrum {
  std::vector<Harmonic> harmonics;
  /// No harmonic below this frequency is missing. It is infinite if none at all is.
  double bandwidth;
  /// A bound on the error in E g from wrapping and from what was negligible.
  double neglected;
  /// A harmonic's rounding error is at most (1 + ω·phase_scale)·1e-15 of its size.
  double phase_scale;
};

Spectrum spectrum(const IidSum& sum, const TiltedSum& tilt, const SpectrumRequest& request);

}  // namespace antiphon::detail
