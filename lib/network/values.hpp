#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"

/// Picking from a list of values, one for each node.
namespace antiphon::detail {

/// The places of the `count` largest values, or of all if there are fewer. Among equals the earlier counts as
/// larger. The least of them comes first, and the others are in no particular order.
std::vector<Count> largest(std::span<const double> values, std::size_t count);

/// Element k of a list is `values[places[k]]`.
struct DistinctValues {
  std::vector<double> values;  ///< in the order in which they first appear
  std::vector<std::uint32_t> places;
};

/// It gives up once it has found more than `most`.
DistinctValues distinct_values(std::span<const double> list, std::size_t most = SIZE_MAX);

}  // namespace antiphon::detail
