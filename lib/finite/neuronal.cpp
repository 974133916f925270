#include "finite/neuronal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/descent.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/order.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {

double reported_upper(double log_upper) {
  return log_upper == log_zero ? 0 : std::clamp(std::exp(log_upper), negligible_error, 1.0);
}

double some_happen_at_least(double n, double one, double two) {
  if (n == 0 || one <= 0) return 0;
  const double others = (n - 1) * std::min(two / one, 1.0);
  if (others < 1) return std::min(n * one * (1 - others / 2), 1.0);
  const double k = 1 + std::floor(others);
  return std::min(n * one * (2 - others / k) / (k + 1), 1.0);
}

LeastRisk least_risk(const std::function<Risk(Count)>& risk, Count start, Count stride, Range range) {
  // A gain smaller than this may be rounding.
  constexpr double least_gain = 1e-9;
  struct Seen {
    Count step;
    Risk risk;
  };
  std::vector<Seen> seen;
  start = range.clamp(start);
  LeastRisk best{start, HUGE_VAL};
  const auto visit = [&](Count step) {
    auto place = std::ranges::lower_bound(seen, step, {}, &Seen::step);
    if (place == seen.end() || place->step != step) place = seen.insert(place, {step, risk(step)});
    if (place->risk.total < best.total - least_gain) best = {step, place->risk.total};
    return place->risk;
  };

  // Go on in each direction until the part that grows that way is too large by itself.
  for (Count jump : {stride, -stride}) {
    for (Count step = start;; step = range.clamp(step + jump), jump *= 2) {
      const Risk here = visit(step);
      const double growing = jump > 0 ? here.misses : here.false_alarms;
      if (!(growing < best.total - least_gain) || range.clamp(step + jump) == step) break;
    }
  }

  // Then halve the stretch with the lowest floor. That closes in on a smooth minimum slowly, so after a few
  // halvings that could gain no more than a factor of e^0.3, or very many of any kind, a descent takes over.
  constexpr double small_gain = 0.3;
  constexpr int most_small_halvings = 10;
  constexpr int most_halvings = 200;
  constexpr double flat = 1e-5;
  for (int halvings = 0, small_halvings = 0;; ++halvings) {
    Range open;
    double floor = best.total - least_gain;
    for (std::size_t i = 1; i < seen.size(); ++i) {
      if (seen[i].step - seen[i - 1].step == 1) continue;
      const double larger = std::max(seen[i - 1].risk.misses, seen[i].risk.false_alarms);
      const double smaller = std::min(seen[i - 1].risk.misses, seen[i].risk.false_alarms);
      const double least =
          log_add(larger, seen[i].risk.overlap ? smaller + log_subtract(0, larger) : smaller);
      if (least < floor) {
        floor = least;
        open = {seen[i - 1].step + 1, seen[i].step - 1};
      }
    }
    if (open.empty()) return best;
    if (halvings == most_halvings ||
        (floor > best.total - small_gain && ++small_halvings > most_small_halvings)) {
      descend([&](Count step) { return visit(step).total; }, best.step, open.size() / 2 + 1, range, flat);
      return best;
    }
    visit(open.first + open.size() / 2);
  }
}

NeuronalError::NeuronalError(const Setting& setting, Scores scores, Effort effort)
    : scores_(std::move(scores)),
      beta_nodes_(setting.N),
      excited_(static_cast<double>(setting.s)),
      unexcited_(static_cast<double>(setting.M - setting.s)),
      effort_(effort) {}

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

/// Over the steps of the grid that lie a multiple of `resolution` from `from`.
LeastRisk NeuronalError::search(const std::function<Risk(double)>& risk_at, Count from, Count stride,
                                Count resolution) const {
  const auto moved = [&](Count steps) { return grid_.steps.clamp(from + steps * resolution); };
  const Range range{(grid_.steps.first - from) / resolution - 1, (grid_.steps.last - from) / resolution + 1};
  const LeastRisk least = least_risk([&](Count steps) { return risk_at(threshold_at(moved(steps))); }, 0,
                                     stride / resolution, range);
  return {moved(least.step), least.total};
}

/// Tries the bound itself in each gap, in the order of the union bound.
NeuronalError::Best NeuronalError::best_of_gaps() const {
  std::vector<NodeErrors> errors(grid_.gaps.size());
  std::vector<double> unions(errors.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = log_node_errors(threshold_at(grid_.gaps[i]));
    unions[i] = union_risk(errors[i]).total;
  }
  Best least{0, HUGE_VAL};
  for (const std::size_t i : increasing_order(unions)) {
    const double threshold = threshold_at(grid_.gaps[i]);
    const NodeErrors& logs = errors[i];
    // The bound adds the chances of some miss and of some false alarm, which are at least those of one node.
    const double log_floor = log_add(logs.miss, unexcited_ > 0 ? logs.false_alarm : log_zero);
    if (std::min(log_floor, 0.0) >= least.log_upper) continue;
    const double log_upper = std::log(upper(threshold, Tightness::quick));
    if (log_upper < least.log_upper) least = {threshold, log_upper};
  }
  return least;
}

NeuronalError::Best NeuronalError::best() const {
  const bool is_precise = effort_ == Effort::precise;
  if (is_precise && !grid_.gaps.empty()) return best_of_gaps();

  const auto in_steps = [&](double x) { return whole_steps(x / grid_.spacing); };
  // The first guess lies as many standard deviations from one mean as from the other.
  const double deviations = of_excited_.deviation + of_unexcited_.deviation;
  const double share = deviations > 0 ? of_unexcited_.deviation / deviations : 0.5;
  const Count guess = in_steps(std::lerp(of_unexcited_.mean, of_excited_.mean, share) - grid_.origin);
  const Count stride = 1 + in_steps(deviations / 8);
  // Steps of 1/32 of a standard deviation come within about 0.2% of the least bound.
  const Count fine = 1 + stride / 8;
  const Count rough_step = coarse_spacing() ? 1 : fine;

  LeastRisk least = search([&](double d) { return union_risk(log_node_errors(d)); }, grid_.steps.clamp(guess),
                           2 * stride - 1, rough_step);
  // The union's choice also stands where the better bound is 1 at every threshold.
  if (least.total > std::log(union_suffices_)) {
    least = search([&](double d) { return risk(d); }, least.step, stride, is_precise ? 1 : rough_step);
  }
  if (is_precise && has_sharper_risk(threshold_at(least.step))) {
    least = search([&](double d) { return sharper_risk(d); }, least.step, stride, fine);
  }
  // The estimates leave out terms of about the square of the error. Where thresholds lie far apart, those
  // can decide between two neighbours, and the bound itself is cheap.
  if (is_precise && coarse_spacing() && fine == 1 && least.total > std::log(1e-3)) {
    least.step = descend([&](Count step) { return upper(threshold_at(step), Tightness::quick); }, least.step,
                         1, grid_.steps, 0);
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
  if (auto binary = binary_outputs_error(outputs, setting, scores, effort)) return binary;
  return general_outputs_error(std::move(outputs), setting, std::move(scores), effort);
}

}  // namespace antiphon::detail
