#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "antiphon/error.hpp"
#include "finite/scores.hpp"
#include "numerics/effort.hpp"
#include "numerics/range.hpp"
#include "numerics/sums/atoms.hpp"

namespace antiphon::detail {

/// The least upper bound that is reported for an error that is not 0. Below it, terms of the sums underflow.
inline constexpr double negligible_error = 1e-280;

/// The upper bound with this logarithm, within the range that is reported.
double reported_upper(double log_upper);

/// The Dawson–Sankoff lower bound on the chance that some of n alike events happen, from the chance of one
/// and (an upper bound on) that of two together.
double some_happen_at_least(double n, double one, double two);

/// The law of the score of one β-node's output, jointly with its links to two chosen excited nodes (or to the
/// only one). A normal output is kept as such, and an infinite score is infinite.
class NodeOutputs {
 public:
  NodeOutputs(const Channel& channel, const Setting& setting, const Scores& scores);

  /// The law given the presence or absence of a link to one chosen excited node: P₁ and P₀.
  std::vector<Atom> given_link(bool linked) const;

  /// The law given links to 0, 1 or 2 of two chosen excited nodes, for s ≥ 2.
  std::vector<Atom> given_links(int links) const;

  /// The law P of any β-node.
  std::vector<Atom> any() const;

  /// A bound on the probability of the outputs that these laws leave out.
  double left_out() const;

  /// For a density, the highest frequency that its nodes integrate; otherwise infinite.
  double resolved() const { return resolved_; }

 private:
  void read_normal(const Channel& channel, Binomial law, Count chosen);
  void read_density();
  bool matters(std::size_t node) const;
  std::vector<Atom> mixture(std::array<double, 3> weights) const;

  double theta_;
  double second_link_;  ///< θ, or 0 if there is no second excited node
  std::vector<double> scores_;
  std::vector<std::vector<double>> given_;  ///< the probability of each score, for each number of links
  double variance_ = 0;
  double resolved_ = HUGE_VAL;
};

struct Moments {
  double mean;
  double deviation;
};

/// The mean and standard deviation of a sum of so many copies, given that each is finite.
Moments moments(const std::vector<Atom>& law, double copies = 1);

/// Neighbouring atoms merged into a few dozen normal ones with the same mass, mean and variance.
std::vector<Atom> coarsened(std::vector<Atom> law);

/// The finite sums of up to n of these scores, in increasing order, or none if there are more than a few
/// dozen.
std::vector<double> few_sums(std::vector<Atom> law, Count n);

/// The logarithms of an upper bound on the error at one step of a search, such as a threshold, and of its two
/// parts.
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

/// The one-step error of the neuronal or separate rule on one kind of network, at any threshold.
class NeuronalError {
 public:
  NeuronalError(const NeuronalError&) = delete;
  NeuronalError& operator=(const NeuronalError&) = delete;
  virtual ~NeuronalError() = default;

  virtual ErrorProbability at(double threshold) const = 0;

  /// The upper bound of `at`, or with rough effort one that may be barely above it.
  virtual double upper(double threshold, Effort effort) const = 0;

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
    /// If a node's sum takes few values, a step in each gap between them, throughout which the bound is
    /// level.
    std::vector<Count> gaps{};
  };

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
  LeastRisk search(const std::function<Risk(double)>& risk_at, Count from, Count stride, Count step) const;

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

/// Weights for a firing β-node being linked to neither, to a given one alone, or to both of two excited
/// nodes.
struct PairLinks {
  double neither;
  double one;
  double both;
};

/// For each number m in `firing`, the chance that both nodes have fewer than d ≥ 1 links among m firing
/// β-nodes, with an absolute error of a few times e^−nats. Empty if that takes more than `work` steps.
std::optional<std::vector<double>> both_miss(PairLinks links, Count d, Range firing, double nats,
                                             double work);

/// For independent links and any scores.
std::unique_ptr<const NeuronalError> general_outputs_error(NodeOutputs outputs, const Setting& setting,
                                                           Scores scores, Effort effort);

/// For a fixed number of links. Throws InvalidInput unless the scores have two values, and the higher is as
/// likely at every input u ≥ 1 and no likelier at u = 0.
std::unique_ptr<const NeuronalError> fixed_links_error(const Channel& channel, const Setting& setting,
                                                       Scores scores, Effort effort);

}  // namespace antiphon::detail
