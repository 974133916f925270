#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// The sums of two α-nodes over the same β-nodes, and the level that both are held against.
struct NodePair {
  /// The joint law of a β-node's score and its links: to neither node, the first alone, the second alone, or
  /// both. A score may be −∞ on a link to a node that is asked to reach the level, but never +∞.
  std::array<std::vector<Atom>, 4> by_links;
  Count beta_nodes;
  double level;
  /// The spacing of the sums, if they are whole.
  std::optional<double> unit;
  /// The highest frequency at which the atoms stand for the true law.
  double resolved;
};

/// Whether a node's sum is asked to reach the level or to stay below it.
enum class Side { at_least, below };

/// The tilt on each node's sum. It is positive for a sum that has to reach the level, negative for one that
/// has to stay below, and 0 for one that is free.
using Tilts = std::array<double, 2>;

/// The tilt on the score of a β-node with these links, numbered as in `by_links`.
double tilt_for(Tilts tilts, std::size_t links);

/// The masses of all the atoms in order, times e^{t₁a₁y + t₂a₂y} and normalised, and the log of their total.
std::pair<std::vector<double>, double> tilted_shares(const NodePair& pair, Tilts tilts);

/// The level, which on a lattice is moved to halfway between two values.
double centre_of(const NodePair& pair);

/// The logarithm of Chernoff's bound on the chance that each sum is on the side of its tilt.
double log_chernoff(const NodePair& pair, Tilts tilts);

/// The best tilt for node 0 or 1 alone.
double single_tilt(const NodePair& pair, std::size_t node, Side side);

/// The best tilts for both nodes together, from those for each alone.
Tilts joint_tilts(const NodePair& pair, Tilts single);

}  // namespace antiphon::detail
