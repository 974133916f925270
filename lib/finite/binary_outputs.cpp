// The neuronal rule when a β-node either fires, with one positive score, or is silent. Given the number m of
// β-nodes that fire, the unexcited nodes are independent of each other and of the excited ones.
#include <algorithm>
#include <cmath>
#include <utility>

#include "finite/neuronal.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/weights.hpp"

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

/// The chance that two excited nodes both miss, for each number K in `linked` of firing β-nodes that are
/// linked to either.
///
/// It falls from K to K + 1 when one node is at its last count, d − 1, and gets a link. The other node then
/// has the K − (d − 1) links that the first lacks and a binomial share of the first's.
std::vector<double> given_linked(PairLinks links, Count d, Range linked, double nats) {
  const Count last = d - 1;
  const Chance first_node = Chance::share(links.both + links.one, links.one);
  const Chance shared = Chance::share(links.both, links.one);
  // By Hoeffding's inequality it is as good as 1 before this range, and 0 after it.
  const double spread = std::sqrt(nats * static_cast<double>(d)) + 1;
  const auto at_count = [&](double count) { return std::llround(count / std::max(first_node.yes, 0.5)); };
  const Range falling = Range{last, 2 * last}.overlap(
      {at_count(static_cast<double>(last) - spread), at_count(static_cast<double>(last) + spread)});

  const Range room{2 * last - falling.last, 2 * last - falling.first};
  const std::vector<double> at_last = binomial_column(last, falling, first_node);
  const std::vector<double> shares = binomial_row(room, last, shared);
  double other_misses = binomial_at_least(room.first, last, shared).no;
  std::vector<double> chances(linked.size());
  double total = 0;
  for (Count k = falling.last; k >= std::max(falling.first, linked.first); --k) {
    const double other_at_last = shares[falling.last - k];
    other_misses += other_at_last;
    total += at_last[k - falling.first] * first_node.yes * (2 * other_misses - shared.yes * other_at_last);
    if (linked.contains(k)) chances[k - linked.first] = total;
  }
  std::fill_n(chances.begin(), std::clamp<Count>(falling.first - linked.first, 0, linked.size()), 1.0);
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
  BinaryOutputsError(const NodeOutputs& outputs, const Setting& setting, Scores scores, double value,
                     bool silence_vetoes, Effort effort)
      : NeuronalError(setting, std::move(scores), effort),
        value_(value),
        silence_vetoes_(silence_vetoes),
        link_(setting.theta),
        fires_(firing_chance(outputs.marginal())) {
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
      const double count = static_cast<double>(setting.N) * step.yes;
      return Moments{grid_.spacing * count, grid_.spacing * std::sqrt(count * step.no)};
    };
    of_excited_ = moments_of(excited_step_);
    of_unexcited_ = moments_of(unexcited_step_);
  }

  ErrorProbability at(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    return {sums(threshold, logs, precise_truncation).error, threshold, std::exp(logs.miss),
            std::exp(logs.false_alarm)};
  }

  double upper(double threshold, Tightness /*tightness*/) const override {
    return sums(threshold, log_node_errors(threshold), precise_truncation).error.upper;
  }

  Risk risk(double threshold) const override {
    const Sums found = sums(threshold, log_node_errors(threshold), rough_truncation);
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

  Sums sums(double threshold, NodeErrors logs, Truncation truncation) const {
    const Risk loose = union_risk(logs);
    const double log_least = unexcited_ == 0 ? logs.miss : std::max(logs.miss, logs.false_alarm);
    if (std::exp(log_least) == 1 || loose.total < std::log(negligible_error)) {
      return {{std::exp(log_least), reported_upper(loose.total)},
              reported_upper(loose.misses),
              reported_upper(loose.false_alarms)};
    }
    // What is left out is negligible beside the error, which is at least that of one node.
    Sums found = sum_over_firing(links_needed(threshold), truncation.nats - log_least, truncation.pair_work);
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
                          : both_miss_given_firing(pair_, d, paired, nats + 2 * std::log(excited_), work);

    Sums total{{0, 0}, 0, 0};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Bracket miss = both && i < both->size() ? some_miss(misses[i], (*both)[i])
                                                    : Bracket{misses[i], std::min(excited_ * misses[i], 1.0)};
      const Count silent = beta_nodes_ - firing.first - static_cast<Count>(i);
      const double no_veto = silence_vetoes_ ? std::exp(log_no_veto(silent, link_)) : 1;
      const double false_alarm = any_of(unexcited_, reaches[i] * no_veto);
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

// The plain recursion keeps a d × d table for each m. Conditioning on the number K of β-nodes that are linked
// to either node leaves one sum for each m, and makes the chance for each K a sum of closed forms.
std::optional<std::vector<double>> both_miss_given_firing(PairLinks links, Count d, Range firing, double nats,
                                                          double work) {
  const Chance either = Chance::share(links.both + 2 * links.one, links.neither);
  const Range at_first = binomial_window(firing.first, either, nats);
  const Range at_last = binomial_window(firing.last, either, nats);
  if (static_cast<double>(firing.size()) * static_cast<double>(at_last.size()) > work) return {};
  // Past 2(d − 1) linked β-nodes, one of the two nodes must fire.
  const Range linked{at_first.first, std::min(std::max(at_first.last, at_last.last), 2 * (d - 1))};
  std::vector<double> chances(firing.size());
  if (linked.empty()) return chances;
  const std::vector<double> given = given_linked(links, d, linked, nats);

  // Entry i is the chance that both miss if K is raised by i, which falls with i. It starts at the first m,
  // and Pascal's rule takes it to the next. The entries from `end` on are negligible, or out of reach.
  const auto steps = static_cast<double>(firing.size());
  const double radius =
      tail_radius(steps * either.yes, steps * either.yes * either.no, nats + std::log(steps));
  Count end = std::min(linked.size(), to_count(steps * either.yes + radius));
  std::vector<double> raised(end + 1);
  const std::vector<double> law = binomial_row(linked.overlap(at_first), firing.first, either);
  for (Count k = 0; k < std::ssize(law); ++k) {
    const double weight = law[k];
    for (Count i = 0; i < std::min(end, linked.size() - k); ++i) raised[i] += weight * given[k + i];
  }
  const double negligible = std::max(std::exp(-nats) / steps, least_normal);
  for (double reach = steps * either.yes + radius; double& chance : chances) {
    chance = raised[0];
    for (Count i = 0; i < end; ++i) raised[i] = either.no * raised[i] + either.yes * raised[i + 1];
    reach -= either.yes;
    while (end > 0 && (raised[end - 1] < negligible || static_cast<double>(end - 1) > reach))
      raised[--end] = 0;
  }
  return chances;
}

std::unique_ptr<const NeuronalError> binary_outputs_error(const NodeOutputs& outputs, const Setting& setting,
                                                          const Scores& scores, Effort effort) {
  const std::vector<Atom> law = outputs.marginal();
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
