#include "optimum/search.hpp"

#include <algorithm>

#include "antiphon/limits.hpp"
#include "numerics/require.hpp"
#include "optimum/grid.hpp"

namespace antiphon::detail {
namespace {

/// Budgets, in cells, for a scan that may stop short of the end.
constexpr double first_look = 1e7;
constexpr double second_look = 3e8;

/// How far to look, and how many digits small values need, both depend on the height of the top. Start from a
/// usual height, and look again if the curve turns out to be lower.
Samples scan(const Grid& grid, const LoadCurve& curve, double budget, bool may_stop_short) {
  constexpr double lowest_height = 1e-100;
  for (double height = 0.04;;) {
    auto [loads, complete] = grid.loads(height, budget / curve.cost);
    if ((!complete && !may_stop_short) || loads.size() < 3) {
      throw LimitExceeded(fmt::format(
          "the search for the optimum would read more probabilities p(y|u) than the limit of {:g}; "
          "take a smaller s or cap",
          budget / curve.cost));
    }
    Samples samples{std::move(loads), {}};
    samples.y.resize(samples.x.size());
    curve.evaluate(samples.x, samples.y, height);
    const double highest = std::ranges::max(samples.y);
    if (highest >= height / 4 || height == lowest_height) return samples;
    height = std::max(highest > 1e-9 * height ? highest : height * height * 1e-9, lowest_height);
  }
}

}  // namespace

Top search_loads(const ChannelState& channel, Count s, const LoadCurve& curve) {
  if (channel.shape().rows.first >= s) return {};
  const Grid grid(channel, s, curve.sums_outputs);
  const bool additive = channel.shape().values.empty() && !channel.has_given_values();
  const bool may_stop_short = grid.endless() || (additive && curve.sums_outputs);
  Samples samples = scan(grid, curve, may_stop_short ? first_look : max_scanned_cells, may_stop_short);
  if (may_stop_short && samples.y.back() > samples.y[samples.y.size() - 2]) {
    samples = scan(grid, curve, grid.endless() ? second_look : max_scanned_cells, grid.endless());
  }
  return find_top([&](std::span<const double> x, std::span<double> y) { curve.evaluate(x, y, 0); }, samples);
}

}  // namespace antiphon::detail
