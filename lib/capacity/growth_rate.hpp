#pragma once

#include "channel/state.hpp"

namespace antiphon::detail {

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
