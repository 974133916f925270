#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "antiphon/error.hpp"
#include "finite/node_outputs.hpp"
#include "numerics/effort.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// The least upper bound that is reported for an error that is not 0. Below it, terms of the sums underflow.
inline constexpr double negligible_error = 1e-280;

/// The upper bound with this logarithm, within the range that is reported.
double reported_upper(double log_upper);

/// The Dawson–Sankoff lower bound on the chance that some of n alike events happen, from the chance of one
/// and (an upper bound on) that of two together.
double some_happen_at_least(double n, double one, double two);

/// The logarithms of an upper bound on the error at one step of a search, and of its two parts.
struct Risk {
  double misses;        ///< never falls from one step to the next
  double false_alarms;  ///< never rises
  double total;         ///< at least the sum of the parts (or else 1), less their product if they `overlap`
  bool overlap = false;
};

/// The step with the least total, and that total.
struct LeastRisk {
  Count step;
  double total;
};

/// Searches `range` outwards from `start`. The total may have steps and several dips, but its parts are
/// monotone, and so rule out all but a few stretches.
LeastRisk least_risk(const std::function<Risk(Count)>& risk, Count start, Count stride, Range range);

/// The full upper bound is that of `NeuronalError::at`, and the quick one may be barely above it.
enum class Tightness { quick, full };

/// The one-step error of the neuronal or separate rule on one kind of network, at any threshold.
class NeuronalError {
 public:
  NeuronalError(const NeuronalError&) = delete;
  NeuronalError& operator=(const NeuronalError&) = delete;
  virtual ~NeuronalError() = default;

  virtual ErrorProbability at(double threshold) const = 0;

  virtual double upper(double threshold, Tightness tightness) const = 0;

  /// A cheap estimate of the upper bound, with its parts, for searches.
  virtual Risk risk(double threshold) const = 0;

  /// The threshold with the least upper bound, and the logarithm of an estimate of that bound.
  struct Best {
    double threshold;
    double log_upper;
  };
  Best best() const;

  /// The spacing of the thresholds that differ, if the bound changes markedly from each to the next.
  std::optional<double> coarse_spacing() const;

 protected:
  NeuronalError(const Setting& setting, Scores scores, Effort effort);

  /// The sums worth trying as a threshold: `origin` plus `spacing` times each step of `steps`.
  struct Grid {
    double origin = 0;
    double spacing = 1;
    Range steps{};
    /// Whether no sum lies between them.
    bool is_lattice = true;
    /// If a node's sum takes few values, a step in each gap between them. The bound is level in a gap.
    std::vector<Count> gaps{};
  };

  /// Rounds a number of steps, and keeps it well within the range of `descend`.
  static Count whole_steps(double steps) { return std::llround(std::clamp(steps, -1e17, 1e17)); }

  /// log miss and log false alarm, or cheap estimates of them.
  struct NodeErrors {
    double miss;
    double false_alarm;
  };
  virtual NodeErrors log_node_errors(double threshold) const = 0;

  /// The bound s·miss + (M − s)·false alarm, which is cheap and never underflows.
  Risk union_risk(NodeErrors logs) const;

  /// Whether `sharper_risk`, a dearer estimate that is closer to the bound, may lie well below `risk` here.
  virtual bool has_sharper_risk(double /*threshold*/) const { return false; }
  virtual Risk sharper_risk(double threshold) const { return risk(threshold); }

  Scores scores_;
  Count beta_nodes_;
  double excited_;
  double unexcited_;
  /// Where the union bound is below this, its best threshold is as good as any.
  double union_suffices_ = negligible_error;
  Grid grid_{};
  /// Of one node's sum of scores.
  Moments of_excited_{};
  Moments of_unexcited_{};

 private:
  double threshold_at(Count step) const;
  Best best_of_gaps() const;
  LeastRisk search(const std::function<Risk(double)>& risk_at, Count from, Count stride,
                   Count resolution) const;

  Effort effort_;
};

/// Picks the method that suits the setting, whose rule counts as the neuronal one unless it is the separate
/// one. With rough effort the result serves only a search.
std::unique_ptr<const NeuronalError> neuronal_error(const Channel& channel, const Setting& setting,
                                                    Effort effort = Effort::precise);

/// For independent links and scores with one positive value and at most one other, which is 0 or −∞.
/// Otherwise it is null.
std::unique_ptr<const NeuronalError> binary_outputs_error(const NodeOutputs& outputs, const Setting& setting,
                                                          const Scores& scores, Effort effort);

/// Weights for a firing β-node linked to neither, to a given one alone, or to both of two excited nodes.
struct PairLinks {
  double neither;
  double one;
  double both;
};

/// For each number m in `firing`, the chance that both nodes have fewer than d ≥ 1 links among m firing
/// β-nodes, with an absolute error of a few times e^−nats. Empty if that takes more than `work` steps.
std::optional<std::vector<double>> both_miss_given_firing(PairLinks links, Count d, Range firing, double nats,
                                                          double work);

/// For independent links and any scores.
std::unique_ptr<const NeuronalError> general_outputs_error(NodeOutputs outputs, const Setting& setting,
                                                           Scores scores, Effort effort);

/// For a fixed number of links. Throws InvalidInput unless the scores have two values, and the higher is as
/// likely at every input u ≥ 1 and no likelier at u = 0.
std::unique_ptr<const NeuronalError> fixed_links_error(const Channel& channel, const Setting& setting,
                                                       Scores scores, Effort effort);

}  // namespace antiphon::detail
