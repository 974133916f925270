#pragma once

#include <array>
#include <vector>

#include "antiphon/setting.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// The laws of a β-node's output that the α-nodes see, with a normal output kept as such.
struct NodeOutputs {
  std::vector<Atom> any;     ///< P
  std::vector<Atom> linked;  ///< P₁: given a link to one chosen excited node
  /// Given links to 0, 1 or 2 of two chosen excited nodes. For s = 1 it holds P₀, P₁ and nothing.
  std::array<std::vector<Atom>, 3> given;
  /// A bound on the probability of the outputs that these laws leave out.
  double left_out;
};

NodeOutputs node_outputs(const Channel& channel, const Setting& setting);

/// Adds to `law` the atoms of factor·y, with their masses times `weight`.
void add_scaled(std::vector<Atom>& law, const std::vector<Atom>& outputs, double weight, double factor = 1);

}  // namespace antiphon::detail
