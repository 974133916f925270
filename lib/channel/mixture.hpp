#pragma once

#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/input_law.hpp"
#include "channel/state.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {

/// The input that a β-node receives from all but `left_out` of the excited nodes: U for 0, V for 1.
CountLaw count_law(InputLaw law, Count left_out = 0);

/// The output laws of a β-node given how many of some chosen excited nodes are linked to it.
struct LinkLaws {
  std::vector<double> values;
  /// given[k][j] = E p(output j | W + k), where W is the input from the other excited nodes.
  std::vector<std::vector<double>> given;
};

/// The laws for k = 0, …, chosen ≤ s linked nodes, on common outputs: P for chosen = 0, and P₀ and P₁ for
/// chosen = 1. Each cell has full relative accuracy down to about cut(depth).
LinkLaws link_laws(const Channel& channel, InputLaw law, Count chosen, Depth depth);

}  // namespace antiphon::detail
