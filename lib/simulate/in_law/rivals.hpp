#pragma once

#include <cstddef>
#include <span>

#include "numerics/random/random.hpp"
#include "simulate/in_law/response.hpp"

namespace antiphon::detail {

/// How many of the increasing `levels` the highest of `rivals` unexcited nodes reaches in any of the steps.
///
/// Given the outputs those nodes are independent, and only the few that could be highest are drawn, so the
/// time does not grow with their number. The answer is exact in law, and at each level it does not depend on
/// the other levels. Several steps need responses that tell the β-nodes apart.
std::size_t levels_reached(std::span<const Response> steps, Count rivals, double theta,
                           std::span<const double> levels, Random& random);

}  // namespace antiphon::detail
