#pragma once

#include "antiphon/network.hpp"
#include "numerics/require.hpp"
#include "simulate/bit_matrix.hpp"

namespace antiphon::detail {

/// Refuses a network that cannot be built, before it is allocated.
inline void require_buildable(Count M, Count N) {
  require(M >= 1 && N >= 1, "M = {} and N = {} must both be at least 1", M, N);
  require_within_limit("the size in bytes of a built network", BitMatrix::bytes(M, N), max_network_bytes);
  require_within_limit("the number of α-nodes in a built network", static_cast<double>(M), max_built_nodes);
  require_within_limit("the number of β-nodes in a built network", static_cast<double>(N), max_built_nodes);
}

}  // namespace antiphon::detail
