// The neuronal rule when a β-node either fires, with one positive score, or is silent. Given the number m of
// β-nodes that fire, the unexcited nodes are independent of each other and of the excited ones.
#include <algorithm>
#include <cmath>
#include <utility>

#include "finite/both_miss.hpp"
#include "finite/neuronal.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"

namespace antiphon::detail {
namespace {

/// How far the sum over m goes.
struct Truncation {
  double nats;       ///< what is left out is about e^−nats of the error
  double pair_work;  ///< the most steps to spend on pairs of excited nodes
};
constexpr Truncation rough_truncation{20, 4e6};
constexpr Truncation precise_truncation{30, 3e8};

Chance firing_chance(const std::vector<Atom>& outputs) {
  double fires = 0;
  double silent = 0;
  for (const Atom& y : outputs) (y.value > 0 ? fires : silent) += y.mass;
  return Chance::share(fires, silent);
}

/// P(Binomial(m, link) ≥ d) for each m, summed upwards so that every term is positive.
std::vector<double> reach_chances(Count d, Range firing, Chance link) {
  if (d == 0) return std::vector<double>(firing.size(), 1.0);
  std::vector<double> chances = binomial_column(d - 1, firing, link);
  double total = binomial_at_least(d, firing.first, link).yes;
  for (double& chance : chances) chance = std::exchange(total, total + link.yes * chance);
  return chances;
}

/// P(Binomial(m, link) < d) for each m, summed downwards.
std::vector<double> miss_chances(Count d, Range firing, Chance link) {
  if (d == 0) return std::vector<double>(firing.size(), 0.0);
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
  BinaryOutputsError(const NodeOutputs& outputs, const Setting& setting, const Scores& scores, double value,
                     bool silence_vetoes, Effort effort)
      : NeuronalError(setting, scores, effort),
        value_(value),
        silence_vetoes_(silence_vetoes),
        link_(setting.theta),
        fires_(firing_chance(outputs.any())) {
    const Chance fires_if_linked = firing_chance(outputs.given_link(true));
    const Chance fires_if_not = firing_chance(outputs.given_link(false));
    excited_link_ = Chance::share(link_.yes * fires_if_linked.yes, link_.no * fires_if_not.yes);
    excited_step_ = link_ * fires_if_linked;
    unexcited_step_ = silence_vetoes ? Chance::share(link_.yes * fires_.yes, link_.no) : link_ * fires_;
    const auto fires_given = [&](int links) { return firing_chance(outputs.given_links(links)).yes; };
    pair_ = {link_.no * link_.no * fires_given(0), link_.no * link_.yes * fires_given(1),
             link_.yes * link_.yes * fires_given(2)};

    // One infinite score reaches every threshold.
    grid_ = std::isinf(value) ? Grid{.steps = {0, 1}} : Grid{.spacing = value, .steps = {0, setting.N + 1}};
    const auto moments_of = [&](Chance step) {
      return moments({{0, step.no}, {grid_.spacing, step.yes}}, static_cast<double>(setting.N));
    };
    of_excited_ = moments_of(excited_step_);
    of_unexcited_ = moments_of(unexcited_step_);
  }

  ErrorProbability at(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    return {sums(threshold, Effort::precise).error, threshold, std::exp(logs.miss),
            std::exp(logs.false_alarm)};
  }

  double upper(double threshold) const override { return sums(threshold, Effort::precise).error.upper; }

  Risk risk(double threshold) const override {
    const Sums found = sums(threshold, Effort::rough);
    return {std::log(found.misses), std::log(found.false_alarms), std::log(found.error.upper), true};
  }

 private:
  Count links_needed(double threshold) const {
    const double level = scores_.level(threshold);
    if (level <= 0) return 0;
    return static_cast<Count>(
        std::clamp(std::ceil(level / value_), 1.0, static_cast<double>(beta_nodes_ + 1)));
  }

  /// The logarithm of the chance that none of these β-nodes vetoes an unexcited node, if each has this chance
  /// of being both linked to it and silent.
  double log_no_veto(Count nodes, Chance linked_and_silent) const {
    return silence_vetoes_ && nodes > 0 ? static_cast<double>(nodes) * linked_and_silent.complement().log()
                                        : 0;
  }

  NodeErrors log_node_errors(double threshold) const override {
    const Count d = links_needed(threshold);
    return {log_binomial_at_least(beta_nodes_ - d + 1, beta_nodes_, excited_step_.complement()),
            log_no_veto(beta_nodes_, link_ * fires_.complement()) +
                log_binomial_at_least(d, beta_nodes_, unexcited_step_)};
  }

  Sums sums(double threshold, Effort effort) const {
    const NodeErrors logs = log_node_errors(threshold);
    const Risk loose = union_risk(logs);
    const double log_least = unexcited_ == 0 ? logs.miss : std::max(logs.miss, logs.false_alarm);
    if (std::exp(log_least) == 1 || loose.total < std::log(negligible_error)) {
      return {{std::exp(log_least), reported_upper(loose.total)},
              reported_upper(loose.misses),
              reported_upper(loose.false_alarms)};
    }
    // What is left out is negligible beside the error, which is at least that of one node.
    const auto [nats, pair_work] = effort == Effort::precise ? precise_truncation : rough_truncation;
    Sums found = sum_over_firing(links_needed(threshold), nats - log_least, pair_work);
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
    const auto both = excited_ == 1 || d == 0
                          ? std::nullopt
                          : both_miss(pair_, d, paired, nats + 2 * std::log(excited_), work);

    Sums total{{0, 0}, 0, 0};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Bracket miss = both && i < both->size() ? some_miss(misses[i], (*both)[i])
                                                    : Bracket{misses[i], std::min(excited_ * misses[i], 1.0)};
      const Count silent = beta_nodes_ - firing.first - static_cast<Count>(i);
      const double false_alarm = any_of(unexcited_, reaches[i] * std::exp(log_no_veto(silent, link_)));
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

  double value_;
  bool silence_vetoes_;  ///< whether silence scores −∞, not 0
  Chance link_;
  Chance fires_;
  Chance excited_link_ = 0;    ///< given that the β-node fires
  Chance excited_step_ = 0;    ///< that a β-node is linked to an excited node and fires
  Chance unexcited_step_ = 0;  ///< the same for an unexcited node, given that it is no veto
  PairLinks pair_{};
};

}  // namespace

std::unique_ptr<const NeuronalError> binary_outputs_error(const NodeOutputs& outputs, const Setting& setting,
                                                          const Scores& scores, Effort effort) {
  const std::vector<Atom> law = outputs.any();
  const double highest = std::ranges::max(law, {}, &Atom::value).value;
  const double silence = std::ranges::min(law, {}, &Atom::value).value == -HUGE_VAL ? -HUGE_VAL : 0;
  const double value = highest > 0 ? highest : 1;
  const auto is_binary = [&](const Atom& y) {
    return y.variance == 0 && (y.value == silence || y.value == value);
  };
  if (!std::ranges::all_of(law, is_binary)) return nullptr;
  return std::make_unique<BinaryOutputsError>(outputs, setting, scores, value, silence < 0, effort);
}

}  // namespace antiphon::detail
