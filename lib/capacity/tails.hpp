#pragma once

#include "channel/depth.hpp"

namespace antiphon::detail {

/// Whether a mean of divergences is right to 1e-11 though probabilities below cut(depth) were left out.
/// `exposure` says how many times over each of them could have counted.
constexpr bool outweighs_tails(double nats, Depth depth, double exposure = 1) {
  return depth == Depth::deepest || nats >= 1e13 * exposure * cut(depth);
}

}  // namespace antiphon::detail
