#pragma once

#include "antiphon/rule.hpp"
#include "capacity/link_outputs.hpp"
#include "numerics/binomial.hpp"

/// The paper's formulas, each in a form that keeps its digits everywhere. The vector shortcuts in fast/ must
/// agree with these, and leave to them every point that they cannot do.
///
/// (17) and (18) are for one excited node. With P₀ and P₁ in place of p(·|0) and p(·|1), s times (17) is the
/// capacity of the separate rule, and s times (18) that of the neuronal rule. Both are given here divided by
/// θ, so that the factor is λ = sθ, and θ = 0 is the Poisson limit.
namespace antiphon::detail {

/// (28): Cₛᴱ = H[E p(·|U)] − E H[p(·|U)], where U takes these inputs with these weights.
double equation_28(const Table& table, Range inputs, std::span<const double> weights);

/// (17) over θ, where (17) is C₁ᴱ = H[φP₀ + θP₁] − φH[P₀] − θH[P₁].
double equation_17(const LinkOutputs& laws, double theta);

struct Supremum {
  double value = 0;
  double t = 0;  ///< log z: 0 if the value is, and infinite if the supremum is only approached
};

/// (18) over θ, where (18) is C₁ᴬ = sup_{t≥0} Σ_y [θ t y P₁(y) − P(y) log(φ + θe^{ty})] and t = log z.
///
/// A threshold that lies only a `share` of the way from E₀y to E₁y puts that mixture of P₀ and P₁ in the
/// place of P₁. The search starts from `guess`, if that is above 0.
Supremum equation_18(const LinkOutputs& laws, double theta, Chance share = 1, double guess = 0);

/// The capacity by these forms, with its t under the neuronal rule. A capacity below `scale` needs only the
/// absolute accuracy that one of that size would have.
Supremum careful_capacity(const ChannelState& channel, InputLaw law, Rule rule, double scale = 0);

/// K* of `scaling.hpp`, with its threshold level ℓ and the t that gives I₀(ℓ).
struct GrowthRate {
  double nominal = 0;
  double level = no_value;
  double t = 0;
};

/// For valid α and λ. At α = 0 this is the neuronal capacity in the Poisson limit. A rate below `scale` needs
/// only the absolute accuracy that one of that size would have.
GrowthRate growth_rate(const ChannelState& channel, double alpha, double lambda, double scale = 0);

}  // namespace antiphon::detail
