#pragma once

#include "capacity/kernel.hpp"

namespace antiphon::detail {

/// The neuronal capacity in the Poisson limit, λ sup_t [t E₁y − (E₀e^{ty} − 1)], summed in logarithms. At
/// tiny λ the tilt brings in probabilities such as λ²⁰, which no table of doubles can hold.
PointValue neuronal_limit_by_cumulants(const ChannelState& channel, double lambda);

}  // namespace antiphon::detail
