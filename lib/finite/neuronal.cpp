#include "finite/neuronal.hpp"

#include <algorithm>
#include <cmath>

#include "finite/binary_outputs.hpp"
#include "finite/general_outputs.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {

double reported_upper(double log_upper) {
  return log_upper == log_zero ? 0 : std::clamp(std::exp(log_upper), negligible_error, 1.0);
}

double some_happen_at_least(double n, double one, double two) {
  if (n == 0 || one <= 0) return 0;
  const double others = (n - 1) * std::min(two / one, 1.0);
  const double k = 1 + std::floor(others);
  return std::min(n * one * (2 - others / k) / (k + 1), 1.0);
}

NeuronalError::NeuronalError(const Setting& setting)
    : beta_nodes_(setting.N),
      excited_(static_cast<double>(setting.s)),
      unexcited_(static_cast<double>(setting.M - setting.s)) {}

Risk NeuronalError::union_risk(NodeErrors logs) const {
  const double misses = std::log(excited_) + logs.miss;
  const double false_alarms = std::log(unexcited_) + logs.false_alarm;
  return {misses, false_alarms, log_add(misses, false_alarms)};
}

NeuronalError::Best NeuronalError::best() const {
  const auto threshold = [&](Count steps) {
    const double exact = static_cast<double>(steps) * grid_.unit;
    return grid_.unit == std::floor(grid_.unit) ? exact : round_to_digits(exact, 15);
  };
  const auto in_steps = [&](double x) { return std::llround(std::clamp(x / grid_.unit, -1e18, 1e18)); };
  const double spreads = of_excited_.spread + of_unexcited_.spread;
  const double share = spreads > 0 ? of_unexcited_.spread / spreads : 0.5;
  const Count guess = in_steps(std::lerp(of_unexcited_.mean, of_excited_.mean, share));
  const Count stride = 1 + in_steps(spreads / 8);

  LeastRisk least = least_risk([&](Count steps) { return union_risk(log_node_errors(threshold(steps))); },
                               guess, 2 * stride - 1, grid_.range);
  // The union's choice also stands where the better bound is 1 at every threshold.
  if (least.total > std::log(union_suffices_)) {
    least =
        least_risk([&](Count steps) { return risk(threshold(steps)); }, least.threshold, stride, grid_.range);
  }
  return {threshold(least.threshold), least.total};
}

std::unique_ptr<const NeuronalError> neuronal_error(const Channel& channel, const Setting& setting) {
  const NodeOutputs outputs = node_outputs(channel, setting);
  if (auto binary = binary_outputs_error(outputs, setting)) return binary;
  return general_outputs_error(outputs, setting);
}

}  // namespace antiphon::detail
