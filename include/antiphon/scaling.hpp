#pragma once

#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/optimum.hpp"

/// The neuronal rule when the number of excited nodes grows as s = M^α, with θ = λ/s and threshold d = Nθℓ:
/// section 5 of the paper. The formula is an extension, shown sufficient but not shown necessary.
///
/// Recall is reliable while K = (s/N) log M is below K* = λ max_ℓ min(I₀(ℓ), I₁(ℓ)/α), where
/// I₀(ℓ) = sup_{t≥0} [tℓ − (E₀e^{ty} − 1)] and I₁ is the same over t ≤ 0 under P₁. At α = 0 it is C∞ᴬ, and
/// α = 1 is the paper's M = LN. The limit needs every input, so a matrix must saturate.
namespace antiphon {

struct Scaling {
  double lambda = 0;
  double level = 0;            ///< ℓ, in the units of y; NaN where K* = 0, since no threshold then helps
  double nominal = 0;          ///< K*, in nats per β-node
  double rate = 0;             ///< K*(1 − α): the information stored, log C(M, s)/N, in nats per β-node
  Status status = Status::ok;  ///< how the search for λ ended, as for `optimum`; `ok` when λ was given
};

/// The rates for 0 ≤ α ≤ 1 and finite λ ≥ 0, with the accuracy of the neuronal capacity.
ANTIPHON_API Scaling scaling(const Channel& channel, double alpha, double lambda);

/// The rates at the λ that makes K* greatest. Where K* is 0 for every λ, λ is NaN.
ANTIPHON_API Scaling best_scaling(const Channel& channel, double alpha);

/// The rates at each pair of `alpha[i]` and `lambda[i]`; the three spans have the same length.
ANTIPHON_API void scaling(const Channel& channel, std::span<const double> alpha,
                          std::span<const double> lambda, std::span<Scaling> results,
                          const Execution& execution = {});

/// The rates at the best λ for each α; the two spans have the same length.
ANTIPHON_API void best_scaling(const Channel& channel, std::span<const double> alpha,
                               std::span<Scaling> results, const Execution& execution = {});

}  // namespace antiphon
