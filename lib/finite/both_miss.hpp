#pragma once

#include <optional>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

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

}  // namespace antiphon::detail
