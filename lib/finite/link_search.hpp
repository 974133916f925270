#pragma once

#include <optional>
#include <vector>

#include "antiphon/execution.hpp"
#include "antiphon/optimum.hpp"
#include "antiphon/setting.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// A network with its best threshold, and an upper bound on its one-step error or an estimate of that bound.
struct Plan {
  Setting setting;
  double upper;
  /// See `NeuronalError::coarse_spacing`.
  std::optional<double> spacing{};
};

/// The θ of the capacity's highest peak, and of others that may overtake it in a finite network.
std::vector<double> promising_thetas(const Channel& channel, Count s, Rule rule, const Optimum& top);

/// θ, rounded so that the smaller of θ and 1 − θ keeps so many digits.
double round_theta(double theta, int digits);

/// The search for the θ, or the number of links, with the least upper bound on the error.
class LinkSearch {
 public:
  /// How far a search first moves the logit of θ, from far off and from a θ that was best for a similar size.
  static constexpr double long_stride = 0.3;
  static constexpr double short_stride = 0.03;

  LinkSearch(const Channel& channel, const Execution& execution) : channel_(channel), execution_(execution) {}

  /// The plan for this network. Its own threshold plays no part.
  Plan evaluate(Setting setting, Effort effort);

  /// The best plan in the valley around this network's θ or number of links.
  Plan tune(const Setting& start, double stride, Effort effort = Effort::rough);

  /// The best θ over all valleys, for a setting that has none. If it has a threshold, that stays fixed.
  double best_theta(Setting setting);

 private:
  Plan tune_links(const Setting& start);
  Plan follow_ridge(const Plan& start, double spacing);
  void report();

  const Channel& channel_;
  const Execution& execution_;
  double evaluations_ = 0;
};

}  // namespace antiphon::detail
