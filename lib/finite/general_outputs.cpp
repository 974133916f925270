// The neuronal rule for any scores. The chances that one node misses and that one fires falsely are tails of
// sums of N independent terms. Pairs of nodes and the activity of the β-nodes then show how often such
// mistakes come together.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "finite/joint_tails.hpp"
#include "finite/neuronal.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/sum_tails.hpp"

namespace antiphon::detail {
namespace {

/// A refinement is left out if it could move the bracket by no more than this share of the error.
constexpr double worthwhile_gain = 5e-3;

/// A bound on the rounding of a sum over cells, relative to its largest terms.
constexpr double cell_rounding = 1e-12;

/// For a search, a law with more atoms than this is coarsened.
constexpr std::size_t most_search_atoms = 1024;

/// Neighbouring atoms merged into normal ones with the same mass, mean and variance. A group spans ⅛ of a
/// standard deviation plus ⅛ of its distance from the mean, which leaves a few dozen.
std::vector<Atom> coarsened(std::vector<Atom> law) {
  if (!std::ranges::is_sorted(law, {}, &Atom::value)) std::ranges::sort(law, {}, &Atom::value);
  const Moments whole = moments(law);
  std::vector<Atom> merged;
  for (auto first = law.begin(); first != law.end();) {
    const double start = first->value;
    const double end =
        std::isinf(start) ? start : start + (whole.deviation + std::abs(start - whole.mean)) / 8;
    const auto last = std::ranges::upper_bound(first, law.end(), end, {}, &Atom::value);
    const auto [mean, deviation] = moments({first, last});
    merged.push_back({std::isinf(start) ? start : mean, 0, deviation * deviation});
    for (; first != last; ++first) merged.back().mass += first->mass;
  }
  return merged;
}

/// Up to this many values of a node's sum, the bound can be tried between each two.
constexpr std::size_t most_sums = 64;

/// The finite sums of up to n of these scores, in increasing order, or none if there are too many.
std::vector<double> few_sums(std::vector<Atom> law, Count n) {
  if (law.front().variance > 0) return {};
  std::erase_if(law, [](const Atom& y) { return y.value == 0 || std::isinf(y.value); });
  if (log_choose(n + std::ssize(law), n) > std::log(most_sums)) return {};
  std::vector<double> sums{0};
  std::vector<Count> terms{0};
  for (const Atom& y : law) {
    for (std::size_t i = 0, before = sums.size(); i < before; ++i) {
      for (Count copies = 1; terms[i] + copies <= n; ++copies) {
        sums.push_back(sums[i] + static_cast<double>(copies) * y.value);
        terms.push_back(terms[i] + copies);
      }
    }
  }
  std::ranges::sort(sums);
  sums.erase(std::ranges::unique(sums).begin(), sums.end());
  return sums;
}

/// E[1 − (1 − p)ⁿ] at its least, given E p = `one` and E p² ≤ `two`: p is then either 0 or two/one.
double any_of_at_least(double n, double one, double two) {
  if (one <= 0) return 0;
  const double p = std::min(two / one, 1.0);
  return p > 0 ? one * any_of(n, p) / p : 0;
}

/// What one node's mistakes come from: the law P₁ of the scores on an excited node's links, and the law P of
/// those on an unexcited node's.
struct Nodes {
  Nodes(const NodeOutputs& outputs, const Setting& setting)
      : Nodes(outputs.given_link(true), outputs.any(), setting, outputs.resolved()) {}

  Nodes(std::vector<Atom> linked_law, std::vector<Atom> any_law, const Setting& setting, double frequency)
      : resolved(frequency),
        linked(std::move(linked_law)),
        any(std::move(any_law)),
        excited(add_scaled({{0, 1 - setting.theta}}, linked, setting.theta), setting.N, resolved),
        unexcited(add_scaled({{0, 1 - setting.theta}}, any, setting.theta), setting.N, resolved) {}

  double resolved;
  std::vector<Atom> linked;
  std::vector<Atom> any;
  SumTails excited;
  SumTails unexcited;
};

class GeneralOutputsError final : public NeuronalError {
 public:
  GeneralOutputsError(NodeOutputs outputs, const Setting& setting, Scores scores, Effort effort)
      : NeuronalError(setting, std::move(scores), effort),
        outputs_(std::move(outputs)),
        setting_(setting),
        link_{1 - setting.theta, setting.theta},
        is_coarsened_(outputs_.any().size() > most_search_atoms),
        search_(is_coarsened_ ? Nodes(coarsened(outputs_.given_link(true)), coarsened(outputs_.any()),
                                      setting, HUGE_VAL)
                              : Nodes(outputs_, setting)) {
    const auto n = static_cast<double>(setting.N);
    of_excited_ = moments(add_scaled({{0, link_[0]}}, search_.linked, link_[1]), n);
    of_unexcited_ = moments(add_scaled({{0, link_[0]}}, search_.any, link_[1]), n);
    if (!is_coarsened_ && std::isinf(search_.resolved)) few_sums_ = few_sums(search_.any, setting.N);
    grid_ = grid();
    // The better bound differs from the union by about its own size, which a search need not see.
    union_suffices_ = effort == Effort::rough ? HUGE_VAL : coarse_spacing() ? 1e-8 : 0;
  }

  ErrorProbability at(double threshold) const override {
    const double level = level_of(threshold);
    const Nodes& nodes = exact_nodes();
    const LogProbability miss = nodes.excited.at(level, Precision::full).below;
    const LogProbability false_alarm = nodes.unexcited.at(level, Precision::full).at_least;
    const double upper = upper_from(level, {miss.upper, false_alarm.upper});
    const double lower = upper > negligible_error ? lower_from(level, miss, false_alarm, upper) : 0;
    return {
        {std::min(lower, upper), upper}, threshold, std::exp(miss.estimate), std::exp(false_alarm.estimate)};
  }

  double upper(double threshold) const override {
    const double level = level_of(threshold);
    return upper_from(level, upper_node_errors(exact_nodes(), level, Precision::fine));
  }

  Risk risk(double threshold) const override {
    return risk_of(upper_node_errors(search_, level_of(threshold), Precision::rough));
  }

 private:
  /// A level above the first i of `few_sums_`, and below the others. One of them is 0.
  double middle_of_gap(std::size_t i) const {
    if (i == 0) return 2 * few_sums_.front() - 1;
    return i == few_sums_.size() ? 2 * few_sums_.back() + 1 : std::midpoint(few_sums_[i - 1], few_sums_[i]);
  }

  /// All levels between two sums are the same to a node, and the smoothed steps do best in the middle.
  double level_of(double threshold) const {
    const double level = scores_.level(threshold);
    if (few_sums_.empty()) return level;
    return middle_of_gap(std::ranges::lower_bound(few_sums_, level) - few_sums_.begin());
  }

  const Nodes& exact_nodes() const {
    if (!is_coarsened_) return search_;
    if (!exact_) exact_.emplace(outputs_, setting_);
    return *exact_;
  }

  static NodeErrors upper_node_errors(const Nodes& nodes, double level, Precision precision) {
    return {nodes.excited.at(level, precision).below.upper,
            nodes.unexcited.at(level, precision).at_least.upper};
  }

  NodeErrors log_node_errors(double threshold) const override {
    const double level = level_of(threshold);
    // Where few links make the law uneven, a coarse estimate may come out as 0.
    const auto guess = [](const LogProbability& p) { return std::max(p.estimate, p.upper - 1); };
    return {guess(search_.excited.at(level, Precision::coarse).below),
            guess(search_.unexcited.at(level, Precision::coarse).at_least)};
  }

  /// Given the outputs the unexcited nodes are independent, so by Jensen's inequality some false alarm is at
  /// most as likely as if they were independent outright.
  Risk risk_of(NodeErrors logs) const {
    Risk risk = union_risk(logs);
    if (risk.total == log_zero) return risk;
    // Below this the two agree, and only the union does not underflow.
    if (risk.false_alarms > -40) risk.false_alarms = std::log(any_of(unexcited_, std::exp(logs.false_alarm)));
    return with_total(std::min(risk.misses, 0.0), risk.false_alarms);
  }

  Risk with_total(double log_misses, double log_false_alarms) const {
    const double left_out = (excited_ + unexcited_) * static_cast<double>(beta_nodes_) * outputs_.left_out();
    const double total = log_add(log_add(log_misses, log_false_alarms), std::log(left_out));
    return {log_misses, log_false_alarms, std::min(total, 0.0)};
  }

  /// Two nodes whose β-nodes have these laws given each class of links. A score of +∞ becomes one that
  /// nearly always reaches the level, so a node can only fire less often.
  NodePair pair_of(const Nodes& nodes, double level, std::array<const std::vector<Atom>*, 4> laws) const {
    NodePair pair{{}, beta_nodes_, level, nodes.unexcited.unit(), nodes.resolved};
    double losses = 0;
    for (const Atom& y : nodes.any) losses += y.value < 0 && !std::isinf(y.value) ? -y.value * y.mass : 0;
    const double unit = pair.unit.value_or(1);
    const double enough = std::max(level, 0.0) + 2 * static_cast<double>(beta_nodes_) * link_[1] * losses;
    for (std::size_t links = 0; links < laws.size(); ++links) {
      pair.by_links[links] = add_scaled({}, *laws[links], link_[links & 1] * link_[links >> 1]);
      for (Atom& y : pair.by_links[links]) {
        if (y.value == HUGE_VAL) y.value = unit * (std::floor(enough / unit) + 1);
      }
    }
    return pair;
  }

  NodePair unexcited_pair(const Nodes& nodes, double level) const {
    return pair_of(nodes, level, {&nodes.any, &nodes.any, &nodes.any, &nodes.any});
  }

  /// Whether false alarms come together often enough for the activity to matter beside this error.
  bool are_clustered(const ActivityCells& cells, double false_alarm, double error) const {
    const double expected = unexcited_ * false_alarm;
    return expected * expected * (cells.dependence() - 1) / 2 > worthwhile_gain * error;
  }

  /// Whether the activity can vary at all in a way that bears on two unexcited nodes.
  bool has_activity(NodeErrors logs) const {
    return unexcited_ > 1 && link_[0] > 0 && link_[1] > 0 && logs.false_alarm > std::log(negligible_error);
  }

  bool has_sharper_risk(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    // A bound that is this high may have given up on the false alarms, and be mostly misses.
    if (risk_of(logs).total > std::log(0.5)) return true;
    if (!has_activity(logs)) return false;
    const NodePair pair = unexcited_pair(search_, level_of(threshold));
    return are_clustered({pair, link_[1]}, std::exp(logs.false_alarm), std::exp(risk_of(logs).total));
  }

  Risk sharper_risk(double threshold) const override {
    const double level = level_of(threshold);
    return risk_by_cells(search_, level, upper_node_errors(search_, level, Precision::rough), Effort::rough);
  }

  /// Jensen's inequality holds within each cell of the activity too. The sum over the cells is taken both as
  /// it stands and as the union bound less what each cell saves, which is better when they save little.
  Risk risk_by_cells(const Nodes& nodes, double level, NodeErrors logs, Effort effort) const {
    const Risk risk = risk_of(logs);
    if (!has_activity(logs) || risk.misses == 0) return risk;
    const NodePair pair = unexcited_pair(nodes, level);
    const ActivityCells cells(pair, link_[1]);
    if (!are_clustered(cells, std::exp(logs.false_alarm), std::exp(risk.total))) return risk;

    const std::vector<double> chances = cells.probabilities();
    const std::vector<Bracket> fires = cells.one_fires(effort);
    double direct = unexcited_ * std::exp(nodes.unexcited.log_infinite());
    double from_union = unexcited_ * std::exp(logs.false_alarm);
    const double rounding = cell_rounding * from_union;
    for (std::size_t i = 0; i < chances.size(); ++i) {
      const auto some = [&](double one) { return chances[i] * any_of(unexcited_, one / chances[i]); };
      direct += some(fires[i].upper);
      from_union -= unexcited_ * fires[i].lower - some(fires[i].lower);
    }
    return with_total(risk.misses,
                      std::min(risk.false_alarms, std::log(std::min(direct, from_union + rounding))));
  }

  /// P(some miss) + P(some false alarm) − P(both), with each part bounded on its safe side.
  double lower_from(double level, LogProbability miss, LogProbability false_alarm, double upper) const {
    const double misses = some_miss(level, std::exp(miss.lower), upper);
    const double false_alarms =
        some_false_alarm(level, {miss.upper, false_alarm.upper}, std::exp(false_alarm.lower), upper);
    double both = std::min(misses, false_alarms);
    if (both > worthwhile_gain * upper) {
      const Nodes& nodes = exact_nodes();
      const std::vector<Atom> unlinked = outputs_.given_link(false);
      const double pair =
          std::exp(nodes.unexcited.log_infinite()) +
          both_happen(pair_of(nodes, level, {&unlinked, &nodes.linked, &unlinked, &nodes.linked}),
                      Side::below, Side::at_least)
              .upper;
      // Given one miss, Jensen's inequality bounds the chance of some false alarm.
      const double one = std::exp(miss.upper);
      both = std::min(both, excited_ * one * any_of(unexcited_, pair / one));
    }
    return misses + false_alarms - both;
  }

  /// The tails of the sum of two nodes' inputs, whose β-nodes have these laws given one link and two.
  Tails sum_of_two(const std::vector<Atom>& one_link, const std::vector<Atom>& two_links,
                   double level) const {
    std::vector<Atom> law = add_scaled({{0, link_[0] * link_[0]}}, one_link, 2 * link_[0] * link_[1]);
    law = add_scaled(std::move(law), two_links, link_[1] * link_[1], 2);
    return SumTails(law, beta_nodes_, outputs_.resolved()).at(2 * level, Precision::rough);
  }

  /// Bounds on the chance that two given excited nodes both miss, for s ≥ 2. They cannot unless their mean
  /// does, and that cheap upper bound stands if `suffices` accepts it.
  Bracket both_miss(double level, const std::function<bool(double)>& suffices) const {
    const std::array laws{outputs_.given_links(0), outputs_.given_links(1), outputs_.given_links(2)};
    const double cheap = std::exp(sum_of_two(laws[1], laws[2], level).below.upper);
    if (suffices(cheap)) return {0, cheap};
    const Nodes& nodes = exact_nodes();
    const Bracket both = both_happen(pair_of(nodes, level, {&laws[0], &laws[1], &laws[1], &laws[2]}),
                                     Side::below, Side::below);
    return {std::max(both.lower - 2 * std::exp(nodes.excited.log_infinite()), 0.0),
            std::min(both.upper, cheap)};
  }

  double some_miss(double level, double miss, double error) const {
    if (excited_ == 1 || miss == 0) return miss;
    const auto lower = [&](double two) { return some_happen_at_least(excited_, miss, two); };
    const auto suffices = [&](double two) {
      return std::min(excited_ * miss, 1.0) - lower(two) <= worthwhile_gain * error;
    };
    return lower(both_miss(level, suffices).upper);
  }

  /// The bound that is reported, which takes Hunter's bound for the misses where two often come together.
  double upper_from(double level, NodeErrors logs) const {
    const Risk risk = risk_by_cells(exact_nodes(), level, logs, Effort::precise);
    const double miss = std::exp(logs.miss);
    // The cheap bound on a pair is several times too high, so it has to promise much.
    const auto is_worthwhile = [&](double gain) {
      return gain > 20 * worthwhile_gain * reported_upper(risk.total);
    };
    if (excited_ == 1 || !is_worthwhile(excited_ * miss)) return reported_upper(risk.total);
    const double two =
        both_miss(level, [&](double most) { return !is_worthwhile((excited_ - 1) * most); }).lower;
    const double misses = miss + (excited_ - 1) * std::max(miss - two, 0.0);
    return reported_upper(with_total(std::min(risk.misses, std::log(misses)), risk.false_alarms).total);
  }

  double some_false_alarm(double level, NodeErrors logs, double false_alarm, double error) const {
    if (unexcited_ <= 1 || false_alarm == 0) return unexcited_ * false_alarm;
    const Nodes& nodes = exact_nodes();
    const double both = std::exp(sum_of_two(nodes.any, nodes.any, level).at_least.upper);
    const double lower = any_of_at_least(unexcited_, false_alarm, both);
    if (!has_activity(logs) || any_of(unexcited_, false_alarm) - lower <= worthwhile_gain * error)
      return lower;

    const NodePair pair = unexcited_pair(nodes, level);
    const ActivityCells cells(pair, link_[1]);
    const double finite = std::max(false_alarm - std::exp(nodes.unexcited.log_infinite()), 0.0);
    const std::vector<Bracket> one = cells.one_fires(Effort::precise);
    const std::vector<double> two = cells.both_fire();
    double direct = 0;
    double from_union = unexcited_ * finite * (1 - cell_rounding);
    for (std::size_t i = 0; i < one.size(); ++i) {
      direct += any_of_at_least(unexcited_, one[i].lower, two[i]);
      from_union -= unexcited_ * one[i].upper - any_of_at_least(unexcited_, one[i].upper, two[i]);
    }
    return std::max({lower, direct, from_union});
  }

  /// Off a lattice, thresholds are round numbers that are fine enough for the bound not to tell them apart.
  Grid grid() const {
    double furthest = 0;
    for (const Atom& y : search_.any) {
      // A normal density has underflowed 40 standard deviations out.
      if (!std::isinf(y.value)) furthest = std::max(furthest, std::abs(y.value) + 40 * std::sqrt(y.variance));
    }
    const std::optional<double> unit =
        is_coarsened_ && scores_.are_whole() ? std::optional(1.0) : search_.unexcited.unit();
    // A step is 1e-4 of a standard deviation, but a threshold keeps to 12 digits and within the doubles.
    const double finest =
        std::max({1e-4 * of_unexcited_.deviation, 1e-11 * std::abs(of_unexcited_.mean), 1e-120});
    const double spacing = unit.value_or(std::pow(10.0, std::floor(std::log10(finest))));
    const Count steps =
        std::llround(std::min(furthest * static_cast<double>(beta_nodes_) / spacing, 1e17)) + 1;
    Grid grid{.spacing = spacing, .steps = {-steps, steps}, .is_lattice = unit.has_value()};
    for (std::size_t i = 0; !few_sums_.empty() && i <= few_sums_.size(); ++i) {
      const double step = std::clamp(std::ceil(middle_of_gap(i) / spacing), -1e17, 1e17);
      grid.gaps.push_back(grid.steps.clamp(std::llround(step)));
    }
    return grid;
  }

  NodeOutputs outputs_;
  Setting setting_;
  std::array<double, 2> link_;  ///< the chances of no link and of a link
  bool is_coarsened_;
  Nodes search_;
  std::vector<double> few_sums_;
  mutable std::optional<Nodes> exact_;
};

}  // namespace

std::unique_ptr<const NeuronalError> general_outputs_error(NodeOutputs outputs, const Setting& setting,
                                                           Scores scores, Effort effort) {
  return std::make_unique<GeneralOutputsError>(std::move(outputs), setting, std::move(scores), effort);
}

}  // namespace antiphon::detail
