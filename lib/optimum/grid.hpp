#pragma once

#include <cmath>
#include <vector>

#include "antiphon/input_law.hpp"
#include "channel/state.hpp"

namespace antiphon::detail {

/// Most capacities are higher than this at their best, in nats, so a scan first looks for such peaks.
inline constexpr double usual_height = 0.04;

/// Where to sample a capacity curve so that no peak is missed.
///
/// In ξ = 2√s·arcsin √θ, or 2√λ in the limit, the input law moves one standard deviation for each unit, and
/// no peak is much narrower than that. The grid is even in ξ, geometric towards θ = 0 and 1, and coarser
/// where a smooth family is far from its landmarks.
class Grid {
 public:
  /// A `one_sided` curve is 0 wherever the mean output falls, so it can have low and much narrower peaks.
  Grid(const ChannelState& channel, Count s, bool one_sided = false);

  /// Increasing loads, from 0, that cover every place where the capacity might reach `height`. They stop
  /// early, and `complete` is false, at the load `horizon` or once evaluating them would pass `budget`,
  /// counted in cells.
  struct Loads {
    std::vector<double> values;
    bool complete;
  };
  Loads loads(double height, double budget, double horizon = HUGE_VAL) const;

  /// Whether the rows change at ever larger inputs, so that no grid is complete.
  bool endless() const { return endless_; }

 private:
  bool is_limit() const { return s_ == infinite; }
  double position(double mean) const;
  double load_at(double position) const;
  double finest_step(double height, double length) const;
  double step_at(double position, double finest) const;
  double cost_at(double load) const;

  const ChannelState& channel_;
  Count s_;
  double end_;  ///< ξ at θ = 1
  double changing_from_;
  double changing_to_;
  bool endless_;
  bool smooth_;
  bool narrow_peaks_;
  double first_landmark_ = 0;
};

}  // namespace antiphon::detail
