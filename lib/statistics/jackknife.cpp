#include "statistics/jackknife.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "antiphon/families.hpp"
#include "numerics/parallel.hpp"
#include "numerics/random/variates.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace detail {
namespace {

/// Leaving out single trials takes one evaluation for each cell that has any, and magnifies rounding by the
/// number of trials. Past these sizes the trials are dealt into groups, which are left out in turn.
constexpr std::size_t most_single_cells = 400;
constexpr Count most_single_trials = 100'000;
constexpr std::size_t groups = 100;

using Counts = std::vector<std::vector<Count>>;

Counts counts_of(const Matrix& matrix) {
  Counts counts(matrix.rows.size());
  for (std::size_t u = 0; u < counts.size(); ++u) {
    for (const double p : matrix.rows[u])
      counts[u].push_back(std::llround(p * static_cast<double>(matrix.trials[u])));
  }
  return counts;
}

/// The ways to leave out one of `parts` parts of the trials; each way stands for a number of those parts.
struct Stratum {
  double parts = 0;
  std::vector<double> multiplicity{};
  /// The counts without the part. It is called once for each way, in order.
  std::function<Counts(std::size_t way)> remainder{};
};

/// One stratum for each level. A level with one trial has nothing to leave out.
std::vector<Stratum> single_trials(const Counts& counts) {
  std::vector<Stratum> strata;
  for (std::size_t u = 0; u < counts.size(); ++u) {
    Stratum stratum;
    std::vector<std::size_t> outputs;
    for (std::size_t y = 0; y < counts[u].size(); ++y) {
      if (counts[u][y] == 0) continue;
      outputs.push_back(y);
      stratum.parts += stratum.multiplicity.emplace_back(static_cast<double>(counts[u][y]));
    }
    stratum.remainder = [&counts, u, outputs](std::size_t way) {
      Counts rest = counts;
      --rest[u][outputs[way]];
      return rest;
    };
    if (outputs.size() > 1) strata.push_back(std::move(stratum));
  }
  return strata;
}

/// Every trial falls into a group at random, from a stream that is always the same.
Stratum grouped_trials(const Counts& counts) {
  auto deal = [&counts, undealt = counts, random = Random(0, 0, 0)](std::size_t group) mutable {
    Counts rest = counts;
    for (std::size_t u = 0; u < rest.size(); ++u) {
      for (std::size_t y = 0; y < rest[u].size(); ++y) {
        if (undealt[u][y] == 0) continue;
        const Count dealt = draw_binomial(undealt[u][y], 1 / static_cast<double>(groups - group), random);
        undealt[u][y] -= dealt;
        rest[u][y] -= dealt;
      }
      if (std::ranges::max(rest[u]) == 0) rest[u] = counts[u];
    }
    return rest;
  };
  return {.parts = groups, .multiplicity = std::vector<double>(groups, 1), .remainder = std::move(deal)};
}

std::vector<Stratum> strata_for(const Counts& counts, const Matrix& matrix) {
  std::size_t cells = 0;
  for (const auto& row : counts) cells += row.size() - static_cast<std::size_t>(std::ranges::count(row, 0));
  if (cells <= most_single_cells && std::ranges::max(matrix.trials) <= most_single_trials)
    return single_trials(counts);
  return {grouped_trials(counts)};
}

Channel channel_from(const Counts& counts, const Channel& original) {
  Matrix matrix{.values = original.values(), .saturates = original.matrix()->saturates};
  for (const auto& row : counts) {
    const auto trials = static_cast<double>(std::reduce(row.begin(), row.end()));
    std::vector<double>& law = matrix.rows.emplace_back(row.begin(), row.end());
    for (double& cell : law) cell /= trials;
  }
  return matrix_channel(std::move(matrix), original.name());
}

}  // namespace

void jackknife(const Channel& channel, const Statistic& statistic, std::span<Estimate> estimates,
               const Execution& execution) {
  require(has_counts(channel), "{} was not made from counts, so it has no sampling error to estimate",
          channel.name());
  const Counts counts = counts_of(*channel.matrix());
  const std::vector<Stratum> strata = strata_for(counts, *channel.matrix());
  double evaluations = 1;
  for (const Stratum& stratum : strata) evaluations += static_cast<double>(stratum.multiplicity.size());

  double finished = 0;
  const auto evaluate = [&](const Counts& trials) {
    std::vector<double> values(estimates.size());
    statistic(channel_from(trials, channel), values,
              part_of(execution, finished / evaluations, (finished + 1) / evaluations));
    report_progress(execution, ++finished / evaluations);
    return values;
  };
  const std::vector<double> plain = evaluate(counts);
  std::vector<double> bias(plain.size());
  std::vector<double> variance(plain.size());
  for (const Stratum& stratum : strata) {
    std::vector<double> mean(plain.size());
    std::vector<double> square(plain.size());
    for (std::size_t way = 0; way < stratum.multiplicity.size(); ++way) {
      const std::vector<double> values = evaluate(stratum.remainder(way));
      const double share = stratum.multiplicity[way] / stratum.parts;
      for (std::size_t i = 0; i < plain.size(); ++i) {
        mean[i] += share * (values[i] - plain[i]);
        square[i] += share * (values[i] - plain[i]) * (values[i] - plain[i]);
      }
    }
    for (std::size_t i = 0; i < plain.size(); ++i) {
      bias[i] += (stratum.parts - 1) * mean[i];
      variance[i] += (stratum.parts - 1) * std::max(square[i] - mean[i] * mean[i], 0.0);
    }
  }
  for (std::size_t i = 0; i < plain.size(); ++i) {
    estimates[i] = {.debiased = std::max(plain[i] - bias[i], 0.0), .standard_error = std::sqrt(variance[i])};
  }
}

}  // namespace detail

bool has_counts(const Channel& channel) noexcept {
  return channel.matrix() != nullptr && !channel.matrix()->trials.empty();
}

}  // namespace antiphon
