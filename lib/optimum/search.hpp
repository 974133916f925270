#pragma once

#include <functional>
#include <span>

#include "channel/state.hpp"
#include "optimum/top.hpp"

namespace antiphon::detail {

/// A curve over the load (θ, or λ in the limit) that nowhere exceeds the efficient capacity.
struct LoadCurve {
  /// Sets `values` at `loads`. A value below `scale` needs only the absolute accuracy of one of that size.
  std::function<void(std::span<const double> loads, std::span<double> values, double scale)> evaluate;
  /// Whether it is limited by x_j = Σ a·y. On an additive family such a curve falls as 1/λ past its peak.
  bool sums_outputs = false;
  /// Its cost for each cell of the channel's table, where the efficient capacity's is 1.
  double cost = 1;
};

/// The global maximum of the curve. Throws LimitExceeded if finding it would take more than a few seconds.
Top search_loads(const ChannelState& channel, Count s, const LoadCurve& curve);

}  // namespace antiphon::detail
