#pragma once

#include <functional>
#include <span>

#include "network/decoder/likelihood.hpp"
#include "numerics/cancellation.hpp"

namespace antiphon::detail {

/// Receives a set, in no particular order, and its cost. Returns the limit from then on, which may only fall.
using FoundSet = std::function<double(std::span<const Node> nodes, double cost)>;

/// Passes every set that costs at most `limit` to `found`, once, and skips only those that a bound shows to
/// cost more. It takes what it does from `work`, about one unit for each link that it reads, and returns
/// whether it finished before that ran out.
bool list_sets(const Likelihood& likelihood, Links links, double limit, double& work, const FoundSet& found,
               const Cancellation& cancellation);

}  // namespace antiphon::detail
