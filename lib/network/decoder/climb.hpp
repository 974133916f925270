#pragma once

#include <span>
#include <vector>

#include "network/decoder/likelihood.hpp"
#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// The places of the `count` largest values, or of all if there are fewer, in no particular order.
std::vector<Node> largest(std::span<const double> values, std::size_t count);

/// The cost of a set.
double cost_of(const Likelihood& likelihood, Links links, std::span<const Node> nodes);

/// From `start`, makes the set likelier by swapping one node at a time, or under a prevalence also by adding
/// or dropping one, until that fails. It tries the `hinted` nodes, and those of the whole network that would
/// do most good if they were added.
CostedSet climb(const Likelihood& likelihood, Links links, std::span<const Node> start,
                std::span<const Node> hinted);

/// The likeliest set seen on a random walk among `start` and the `hinted` nodes. Each step replaces one
/// member by the node that gains most with some noise added, so the walk can leave a set that no swap
/// improves.
std::vector<Node> walk(const Likelihood& likelihood, Links links, std::span<const Node> start,
                       std::span<const Node> hinted, std::size_t steps, Random& random);

}  // namespace antiphon::detail
