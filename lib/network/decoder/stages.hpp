#pragma once

#include <functional>
#include <span>
#include <vector>

#include "network/decoder/likelihood.hpp"
#include "numerics/parallel.hpp"
#include "numerics/random/random.hpp"

/// The searches from which the decoder is made. Each has a file of its own.
namespace antiphon::detail {

/// Below these odds, taking a node as a Poisson count changes its messages by a few percent at most.
inline constexpr double lumped_odds = 0.02;

/// How long one run of belief propagation goes on.
struct PropagationEffort {
  double dismissed;  ///< how many excited nodes its shortlist may be expected to lack
  int sweeps;
  double damping;  ///< the share of its old value that a message keeps
  double settled;  ///< it stops when no belief moves by more
};

/// The chance that each of some nodes is excited.
struct Beliefs {
  std::vector<Count> nodes;
  std::vector<double> chances{};
  bool converged = false;
};

/// What each α-node's own links say about it, if the other nodes are as the prior has them.
struct Screening {
  std::vector<double> messages;  ///< of each β-node, to any node linked to it
  std::vector<double> log_odds;  ///< of each α-node, from those messages
};

/// Belief propagation among these α-nodes, from the screening on, with the others taken as unexcited. If the
/// size of the set is known, the beliefs are made to add up to it. With `conditioned`, each β-node knows that
/// total too, and so speaks to the nodes that it is not linked to. Dense links need that, or all β-nodes
/// count the same evidence.
Beliefs propagate_beliefs(const Likelihood& likelihood, Links links, std::vector<Count> nodes,
                          const Screening& screening, bool conditioned, const PropagationEffort& effort,
                          Random& random, const Cancellation& cancellation);

/// From `start`, makes the set likelier by swapping one node at a time, or under a prevalence also by adding
/// or dropping one, until that fails. It tries the `hinted` nodes, and those of the whole network that would
/// do most good if they were added.
CostedSet climb(const Likelihood& likelihood, Links links, std::vector<Count> start,
                std::span<const Count> hinted);

/// The likeliest set seen on a random walk among the increasing `start` and the `hinted` nodes. Each step
/// replaces one member by the node that gains most with some noise added, so the walk can leave a set that no
/// swap improves.
std::vector<Count> walk(const Likelihood& likelihood, Links links, std::span<const Count> start,
                        std::span<const Count> hinted, Random& random);

/// Receives a set, in no particular order, and its cost. Returns the limit from then on, which may only fall.
using FoundSet = std::function<double(std::span<const Count> nodes, double cost)>;

/// Branch and bound. Passes every set that costs at most `limit` to `found`, once, and skips only those that
/// a bound shows to cost more. It takes what it does from `work`, about one unit for each link that it reads,
/// and returns whether it finished before that ran out.
bool list_sets(const Likelihood& likelihood, Links links, double limit, double& work, const FoundSet& found,
               const Cancellation& cancellation);

}  // namespace antiphon::detail
