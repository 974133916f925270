#include "statistics/counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "antiphon/families.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace detail {
namespace {

/// The bias that the jackknife leaves in a cell falls about as e^−m with its expected number of trials m.
constexpr double trials_per_pooled_cell = 3;

/// Keeps the share of a distant output from underflowing, so that its logarithm is finite.
constexpr double least_share = 1e-30;

/// How many levels typically give any one output: the chance that two trials agree, over the chance that they
/// agree and come from one level. It runs from 1, if the output reveals the level, to the number of levels.
double levels_per_output(const CountTable& counts) {
  std::vector<double> earlier_levels(counts.values.size());
  double within = 0;
  double between = 0;
  for (std::size_t u = 0; u < counts.cells.size(); ++u) {
    const double trials = counts.trials(u);
    for (std::size_t y = 0; y < earlier_levels.size(); ++y) {
      const double frequency = counts.cells[u][y] / trials;
      if (trials > 1) within += frequency * (counts.cells[u][y] - 1) / (trials - 1);
      between += 2 * frequency * earlier_levels[y];
      earlier_levels[y] += frequency;
    }
  }
  const auto levels = static_cast<double>(counts.cells.size());
  return within > 0 ? std::min(1 + between / within, levels) : levels;
}

}  // namespace

CountTable CountTable::of(const Channel& channel) {
  require(has_counts(channel), "{} was not made from counts, so it has no sampling error to estimate",
          channel.name());
  const Matrix& matrix = *channel.matrix();
  CountTable counts{matrix.rows, matrix.values, matrix.saturates, channel.name()};
  for (std::size_t u = 0; u < counts.cells.size(); ++u) {
    // Rounding the running total loses no trial, even if the frequencies were themselves rounded.
    double total = 0;
    for (double& cell : counts.cells[u]) {
      const double before = std::round(total);
      total += cell * static_cast<double>(matrix.trials[u]);
      cell = std::round(total) - before;
    }
  }
  return counts;
}

double CountTable::trials(std::size_t u) const { return std::reduce(cells[u].begin(), cells[u].end()); }

Channel CountTable::channel() const {
  Matrix matrix{.rows = cells, .values = values, .saturates = saturates};
  for (std::size_t u = 0; u < cells.size(); ++u) {
    const double total = trials(u);
    for (double& cell : matrix.rows[u]) cell /= total;
  }
  return matrix_channel(std::move(matrix), name);
}

CountTable CountTable::pooled() const {
  // Frequencies are added, not counts, so that a level with many trials cannot hide one with few.
  std::vector<double> frequencies(values.size());
  double one_trial = 0;
  for (std::size_t u = 0; u < cells.size(); ++u) {
    const double total = trials(u);
    one_trial += 1 / total / static_cast<double>(cells.size());
    for (std::size_t y = 0; y < values.size(); ++y) frequencies[y] += cells[u][y] / total;
  }
  const double enough = trials_per_pooled_cell * levels_per_output(*this) * one_trial;

  CountTable joined{std::vector<std::vector<double>>(cells.size()), {}, saturates, name};
  double filled = enough;
  for (std::size_t y = 0; y < values.size(); ++y) {
    if (filled >= enough) {
      filled = 0;
      joined.values.push_back(static_cast<double>(joined.values.size()));
      for (auto& row : joined.cells) row.push_back(0);
    }
    filled += frequencies[y];
    for (std::size_t u = 0; u < cells.size(); ++u) joined.cells[u].back() += cells[u][y];
  }
  return joined;
}

CountTable CountTable::smoothed() const {
  CountTable smooth = *this;
  std::vector<double> shares(values.size());
  for (auto& row : smooth.cells) {
    double share = 0;
    for (std::size_t y = 0; y < row.size(); ++y) shares[y] = share = row[y] > 0 ? 1 : share / 2;
    double total = 0;
    for (std::size_t y = row.size(); y-- > 0;) {
      share = std::max(shares[y], share / 2);
      total += shares[y] = row[y] > 0 ? 0 : std::max(share, least_share);
    }
    // A level that always gave one output shows no scatter of its own, and so gets more.
    const bool is_constant = std::ranges::count(row, 0) + 1 == std::ssize(row);
    const double scale = (is_constant ? 1 : 0.5) / std::max(total, 0.5);
    for (std::size_t y = 0; y < row.size(); ++y) row[y] += scale * shares[y];
  }
  return smooth;
}

}  // namespace detail

bool has_counts(const Channel& channel) noexcept {
  return channel.matrix() != nullptr && !channel.matrix()->trials.empty();
}

Channel without_counts(const Channel& channel) {
  if (!has_counts(channel)) return channel;
  Matrix matrix = *channel.matrix();
  matrix.trials.clear();
  return matrix_channel(std::move(matrix), channel.name());
}

}  // namespace antiphon
