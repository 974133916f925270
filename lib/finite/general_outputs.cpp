#include "finite/general_outputs.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/log_scale.hpp"
#include "numerics/sums/sum_tails.hpp"

namespace antiphon::detail {
namespace {

/// The law of a·y for one node, and of (a + a′)·y for two, from the laws of y given one link and two.
std::vector<Atom> one_node(const std::vector<Atom>& linked, double theta) {
  std::vector<Atom> law{{0, 1 - theta}};
  add_scaled(law, linked, theta);
  return law;
}

std::vector<Atom> two_nodes(const std::vector<Atom>& one_link, const std::vector<Atom>& two_links,
                            double theta) {
  std::vector<Atom> law{{0, (1 - theta) * (1 - theta)}};
  add_scaled(law, one_link, 2 * theta * (1 - theta));
  add_scaled(law, two_links, theta * theta, 2);
  return law;
}

class GeneralOutputsError final : public NeuronalError {
 public:
  GeneralOutputsError(const NodeOutputs& outputs, const Setting& setting)
      : NeuronalError(setting),
        outputs_(outputs),
        theta_(setting.theta),
        excited_node_(one_node(outputs.linked, theta_), setting.N),
        unexcited_node_(one_node(outputs.any, theta_), setting.N) {
    of_excited_ = moments(one_node(outputs.linked, theta_));
    of_unexcited_ = moments(one_node(outputs.any, theta_));
    grid_ = grid();
    union_suffices_ = grid_.is_lattice ? 1e-8 : 1e-5;
  }

  ErrorProbability at(double threshold) const override {
    const LogProbability miss = excited_node_.at(threshold, Effort::precise).below;
    const LogProbability false_alarm = unexcited_node_.at(threshold, Effort::precise).at_least;
    const double upper = reported_upper(risk_of({miss.upper, false_alarm.upper}).total);
    const double lower = std::max(some_miss(threshold, std::exp(miss.lower)),
                                  some_false_alarm(threshold, std::exp(false_alarm.lower)));
    return {
        {std::min(lower, upper), upper}, threshold, std::exp(miss.estimate), std::exp(false_alarm.estimate)};
  }

  double upper(double threshold, Effort effort) const override {
    return reported_upper(risk_of(upper_node_errors(threshold, effort)).total);
  }

 private:
  NodeErrors upper_node_errors(double threshold, Effort effort) const {
    return {excited_node_.at(threshold, effort).below.upper,
            unexcited_node_.at(threshold, effort).at_least.upper};
  }

  NodeErrors log_node_errors(double threshold) const override {
    return upper_node_errors(threshold, Effort::rough);
  }

  Risk risk(double threshold) const override { return risk_of(log_node_errors(threshold)); }

  /// Given Y the unexcited nodes are independent, so by Jensen's inequality some false alarm is at most as
  /// likely as if they were independent outright.
  Risk risk_of(NodeErrors logs) const {
    Risk risk = union_risk(logs);
    if (risk.total == log_zero) return risk;
    risk.misses = std::min(risk.misses, 0.0);
    if (risk.false_alarms > -40) risk.false_alarms = std::log(any_of(unexcited_, std::exp(logs.false_alarm)));
    const double left_out = (excited_ + unexcited_) * static_cast<double>(beta_nodes_) * outputs_.left_out;
    risk.total = std::min(log_add(log_add(risk.misses, risk.false_alarms), std::log(left_out)), 0.0);
    return risk;
  }

  /// Two nodes cannot both be on one side of the threshold unless their mean is.
  double some_miss(double threshold, double miss) const {
    if (excited_ == 1 || miss == 0) return miss;
    const SumTails pair(two_nodes(outputs_.given[1], outputs_.given[2], theta_), beta_nodes_);
    return some_happen_at_least(excited_, miss, std::exp(pair.at(2 * threshold, Effort::rough).below.upper));
  }

  double some_false_alarm(double threshold, double false_alarm) const {
    if (unexcited_ <= 1 || false_alarm == 0) return unexcited_ * false_alarm;
    const SumTails pair(two_nodes(outputs_.any, outputs_.any, theta_), beta_nodes_);
    const double both = std::exp(pair.at(2 * threshold, Effort::rough).at_least.upper);
    return some_happen_at_least(unexcited_, false_alarm, both);
  }

  Moments moments(const std::vector<Atom>& law) const {
    double mean = 0;
    for (const Atom& atom : law) mean += atom.mass * atom.value;
    double variance = 0;
    for (const Atom& atom : law) variance += atom.mass * (std::pow(atom.value - mean, 2) + atom.variance);
    const auto n = static_cast<double>(beta_nodes_);
    return {n * mean, std::sqrt(n * variance)};
  }

  /// Off a lattice, thresholds are round numbers that are fine enough for the bound not to tell them apart.
  Grid grid() const {
    double furthest = 0;
    for (const Atom& y : outputs_.any)
      furthest = std::max(furthest, std::abs(y.value) + 40 * std::sqrt(y.variance));
    furthest *= static_cast<double>(beta_nodes_);
    const double finest =
        std::max({1e-4 * of_unexcited_.spread, 1e-11 * std::abs(of_unexcited_.mean), 1e-120});
    const double unit = unexcited_node_.unit().value_or(std::pow(10.0, std::floor(std::log10(finest))));
    const Count steps = std::llround(std::min(furthest / unit, 1e17)) + 1;
    return {unit, unexcited_node_.unit().has_value(), {-steps, steps}};
  }

  NodeOutputs outputs_;
  double theta_;
  SumTails excited_node_;
  SumTails unexcited_node_;
};

}  // namespace

std::unique_ptr<const NeuronalError> general_outputs_error(const NodeOutputs& outputs,
                                                           const Setting& setting) {
  return std::make_unique<GeneralOutputsError>(outputs, setting);
}

}  // namespace antiphon::detail
