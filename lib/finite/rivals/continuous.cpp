#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "antiphon/families.hpp"
#include "channel/density.hpp"
#include "channel/state.hpp"
#include "finite/rivals/scored_outputs.hpp"

namespace antiphon::detail {
namespace {

/// How many deviations out a normal tail falls below the cut.
double normal_reach(Depth depth) { return std::sqrt(2 * cut_nats(depth)); }

/// Rows on the points y = inputs.first + j·width within `reach` of each input, with mass(y − u) at each.
template <class Mass>
OutputRows on_grid(Range inputs, double width, double reach, Mass mass) {
  OutputRows grid;
  Count last = 0;
  for (Count u = inputs.first; u <= inputs.last; ++u) {
    const auto offset = static_cast<double>(u - inputs.first);
    const Range points{std::llround((offset - reach) / width), std::llround((offset + reach) / width)};
    for (Count j = grid.values.empty() ? points.first : std::max(points.first, last + 1); j <= points.last;
         ++j)
      grid.values.push_back(static_cast<double>(inputs.first) + static_cast<double>(j) * width);
    last = points.last;
    const Count end = std::ssize(grid.values);
    OutputRow& row = grid.chances.emplace_back(Range{end - points.size(), end - 1});
    for (Count j = points.first; double& chance : row.values)
      chance = mass(std::fma(static_cast<double>(j++), width, -offset));
  }
  return grid;
}

OutputRows normal_cells(double sigma, Range inputs, double width, Depth depth) {
  const auto tail = [&](double x) { return std::erfc(x / sigma / std::numbers::sqrt2) / 2; };
  return on_grid(inputs, width, normal_reach(depth) * sigma,
                 [&](double y) { return tail(std::abs(y) - width / 2) - tail(std::abs(y) + width / 2); });
}

/// One cell of a user's density.
struct OutputCell {
  double centre;
  CellError error;
  /// For each input, its chance, and the part of it that says no more about the input wherever y lies.
  std::vector<double> chances;
  std::vector<double> common_parts;
};

/// The four-point Gauss rule on [−1, 1], and both ends.
constexpr std::array points{
    -1.0, -0.8611363115940526, -0.3399810435848563, 0.3399810435848563, 0.8611363115940526, 1.0};
constexpr std::array point_weights{
    0.0, 0.3478548451374538, 0.6521451548625461, 0.6521451548625461, 0.3478548451374538, 0.0};
using Samples = std::array<double, points.size()>;

OutputCell cell_of(std::span<const OutputLaw> rows, std::size_t panel, double centre, double radius) {
  OutputCell cell{centre, {0, radius}, {}, {}};
  std::vector<Samples> densities(rows.size());
  Samples totals{};
  double total = 0;
  for (std::size_t u = 0; u < rows.size(); ++u) {
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      densities[u][i] = std::max(interpolated_density(rows[u], panel, centre + radius * points[i]), 0.0);
      totals[i] += densities[u][i];
      mass += radius * point_weights[i] * densities[u][i];
      moment += radius * point_weights[i] * densities[u][i] * radius * points[i];
    }
    cell.chances.push_back(mass);
    total += mass;
    if (mass > 0) cell.error.bias = std::max(cell.error.bias, std::abs(moment) / mass);
  }
  for (Samples& shares : densities) {
    for (std::size_t i = 0; i < points.size(); ++i) shares[i] = totals[i] > 0 ? shares[i] / totals[i] : 0;
    // Between these points a parabola dips below the least sample by under a sixth of their range.
    const auto [least, greatest] = std::ranges::minmax(shares);
    cell.common_parts.push_back(total * std::max(least - (greatest - least) / 6, 0.0));
  }
  return cell;
}

/// About `wanted` cells, none of which crosses the edge of a panel.
std::vector<OutputCell> density_cells(const Channel& channel, Range inputs, double wanted) {
  const Matrix& matrix = *state_of(channel).matrix();
  const std::vector<double> edges = panel_edges(matrix.values);
  std::vector<OutputLaw> rows;
  for (Count u = inputs.first; u <= inputs.last; ++u) rows.push_back({matrix.values, matrix.rows[u]});

  // A panel's loss goes as its mass over the square of its number of cells, so cube roots minimise the sum.
  std::vector<double> needs(edges.size() - 1);
  double need = 0;
  for (std::size_t panel = 0; panel < needs.size(); ++panel) {
    for (const OutputLaw& row : rows) {
      for (std::size_t i = 0; i < nodes_per_panel; ++i)
        needs[panel] += row.probabilities[panel * nodes_per_panel + i];
    }
    need += needs[panel] = std::cbrt(needs[panel]);
  }
  std::vector<OutputCell> cells;
  for (std::size_t panel = 0; panel < needs.size(); ++panel) {
    // A third of the cells go to all panels alike, since even a rare wide one widens a margin. Four cells
    // take as many points as a panel has nodes.
    const double share = (2 * needs[panel] / need + 1 / static_cast<double>(needs.size())) / 3;
    const Count parts = std::max<Count>(4, std::llround(wanted * share));
    const double radius = (edges[panel + 1] - edges[panel]) / static_cast<double>(2 * parts);
    for (Count i = 0; i < parts; ++i)
      cells.push_back(cell_of(rows, panel, edges[panel] + static_cast<double>(2 * i + 1) * radius, radius));
  }
  return cells;
}

bool is_on_panels(const Channel& channel) {
  const ChannelState& state = state_of(channel);
  return state.shape().kind == RowKind::quadrature && !panel_edges(state.matrix()->values).empty();
}

}  // namespace

Rows normal_rows(double sigma, Range inputs, Depth depth, Resolution resolution) {
  // A width that divides ½ gives all rows one shape, and puts the finer channel's log-ratios on a lattice.
  const auto fitted = [](double width) { return width < 0.5 ? 0.5 / std::ceil(0.5 / width) : width; };
  // Cells add noise of variance width²/12.
  if (resolution.kind == Resolution::coarser)
    return normal_cells(sigma, inputs, fitted(sigma * std::sqrt(12 * resolution.tolerance)), depth).chances;

  // A normal law on a grid, plus normal noise of 1.25 times its spacing, is normal within a factor 1 ± 1e-12,
  // by Poisson's summation formula. The finer channel is the first part alone.
  constexpr double blur = 1.25;
  const double width = fitted(sigma * std::sqrt(resolution.tolerance) / blur);
  const double deviation = std::sqrt(sigma * sigma - blur * blur * width * width);
  const double peak = (1 - 1e-12) * width / deviation * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const auto mass = [&](double y) { return peak * std::exp(-std::pow(y / deviation, 2) / 2); };
  return on_grid(inputs, width, normal_reach(depth) * deviation, mass).chances;
}

bool has_density(const Channel& channel) {
  const ChannelState& state = state_of(channel);
  return state.shape().kind == RowKind::normal || (is_on_panels(channel) && !state.has_given_values());
}

OutputRows narrow_cells(const Channel& channel, Range inputs, double typical_input, Depth depth) {
  // The margin for cells of this share of the output's size costs about a tenth of a bound.
  constexpr double share = 0.004;
  if (state_of(channel).shape().kind == RowKind::normal) {
    const double sigma = state_of(channel).shape().sigma;
    const double radius = share * std::hypot(sigma, typical_input) / 2;
    OutputRows cells = normal_cells(sigma, inputs, 2 * radius, depth);
    // A log-density of slope at most a moves the mean by at most a·radius²/3.
    const double slope = (normal_reach(depth) + 2 * radius / sigma) / sigma;
    cells.cell_errors.assign(cells.values.size(), {std::min(slope * radius * radius / 3, radius), radius});
    return cells;
  }
  // Most of a density lies within six times its size.
  const std::vector<OutputCell> cells = density_cells(channel, inputs, 12 / share);
  OutputRows found{Rows(inputs.size(), OutputRow({0, std::ssize(cells) - 1})), {}, {}};
  for (const OutputCell& cell : cells) {
    for (std::size_t u = 0; u < cell.chances.size(); ++u)
      found.chances[u][std::ssize(found.values)] = cell.chances[u];
    found.values.push_back(cell.centre);
    found.cell_errors.push_back(cell.error);
  }
  return found;
}

Channel without_density(const Channel& channel, Count s, Resolution::Kind kind) {
  if (!is_on_panels(channel)) return channel;
  const Count last = std::min<Count>(s, std::ssize(state_of(channel).matrix()->rows) - 1);
  // The coarser channel loses in the square of a cell's width, but the finer one gains in the width itself.
  const std::vector<OutputCell> cells =
      density_cells(channel, {0, last}, kind == Resolution::coarser ? 200 : 2000);
  Matrix matrix{.saturates = true};
  for (Count u = 0; u <= last; ++u) {
    // What is not common to the whole cell goes to an output that gives the input away.
    std::vector<double>& row = matrix.rows.emplace_back(kind == Resolution::finer ? last + 1 : 0);
    double total = 0;
    for (const OutputCell& cell : cells) {
      row.push_back(kind == Resolution::finer ? std::min(cell.common_parts[u], cell.chances[u])
                                              : cell.chances[u]);
      if (kind == Resolution::finer) row[u] += cell.chances[u] - row.back();
      total += cell.chances[u];
    }
    for (double& chance : row) chance /= total;
  }
  return matrix_channel(std::move(matrix), channel.name());
}

}  // namespace antiphon::detail
