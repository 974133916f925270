#pragma once

#include "channel/state.hpp"

namespace antiphon::detail {

/// K* of `scaling.hpp`, with its threshold level ℓ.
struct GrowthRate {
  double nominal;
  double level;
};

/// For valid α and λ. A rate below `scale` needs only the absolute accuracy that one of that size would have.
GrowthRate growth_rate(const ChannelState& channel, double alpha, double lambda, double scale = 0);

}  // namespace antiphon::detail
