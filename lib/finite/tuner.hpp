#pragma once

#include <optional>

#include "antiphon/design.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// θ is searched as whole steps of its logit, which treats both ends of its range alike.
Count position_of(double theta);
double theta_at(Count position);

/// A network of N β-nodes with a θ, a threshold and the logarithm of its one-step upper bound.
struct Plan {
  Count N;
  Count position;
  std::optional<double> threshold;
  double log_upper;
};

/// The upper bound on a target's one-step error, and its minimum over θ and the threshold at a given N.
class Tuner {
 public:
  Tuner(const Channel& channel, const Target& target, const Execution& execution)
      : channel_(channel), target_(target), execution_(execution) {}

  /// The plan with the best threshold for this θ.
  Plan at(Count beta_nodes, Count position, Effort effort);

  /// The best plan in the valley around this θ, with its precise bound. The search first moves the logit by
  /// `stride`.
  Plan tune(Count beta_nodes, Count position, double stride);

  Setting setting(Count beta_nodes, double theta) const;

 private:
  /// The plan, and the spacing of its thresholds if they lie on a lattice.
  Plan evaluate(Count beta_nodes, Count position, Effort effort, std::optional<double>& unit);
  Plan best_at_threshold(Count beta_nodes, Count position, double threshold, double stride);
  Plan follow_ridge(const Plan& start, double unit);
  void report();

  const Channel& channel_;
  Target target_;
  const Execution& execution_;
  double evaluations_ = 0;
};

}  // namespace antiphon::detail
