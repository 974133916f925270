#include <algorithm>
#include <cmath>
#include <ranges>

#include "antiphon/capacity.hpp"
#include "antiphon/families.hpp"
#include "antiphon/kanerva.hpp"
#include "memories/patterns.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace {

double within(Count bits, Count radius) { return detail::binomial_at_least(radius + 1, bits, 0.5).no; }

void require_distance(std::string_view name, Count distance, Count N) {
  detail::require_trace_length(N);
  detail::require(distance >= 0 && distance <= N, "{} = {} is not between 0 and N = {}", name, distance, N);
}

}  // namespace

double kanerva_activation(Count N, Count radius) {
  require_distance("radius", radius, N);
  return within(N, radius);
}

Count kanerva_radius(Count N, Count M, Count locations) {
  detail::require_trace_length(N);
  detail::require(M >= 1, "M = {} is less than 1", M);
  detail::require(locations >= 1, "locations = {} is less than 1", locations);
  const double wanted = 1 / std::cbrt(2 * static_cast<double>(M) * static_cast<double>(locations));
  const auto radii = std::views::iota(Count{0}, N + 1);
  return *std::ranges::partition_point(radii, [&](Count radius) { return within(N, radius) < wanted; });
}

double kanerva_coincidence(Count N, Count radius, Count distance) {
  require_distance("radius", radius, N);
  require_distance("distance", distance, N);
  // Terms i and D − i are equal, and both factors fall from the middle outward.
  double sum = 0;
  for (Count i = (distance + 1) / 2; i <= distance; ++i) {
    const double term = detail::binomial_pmf(i, distance, 0.5) * within(N - distance, radius - i);
    sum += 2 * i == distance ? term : 2 * term;
    if (term * static_cast<double>(distance - i) <= 1e-17 * sum) break;
  }
  return std::min(sum, 1.0);
}

double kanerva_limiting_rate(double flip) {
  return capacity(bsc_channel(flip), Binomial{.s = 1, .theta = 0.5});
}

}  // namespace antiphon
