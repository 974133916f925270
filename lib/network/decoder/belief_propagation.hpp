#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "network/decoder/likelihood.hpp"
#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// The law of the number U of excited nodes among independent ones, and what a function f of U says about
/// each of them. Unlikely nodes are lumped into one Poisson count, so the work for them is constant.
class ExcitedCount {
 public:
  /// For nodes with these odds. The last of the `width` counts stands for all larger ones.
  void assign(std::span<const double> odds, std::size_t width);

  std::span<const double> law() const { return std::span(laws_).last(width_); }

  /// For each node, E[f(U) | it is not excited] / E[f(U) | it is].
  void ratios(std::span<const double> f, std::span<double> ratios);

 private:
  struct Likely {
    std::size_t place;
    double yes;
    double no;
  };

  std::size_t width_ = 0;
  std::vector<Likely> likely_;
  std::vector<double> laws_;   ///< of the lump, and then with each likely node added in turn
  std::vector<double> ahead_;  ///< E f(u + the count among the likely nodes that remain)
};

/// Belief propagation among some α-nodes, with the others taken as unexcited.
///
/// The odds of a node are its prior odds over the product of its messages. The message from β-node k is the
/// likelihood of y_k without the node over that with it, if the other nodes are independent with the odds
/// that they would have without k. β-nodes are updated one at a time, since updating all at once oscillates.
class BeliefPropagation {
 public:
  /// It starts from these odds, which include `first_messages[k]` for each link to k. If the size of the set
  /// is known, the beliefs are made to add up to it. With `conditioned`, each β-node knows that total too,
  /// and so speaks to the nodes that it is not linked to. Dense links need that, or all count the same
  /// evidence.
  BeliefPropagation(const Likelihood& likelihood, const LinkLists& nodes, std::vector<double> odds,
                    std::span<const double> first_messages, bool conditioned, Random& random);

  /// Updates every β-node, keeping the share `damping` of its old messages. Returns the largest change in a
  /// belief.
  double sweep(double damping);

  std::span<const double> odds() const { return odds_; }
  std::span<const double> beliefs() const { return beliefs_; }

 private:
  std::span<double> take_messages(std::size_t pool, std::size_t offset);
  void send_messages(std::size_t pool, std::size_t offset, double damping);
  void update(std::size_t k, double damping);
  void update_given_total(std::size_t k, double damping);
  void scale_to_total();

  const Likelihood& likelihood_;
  std::optional<std::size_t> total_;
  bool conditioned_;
  /// The nodes linked to each β-node and, if conditioned, then those not linked to each.
  LinkLists pools_;
  std::vector<double> messages_;  ///< one for each link of `pools_`
  std::vector<double> odds_;
  std::vector<double> beliefs_;
  std::vector<Node> order_;

  /// For the β-node in hand: its nodes' odds without it, and its new messages to them.
  std::vector<double> cavity_;
  std::vector<double> fresh_;
  ExcitedCount linked_;
  ExcitedCount unlinked_;
  std::vector<double> function_;
  std::vector<double> baseline_;
};

}  // namespace antiphon::detail
