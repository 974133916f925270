#pragma once

#include "antiphon/network.hpp"
#include "network/bit_matrix.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

/// The library's own way between a Network and its bits.
struct NetworkAccess {
  static const BitMatrix& links(const Network& network) { return *network.links_; }
  static Network network(std::shared_ptr<const BitMatrix> links) { return Network(std::move(links)); }
};

/// Refuses a network whose links would take these bytes, if that or either kind of node is too many.
inline void require_built_size(Count M, Count N, double bytes) {
  require(M >= 1 && N >= 1, "M = {} and N = {} must both be at least 1", M, N);
  require_within_limit("the size in bytes of a built network", bytes, max_network_bytes);
  require_within_limit("the number of α-nodes in a built network", static_cast<double>(M), max_built_nodes);
  require_within_limit("the number of β-nodes in a built network", static_cast<double>(N), max_built_nodes);
}

/// Refuses a network that cannot be built as bits, before it is allocated.
inline void require_buildable(Count M, Count N) { require_built_size(M, N, BitMatrix::bytes(M, N)); }

}  // namespace antiphon::detail
