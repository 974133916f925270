#include "finite/binary_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "finite/both_miss.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {
namespace {

Chance firing_chance(const std::vector<Atom>& outputs) {
  double fires = 0;
  double silent = 0;
  for (const Atom& y : outputs) (y.value == 0 ? silent : fires) += y.mass;
  return Chance::share(fires, silent);
}

/// P(Binomial(m, link) ≥ d) for each m, summed upwards so that every term is positive.
std::vector<double> reach_chances(Count d, Range firing, Chance link) {
  std::vector<double> chances = binomial_column(d - 1, firing, link);
  double total = binomial_at_least(d, firing.first, link).yes;
  for (double& chance : chances) chance = std::exchange(total, total + link.yes * chance);
  return chances;
}

/// P(Binomial(m, link) < d) for each m, summed downwards.
std::vector<double> miss_chances(Count d, Range firing, Chance link) {
  std::vector<double> chances = binomial_column(d - 1, firing, link);
  double total = binomial_at_least(d, firing.last + 1, link).no;
  for (auto chance = chances.rbegin(); chance != chances.rend(); ++chance) {
    *chance = total = std::min(total + link.yes * *chance, 1.0);
  }
  return chances;
}

/// A bracket, and the two parts of its upper end.
struct Sums {
  Bracket error;
  double misses;
  double false_alarms;
};

class BinaryOutputsError final : public NeuronalError {
 public:
  BinaryOutputsError(const NodeOutputs& outputs, const Setting& setting, double value)
      : NeuronalError(setting), link_(setting.theta), fires_(firing_chance(outputs.any)) {
    const auto fires_given = [&](int links) { return firing_chance(outputs.given[links]).yes; };
    const Chance fires_if_linked = firing_chance(outputs.linked);
    const double fires_if_not =
        setting.s == 1 ? fires_given(0) : link_.no * fires_given(0) + link_.yes * fires_given(1);
    excited_link_ = Chance::share(link_.yes * fires_if_linked.yes, link_.no * fires_if_not);
    excited_step_ = link_ * fires_if_linked;
    pair_ = {link_.no * link_.no * fires_given(0), link_.no * link_.yes * fires_given(1),
             link_.yes * link_.yes * fires_given(2)};

    const auto n = static_cast<double>(setting.N);
    const auto moments = [&](Chance step) {
      return Moments{value * n * step.yes, value * std::sqrt(n * step.yes * step.no)};
    };
    of_excited_ = moments(excited_step_);
    of_unexcited_ = moments(link_ * fires_);
    grid_ = {value, true, {0, setting.N + 1}};
  }

  ErrorProbability at(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    return {sums(threshold, Effort::precise).error, threshold, std::exp(logs.miss),
            std::exp(logs.false_alarm)};
  }

  double upper(double threshold, Effort effort) const override { return sums(threshold, effort).error.upper; }

 private:
  Count links_needed(double threshold) const {
    const auto beyond = static_cast<double>(beta_nodes_ + 1);
    return static_cast<Count>(std::clamp(lattice_ceiling(threshold, grid_.unit), 0.0, beyond));
  }

  NodeErrors log_node_errors(double threshold) const override {
    const Count d = links_needed(threshold);
    return {log_binomial_at_least(beta_nodes_ - d + 1, beta_nodes_, excited_step_.complement()),
            log_binomial_at_least(d, beta_nodes_, link_ * fires_)};
  }

  Risk risk(double threshold) const override {
    const Sums found = sums(threshold, Effort::rough);
    return {std::log(found.misses), std::log(found.false_alarms), std::log(found.error.upper), true};
  }

  Sums sums(double threshold, Effort effort) const {
    const NodeErrors logs = log_node_errors(threshold);
    const Risk loose = union_risk(logs);
    const double log_least = unexcited_ == 0 ? logs.miss : std::max(logs.miss, logs.false_alarm);
    if (log_least > -1e-16 || loose.total < std::log(negligible_error)) {
      return {{std::exp(log_least), reported_upper(loose.total)},
              reported_upper(loose.misses),
              reported_upper(loose.false_alarms)};
    }
    // What is left out is negligible beside the error, which is at least that of one node.
    const double nats = (effort == Effort::precise ? 30 : 20) - log_least;
    Sums found = sum_over_firing(links_needed(threshold), nats, effort == Effort::precise ? 3e8 : 4e6);
    found.error.upper = std::clamp(found.error.upper, negligible_error, 1.0);
    found.error.lower = std::min(found.error.lower, found.error.upper);
    return found;
  }

  Sums sum_over_firing(Count d, double nats, double work) const {
    const Range firing = binomial_window(beta_nodes_, fires_, nats);
    const std::vector<double> weights = binomial_row(firing, beta_nodes_, fires_);
    const std::vector<double> reaches = reach_chances(d, firing, link_);
    const std::vector<double> misses = miss_chances(d, firing, excited_link_);

    // Pairs matter only as far as misses do, and both factors fall once they are this small.
    const double least_term = std::exp(-nats) / excited_;
    Range paired = firing;
    while (paired.size() > 1 && weights[paired.size() - 1] * misses[paired.size() - 1] < least_term)
      --paired.last;
    const auto both =
        excited_ == 1 ? std::nullopt : both_miss(pair_, d, paired, nats + 2 * std::log(excited_), work);

    Sums total{{0, 0}, 0, 0};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Bracket miss = both && i < both->size() ? some_miss(misses[i], (*both)[i])
                                                    : Bracket{misses[i], std::min(excited_ * misses[i], 1.0)};
      const double false_alarm = any_of(unexcited_, reaches[i]);
      total.error.lower += weights[i] * (miss.lower + (1 - miss.lower) * false_alarm);
      total.error.upper += weights[i] * (miss.upper + (1 - miss.upper) * false_alarm);
      total.misses += weights[i] * miss.upper;
      total.false_alarms += weights[i] * false_alarm;
    }
    if (excited_ == 2 && both) total.error.lower = total.error.upper;
    return total;
  }

  /// Dawson and Sankoff's bound from below, and Hunter's from above.
  Bracket some_miss(double one, double two) const {
    return {some_happen_at_least(excited_, one, two),
            std::min(one + (excited_ - 1) * std::max(one - two, 0.0), 1.0)};
  }

  Chance link_;
  Chance fires_;
  Chance excited_link_ = 0;  ///< given that the β-node fires
  Chance excited_step_ = 0;  ///< that a β-node is linked to an excited node and fires
  PairLinks pair_{};
};

}  // namespace

std::unique_ptr<const NeuronalError> binary_outputs_error(const NodeOutputs& outputs,
                                                          const Setting& setting) {
  const double value = std::ranges::max(outputs.any, {}, &Atom::value).value;
  const auto is_binary = [&](const Atom& y) { return y.variance == 0 && (y.value == 0 || y.value == value); };
  if (value < 0 || !std::ranges::all_of(outputs.any, is_binary)) return nullptr;
  return std::make_unique<BinaryOutputsError>(outputs, setting, value == 0 ? 1 : value);
}

}  // namespace antiphon::detail
