#include "finite/neuronal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/descent.hpp"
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

NeuronalError::NeuronalError(const Setting& setting, Scores scores)
    : scores_(std::move(scores)),
      beta_nodes_(setting.N),
      excited_(static_cast<double>(setting.s)),
      unexcited_(static_cast<double>(setting.M - setting.s)) {}

Risk NeuronalError::union_risk(NodeErrors logs) const {
  const double misses = std::log(excited_) + logs.miss;
  const double false_alarms = std::log(unexcited_) + logs.false_alarm;
  return {misses, false_alarms, log_add(misses, false_alarms)};
}

/// The step's own value if that is a short decimal. Otherwise a short decimal about half a step below it, so
/// that the threshold means the same when it is printed and typed again.
double NeuronalError::threshold_at(Count step) const {
  const double exact = (grid_.origin + static_cast<double>(step) * grid_.spacing) * scores_.unit();
  const double spacing = grid_.spacing * scores_.unit();
  if (exact == std::floor(exact)) return exact;
  const double decimal = round_to_digits(exact, 15);
  if (decimal == round_to_digits(exact, 12)) return decimal;
  const double between = exact - spacing / 2;
  const double digits = 2 + std::ceil(std::log10(1 + std::abs(between) / spacing));
  return round_to_digits(between, static_cast<int>(std::min(digits, 15.0)));
}

NeuronalError::Best NeuronalError::best(Effort effort) const {
  const auto in_steps = [&](double x) { return std::llround(std::clamp(x / grid_.spacing, -1e18, 1e18)); };
  // The first guess lies as many standard deviations from one mean as from the other.
  const double deviations = of_excited_.deviation + of_unexcited_.deviation;
  const double share = deviations > 0 ? of_unexcited_.deviation / deviations : 0.5;
  const Count guess = in_steps(std::lerp(of_unexcited_.mean, of_excited_.mean, share) - grid_.origin);
  const Count stride = 1 + in_steps(deviations / 8);

  LeastRisk least = least_risk([&](Count step) { return union_risk(log_node_errors(threshold_at(step))); },
                               guess, 2 * stride - 1, grid_.steps);
  // The union's choice also stands where the better bound is 1 at every threshold.
  if (least.total > std::log(union_suffices_)) {
    least = least_risk([&](Count step) { return risk(threshold_at(step)); }, least.step, stride, grid_.steps);
  }
  if (effort == Effort::precise && can_beat_risk(threshold_at(least.step))) {
    const auto log_upper = [&](Count step) { return std::log(upper(threshold_at(step), Effort::rough)); };
    // A change of 1e-3 is less than that estimate can see.
    least.step = descend(log_upper, least.step, 1 + stride / 4, grid_.steps, 1e-3);
  }
  return {threshold_at(least.step), least.total};
}

std::optional<double> NeuronalError::coarse_spacing() const {
  // With 300 steps to a standard deviation, the best whole threshold loses only about 1e-5 of the bound.
  const bool is_coarse = grid_.is_lattice && 300 * grid_.spacing > of_unexcited_.deviation;
  return is_coarse ? std::optional(grid_.spacing * scores_.unit()) : std::nullopt;
}

std::unique_ptr<const NeuronalError> neuronal_error(const Channel& channel, const Setting& setting,
                                                    Effort effort) {
  Setting thresholded = setting;
  if (!has_threshold(setting.rule)) thresholded.rule = Rule::neuronal;
  Scores scores(channel, thresholded);
  if (setting.links) return fixed_links_error(channel, setting, std::move(scores), effort);
  NodeOutputs outputs(channel, setting, scores);
  if (auto binary = binary_outputs_error(outputs, setting, scores)) return binary;
  return general_outputs_error(std::move(outputs), setting, std::move(scores));
}

}  // namespace antiphon::detail
