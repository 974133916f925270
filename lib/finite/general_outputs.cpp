// The neuronal rule for any scores. The chances that one node misses and that one fires falsely are tails of
// sums of N independent terms. Pairs of nodes and the activity of the β-nodes then show how often such
// mistakes come together.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "finite/joint_tails.hpp"
#include "finite/neuronal.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/sum_tails.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// A refinement is left out if it could move the bracket by no more than this share of the error.
constexpr double worthwhile_gain = 5e-3;

/// A bound on the rounding of a sum over cells, relative to its largest terms.
constexpr double cell_rounding = 1e-12;

/// For a search, a law with more atoms than this is coarsened.
constexpr std::size_t most_search_atoms = 1024;

/// E[1 − (1 − p)ⁿ] at its least, given E p = `one` and E p² ≤ `two`: p is then either 0 or two/one.
double any_of_at_least(double n, double one, double two) {
  if (one <= 0) return 0;
  const double p = std::min(two / one, 1.0);
  return p > 0 ? one * any_of(n, p) / p : 0;
}

/// What one β-node adds to a node's sum, from the law of its score given a link.
std::vector<Atom> per_beta_node(std::vector<Atom> linked, double theta) {
  for (Atom& y : linked) y.mass *= theta;
  linked.insert(linked.begin(), {0, 1 - theta});
  return linked;
}

/// What one node's mistakes come from: the law P₁ of the scores on an excited node's links, and the law P of
/// those on an unexcited node's.
struct Nodes {
  Nodes(const NodeOutputs& outputs, const Setting& setting)
      : Nodes(outputs.given_link(true), outputs.marginal(), setting, outputs.resolved()) {}

  Nodes(std::vector<Atom> linked_law, std::vector<Atom> any_law, const Setting& setting, double frequency)
      : resolved(frequency),
        linked(std::move(linked_law)),
        any(std::move(any_law)),
        excited(per_beta_node(linked, setting.theta), setting.N, resolved),
        unexcited(per_beta_node(any, setting.theta), setting.N, resolved) {}

  double resolved;
  std::vector<Atom> linked;
  std::vector<Atom> any;
  SumTails excited;
  SumTails unexcited;
};

/// The chances that one node misses and that one fires falsely, at one level.
struct Mistakes {
  Mistakes(const Nodes& nodes, double level, Precision precision) : level(level) {
    const Tails excited = nodes.excited.at(level, precision);
    const Tails unexcited = nodes.unexcited.at(level, precision);
    miss = excited.below;
    false_alarm = unexcited.at_least;
    smooth_width = std::min(excited.smooth_width, unexcited.smooth_width);
  }

  double level;
  LogProbability miss{};
  LogProbability false_alarm{};
  double smooth_width = 0;
};

/// The events that involve more than one node's sum, at the levels of `sums`. Each is prepared when it is
/// first needed. The first three are split by the cells of the activity.
class JointMistakes {
 public:
  enum Event { cell_alone, one_fires, both_fire, both_miss, miss_and_false_alarm, events };

  JointMistakes(const NodeOutputs& outputs, const Nodes& nodes, const NodeSums& sums)
      : sums(sums), outputs_(outputs), nodes_(nodes) {}

  const Activity& activity() {
    return activity_ ? *activity_ : activity_.emplace(JointTail::activity_of(sums, nodes_.any));
  }

  JointTail& operator[](Event event) {
    std::optional<JointTail>& tail = tails_[event];
    return tail ? *tail : tail.emplace(prepare(event));
  }

  const NodeSums sums;

 private:
  JointTail prepare(Event event) {
    const std::vector<Atom>& any = nodes_.any;
    if (event == both_fire) return {sums, {any, any, any, any}, {1, 1}, activity()};
    if (event == both_miss) {
      const std::vector<Atom> one = outputs_.given_links(1);
      return {sums, {outputs_.given_links(0), one, one, outputs_.given_links(2)}, {-1, -1}};
    }
    if (event == miss_and_false_alarm) {
      const std::vector<Atom> unlinked = outputs_.given_link(false);
      return {sums, {unlinked, nodes_.linked, unlinked, nodes_.linked}, {-1, 1}};
    }
    return {sums, {any, any}, {event == one_fires ? 1.0 : 0.0, 0}, activity()};
  }

  const NodeOutputs& outputs_;
  const Nodes& nodes_;
  std::optional<Activity> activity_;
  std::array<std::optional<JointTail>, events> tails_;
};

class GeneralOutputsError final : public NeuronalError {
 public:
  GeneralOutputsError(NodeOutputs outputs, const Setting& setting, Scores scores, Effort effort)
      : NeuronalError(setting, std::move(scores), effort),
        outputs_(std::move(outputs)),
        setting_(setting),
        is_coarsened_(outputs_.marginal().size() > most_search_atoms),
        search_(is_coarsened_ ? Nodes(coarsened(outputs_.given_link(true)), coarsened(outputs_.marginal()),
                                      setting, HUGE_VAL)
                              : Nodes(outputs_, setting)) {
    const auto n = static_cast<double>(setting.N);
    of_excited_ = moments(per_beta_node(search_.linked, setting.theta), n);
    of_unexcited_ = moments(per_beta_node(search_.any, setting.theta), n);
    if (!is_coarsened_ && std::isinf(search_.resolved)) few_sums_ = few_sums(search_.any, setting.N);
    grid_ = grid();
    // The better bound differs from the union by about its own size, which a search need not see.
    union_suffices_ = effort == Effort::rough ? HUGE_VAL : coarse_spacing() ? 1e-8 : 0;
  }

  ErrorProbability at(double threshold) const override {
    const Mistakes one(exact_nodes(), level_of(threshold), Precision::full);
    const double upper = upper_from(one);
    const double lower = upper > negligible_error ? lower_from(one, upper) : 0;
    return {{std::min(lower, upper), upper},
            threshold,
            std::exp(one.miss.estimate),
            std::exp(one.false_alarm.estimate)};
  }

  double upper(double threshold, Tightness tightness) const override {
    return upper_from({exact_nodes(), level_of(threshold),
                       tightness == Tightness::full ? Precision::full : Precision::fine});
  }

  Risk risk(double threshold) const override {
    const Mistakes one(search_, level_of(threshold), Precision::rough);
    return risk_of({one.miss.upper, one.false_alarm.upper});
  }

 private:
  using enum JointMistakes::Event;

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

  NodeErrors log_node_errors(double threshold) const override {
    const Mistakes one(search_, level_of(threshold), Precision::coarse);
    // Where few links make the law uneven, a coarse estimate may come out as 0.
    const auto guess = [](const LogProbability& p) { return std::max(p.estimate, p.upper - 1); };
    return {guess(one.miss), guess(one.false_alarm)};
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

  JointMistakes joint_near(const Nodes& nodes, double level, double margin, Effort effort) const {
    double losses = 0;
    for (const Atom& y : nodes.any) losses += y.value < 0 && !std::isinf(y.value) ? -y.value * y.mass : 0;
    const double enough =
        std::max(level + margin, 0.0) + 2 * static_cast<double>(beta_nodes_) * setting_.theta * losses;
    const std::optional<double> unit = nodes.unexcited.unit();
    const double infinite_score = unit.value_or(1) * (std::floor(enough / unit.value_or(1)) + 1);
    return {outputs_,
            nodes,
            {beta_nodes_, setting_.theta, level, margin, unit, nodes.resolved, infinite_score, effort}};
  }

  /// Where the sums are smooth, the levels within about a standard deviation share their series. Which series
  /// that is depends on the level alone, so a result does not depend on those before it.
  JointMistakes& exact_joint(const Mistakes& one) const {
    const double width = one.smooth_width > 0 ? std::exp2(std::round(std::log2(one.smooth_width))) : 0;
    const double level = width > 0 ? width * std::round(one.level / width) : one.level;
    if (joint_ && joint_->sums.level == level && joint_->sums.margin == width / 2) return *joint_;
    return joint_.emplace(joint_near(exact_nodes(), level, width / 2, Effort::precise));
  }

  /// Whether the activity can vary at all in a way that bears on two unexcited nodes.
  bool has_activity(double log_false_alarm) const {
    return unexcited_ > 1 && setting_.theta > 0 && setting_.theta < 1 &&
           log_false_alarm > std::log(negligible_error);
  }

  /// Whether false alarms come together often enough for the activity to matter beside this risk.
  bool are_clustered(JointMistakes& joint, double log_false_alarm, const Risk& risk) const {
    if (!has_activity(log_false_alarm)) return false;
    const double expected = unexcited_ * std::exp(log_false_alarm);
    return expected * expected * (joint.activity().dependence - 1) / 2 >
           worthwhile_gain * std::exp(risk.total);
  }

  bool has_sharper_risk(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    const Risk risk = risk_of(logs);
    JointMistakes joint = joint_near(search_, level_of(threshold), 0, Effort::rough);
    // A bound that is this high may have given up on the false alarms, and be mostly misses.
    return risk.total > std::log(0.5) || are_clustered(joint, logs.false_alarm, risk);
  }

  Risk sharper_risk(double threshold) const override {
    const Mistakes one(search_, level_of(threshold), Precision::rough);
    JointMistakes joint = joint_near(search_, one.level, 0, Effort::rough);
    return risk_by_cells(search_, one, joint);
  }

  /// Jensen's inequality holds within each cell of the activity too. The sum over the cells is taken both as
  /// it stands and as the union bound less what each cell saves, which is better when they save little.
  Risk risk_by_cells(const Nodes& nodes, const Mistakes& one, JointMistakes& joint) const {
    const Risk risk = risk_of({one.miss.upper, one.false_alarm.upper});
    if (risk.misses == 0 || !are_clustered(joint, one.false_alarm.upper, risk)) return risk;

    const std::vector<Bracket> cells = joint[cell_alone].at(one.level);
    const std::vector<Bracket> fires = joint[one_fires].at(one.level);
    double direct = unexcited_ * std::exp(nodes.unexcited.log_infinite());
    double from_union = unexcited_ * std::exp(one.false_alarm.upper) * (1 + cell_rounding);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto some = [&](double p) { return cells[i].upper * any_of(unexcited_, p / cells[i].upper); };
      direct += some(fires[i].upper);
      from_union -= unexcited_ * fires[i].lower - some(fires[i].lower);
    }
    return with_total(risk.misses, std::min(risk.false_alarms, std::log(std::min(direct, from_union))));
  }

  /// The bound that is reported, which takes Hunter's bound for the misses where two often come together.
  double upper_from(const Mistakes& one) const {
    JointMistakes& joint = exact_joint(one);
    const Risk risk = risk_by_cells(exact_nodes(), one, joint);
    const double miss = std::exp(one.miss.upper);
    const double error = reported_upper(risk.total);
    // The gain is at most the misses' share of the error, and at most that of Chernoff's bound on their
    // pairs, which is tens of times too high. With smaller shares than these it is seldom worthwhile.
    constexpr double least_miss_share = 0.1;
    constexpr double least_pair_share = 0.5;
    if (excited_ == 1 || excited_ * miss <= least_miss_share * error ||
        (excited_ - 1) * joint[both_miss].chernoff(one.level) <= least_pair_share * error) {
      return error;
    }
    const double two =
        joint[both_miss].at(one.level)[0].lower - 2 * std::exp(exact_nodes().excited.log_infinite());
    const double misses = miss + (excited_ - 1) * std::clamp(miss - two, 0.0, miss);
    return reported_upper(with_total(std::min(risk.misses, std::log(misses)), risk.false_alarms).total);
  }

  /// P(some miss) + P(some false alarm) − P(both), with each part bounded on its safe side.
  double lower_from(const Mistakes& one, double upper) const {
    JointMistakes& joint = exact_joint(one);
    const double negligible = worthwhile_gain * upper;
    const double misses = some_miss(one, joint, negligible);
    const double false_alarms = some_false_alarm(one, joint, negligible);
    double both = std::min(misses, false_alarms);
    if (both > negligible) {
      // Given one miss, Jensen's inequality bounds the chance of some false alarm.
      const double miss = std::exp(one.miss.upper);
      const double pair = std::exp(exact_nodes().unexcited.log_infinite()) +
                          joint[miss_and_false_alarm].at(one.level)[0].upper;
      both = std::min(both, excited_ * miss * any_of(unexcited_, pair / miss));
    }
    return misses + false_alarms - both;
  }

  double some_miss(const Mistakes& one, JointMistakes& joint, double negligible) const {
    const double miss = std::exp(one.miss.lower);
    if (excited_ == 1 || miss == 0) return miss;
    const double lower = some_happen_at_least(excited_, miss, joint[both_miss].chernoff(one.level));
    if (std::min(excited_ * miss, 1.0) - lower <= negligible) return lower;
    return std::max(lower, some_happen_at_least(excited_, miss, joint[both_miss].at(one.level)[0].upper));
  }

  /// The chance that neither of two unexcited nodes is linked to a score of −∞.
  double both_can_fire() const {
    double forbidding = 0;
    for (const Atom& y : exact_nodes().any) forbidding += y.value == -HUGE_VAL ? y.mass : 0;
    const double either_linked = setting_.theta * (2 - setting_.theta);
    return std::max(std::exp(static_cast<double>(beta_nodes_) * std::log1p(-either_linked * forbidding)),
                    least_normal);
  }

  double some_false_alarm(const Mistakes& one, JointMistakes& joint, double negligible) const {
    const double false_alarm = std::exp(one.false_alarm.lower);
    if (!has_activity(one.false_alarm.lower)) return std::min(unexcited_, 1.0) * false_alarm;
    const double finite = std::max(false_alarm - std::exp(exact_nodes().unexcited.log_infinite()), 0.0);
    const double lower = std::max(any_of_at_least(unexcited_, false_alarm, both_can_fire()),
                                  any_of_at_least(unexcited_, finite, joint[both_fire].chernoff(one.level)));
    if (any_of(unexcited_, false_alarm) - lower <= negligible) return lower;

    const std::vector<Bracket> fires = joint[one_fires].at(one.level);
    const std::vector<Bracket> both = joint[both_fire].at(one.level);
    double direct = 0;
    double from_union = unexcited_ * finite * (1 - cell_rounding);
    for (std::size_t i = 0; i < fires.size(); ++i) {
      direct += any_of_at_least(unexcited_, fires[i].lower, both[i].upper);
      from_union -= unexcited_ * fires[i].upper - any_of_at_least(unexcited_, fires[i].upper, both[i].upper);
    }
    return std::max({lower, direct, from_union});
  }

  /// Off a lattice, thresholds are round numbers that are fine enough for the bound not to tell them apart.
  Grid grid() const {
    double furthest = 0;
    for (const Atom& y : search_.any) {
      if (!std::isinf(y.value))
        furthest = std::max(furthest, std::abs(y.value) + underflow_deviations * std::sqrt(y.variance));
    }
    const std::optional<double> unit =
        is_coarsened_ && scores_.are_whole() ? std::optional(1.0) : search_.unexcited.unit();
    // A step is 1e-4 of a standard deviation, but a threshold keeps to 12 digits and within the doubles.
    const double finest =
        std::max({1e-4 * of_unexcited_.deviation, 1e-11 * std::abs(of_unexcited_.mean), 1e-120});
    const double spacing = unit.value_or(std::pow(10.0, std::floor(std::log10(finest))));
    const Count steps = whole_steps(furthest * static_cast<double>(beta_nodes_) / spacing) + 1;
    Grid grid{.spacing = spacing, .steps = {-steps, steps}, .is_lattice = unit.has_value()};
    for (std::size_t i = 0; !few_sums_.empty() && i <= few_sums_.size(); ++i) {
      grid.gaps.push_back(grid.steps.clamp(whole_steps(std::ceil(middle_of_gap(i) / spacing))));
    }
    return grid;
  }

  NodeOutputs outputs_;
  Setting setting_;
  bool is_coarsened_;
  Nodes search_;
  std::vector<double> few_sums_;
  mutable std::optional<Nodes> exact_;
  mutable std::optional<JointMistakes> joint_;
};

}  // namespace

std::unique_ptr<const NeuronalError> general_outputs_error(NodeOutputs outputs, const Setting& setting,
                                                           Scores scores, Effort effort) {
  return std::make_unique<GeneralOutputsError>(std::move(outputs), setting, std::move(scores), effort);
}

}  // namespace antiphon::detail
