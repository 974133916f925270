#pragma once

#include <functional>
#include <span>

#include "antiphon/rule.hpp"
#include "channel/state.hpp"
#include "optimum/top.hpp"

namespace antiphon::detail {

/// A curve over the load (θ, or λ in the limit) that nowhere exceeds the efficient capacity.
struct LoadCurve {
  /// Sets `values` at `loads`. A value below `scale` needs only the absolute accuracy of one of that size.
  std::function<void(std::span<const double> loads, std::span<double> values, double scale)> evaluate;
  /// The rule whose capacity it is, or which it stays below.
  Rule rule;
};

/// The global maximum of the curve. Throws LimitExceeded if finding it would take more than a few seconds.
Top search_loads(const ChannelState& channel, Count s, const LoadCurve& curve);

}  // namespace antiphon::detail
