#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"

namespace antiphon::detail {

/// β-nodes whose outputs add the same weight to the score of a linked α-node.
struct Group {
  double weight;
  double size;

  /// What `links` links into the group add. An infinite weight demands all of them, or forbids any.
  double score(double links) const {
    if (std::isfinite(weight)) return weight * links;
    return links == (weight > 0 ? size : 0) ? 0 : -std::numeric_limits<double>::infinity();
  }
};

/// The outputs of one step, as far as scores depend on them. Scores are always summed group by group, so that
/// α-nodes with the same numbers of links tie exactly.
struct Response {
  std::vector<Group> groups{};
  /// The group of each β-node, where they are told apart and not `distinct`.
  std::vector<std::uint32_t> group_of{};
  /// Whether each β-node is a group of its own, with a finite weight.
  bool distinct = false;

  /// A rival's height is its score less this.
  double bar = 0;
  /// The chance that a rival of height 0 wins its tie.
  double tie_chance = 1;

  /// The score of an α-node linked to these β-nodes, in increasing order.
  double score(std::span<const std::uint32_t> linked) const;
};

/// The response in which β-node k has weight `weights[k]`.
Response group_weights(std::span<const double> weights, bool distinct);

}  // namespace antiphon::detail
