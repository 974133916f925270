#pragma once

#include "antiphon/channel.hpp"
#include "antiphon/input_law.hpp"
#include "channel/mixture.hpp"
#include "channel/model.hpp"
#include "channel/state.hpp"
#include "numerics/require.hpp"
#include "numerics/weights.hpp"

/// What the overlap rates and the law of the information density have in common.
namespace antiphon::detail {

inline void require_overlap(const Channel& channel, Binomial law, Count r) {
  require(law.s != infinite, "s = inf has no overlap rates; they need a finite s");
  const InputLaw checked(law);
  require(r >= 1 && r <= checked.s(), "r = {} must lie between 1 and s = {}", r, law.s);
  state_of(channel).require_rows_up_to(law.s);
}

/// The law of the input from `nodes` excited nodes. Inputs past the channel's last row count as that row.
inline Weights input_from(const ChannelState& channel, Count nodes, double theta, Depth depth) {
  return weights({static_cast<double>(nodes), theta}, {0, channel.shape().rows.last}, cut(depth));
}

/// Whether y is u plus independent noise, so that a known part of the input changes nothing and the overlap
/// at r is that of r excited nodes.
inline bool only_shifts(const ChannelState& channel) {
  const Shape& shape = channel.shape();
  return shape.rows.last == unbounded && shape.kind != RowKind::poisson && shape.is_additive();
}

/// A band of inputs within `window`, where the inputs beyond either end of the window count as that end.
inline Range widened(Range band, Range window) {
  return {band.first <= window.first ? 0 : band.first, band.last >= window.last ? unbounded : band.last};
}

}  // namespace antiphon::detail
