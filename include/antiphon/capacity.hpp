#pragma once

#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"

/// Capacities, in nats per β-node. Numbers in brackets are equations of Whittle's paper.
///
/// U is the input of a β-node, and V the input without one given excited node. P₀ = E p(·|V) and
/// P₁ = E p(·|V+1) are the output laws with that node's link absent and present, P = E p(·|U), φ = 1 − θ.
///
/// **Accuracy.** Every value above 1e-100 has a relative error of at most 1e-12 (efficient rule, discrete
/// outputs) or 1e-10 (all else). Where P₁ − P₀ = E Δ is itself a cancelling sum of the steps Δ between rows,
/// as for parity, the neuronal and separate rules may lose a further factor E|Δ|/|EΔ|. A capacity is never
/// negative or NaN, and is exactly 0 where there is no information.
namespace antiphon {

/// The capacity under a rule.
///
/// - efficient: Cₛᴱ = H[P] − E H[p(·|U)], which is (28). It is (17) at s = 1, and C∞ᴱ for Poisson U.
/// - neuronal and winner: Cₛᴬ = s sup_{t≥0} Σ_y [θ t y P₁(y) − P(y) log(φ + θe^{ty})].
///   It is (18) at s = 1, and (19) for outputs 0 and 1.
///   In the limit it is λ sup_{t≥0} Σ_y [t y P₁(y) − P(y)(e^{ty} − 1)].
/// - separate: Cₛˢ = s [θ D(P₁‖P) + φ D(P₀‖P)], and λ D(P₁‖P₀) in the limit.
///
/// Throws LimitExceeded when the inputs that matter, or their table of outputs, pass `limits.hpp`.
ANTIPHON_API double capacity(const Channel& channel, InputLaw law, Rule rule = Rule::efficient);

/// The capacity at each of many points: `nats[i]` is that of `InputLaw(s[i], load[i])`, where a load is θ for
/// finite s and λ for s = `infinite`. `s` or `load` may hold one element, which then serves every point.
ANTIPHON_API void capacity(const Channel& channel, std::span<const Count> s, std::span<const double> load,
                           std::span<double> nats, Rule rule = Rule::efficient,
                           const Execution& execution = {});

/// The same for one s.
inline void capacity(const Channel& channel, Count s, std::span<const double> load, std::span<double> nats,
                     Rule rule = Rule::efficient, const Execution& execution = {}) {
  capacity(channel, std::span<const Count>(&s, 1), load, nats, rule, execution);
}

/// The supremum in (18).
struct NeuronalSupremum {
  double capacity;  ///< Cₛᴬ in nats
  double z;         ///< e^t: 1 when the capacity is 0, and infinite when the supremum is only approached
};

/// Cₛᴬ with a z ≥ 1 at which the sum in (18) reaches it, to the accuracy above.
ANTIPHON_API NeuronalSupremum neuronal_supremum(const Channel& channel, InputLaw law);

}  // namespace antiphon
