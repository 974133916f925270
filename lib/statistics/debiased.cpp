#include "antiphon/debiased.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/optimum.hpp"
#include "antiphon/shannon.hpp"
#include "numerics/random/variates.hpp"
#include "statistics/counts.hpp"

namespace antiphon {
namespace detail {
namespace {

/// With g groups a standard error is itself uncertain by 1/√(2g), here 8%. A bias alone needs far fewer.
constexpr std::size_t groups_for_error = 80;
constexpr std::size_t groups_for_bias = 8;

/// Leaving out one of n trials multiplies the statistic's rounding error by n.
constexpr double most_single_trials = 1e5;

/// The truth lies between the estimates from the pooled and the whole table. This share of their distance
/// goes into the standard error, so that two of those reach the far end with a third to spare.
constexpr double share_of_distance = 2.0 / 3;

std::vector<double> evaluate(const Statistic& statistic, const CountTable& counts, std::size_t points,
                             const Execution& execution) {
  std::vector<double> values(points);
  statistic(counts.channel(), values, execution);
  report_progress(execution, 1);
  return values;
}

/// The jackknife's sums: a statistic, with its bias and variance at each point.
class Jackknife {
 public:
  /// Leaves out each trial in turn if that takes at most `groups` evaluations, and else that many groups.
  Jackknife(const CountTable& counts, const Statistic& statistic, std::size_t points, std::size_t groups,
            const Execution& execution)
      : counts_(counts),
        statistic_(statistic),
        execution_(execution),
        plain_(evaluate(statistic, counts, points, part_of(execution, 0, 0))),
        sums_(points) {
    std::size_t occupied = 0;
    bool has_few_trials = true;
    for (std::size_t u = 0; u < counts.cells.size(); ++u) {
      occupied += counts.cells[u].size() - std::ranges::count(counts.cells[u], 0);
      has_few_trials &= counts.trials(u) <= most_single_trials;
    }
    const bool singly = has_few_trials && occupied <= groups;
    step_ = 1 / static_cast<double>(singly ? occupied : groups);
    singly ? leave_out_trials() : leave_out_groups(groups);
  }

  double plain(std::size_t point) const { return plain_[point]; }
  double debiased(std::size_t point) const { return std::max(plain_[point] - sums_[point].bias, 0.0); }
  double scatter(std::size_t point) const { return std::sqrt(sums_[point].variance); }

  /// What one or two more of the most telling trials would change. A rare output that was seen less often
  /// than it should be also shows too little scatter.
  double rare_trials(std::size_t point) const { return std::numbers::sqrt2 * sums_[point].largest_change; }

  /// Information is about cΔ² for a difference Δ between levels, so its scatter 2cΔσ vanishes where Δ happens
  /// to come out near 0. Adding 3cσ² keeps the coverage at 95% for every true Δ/σ. The variance gives cσ²,
  /// and the bias is at least that.
  double near_zero(std::size_t point) const {
    return 3 * std::fmin(sums_[point].variance / (4 * plain_[point]), std::max(sums_[point].bias, 0.0));
  }

 private:
  /// Each level is a sample of its own, and the trials of one cell all leave the same table behind.
  void leave_out_trials() {
    CountTable rest = counts_;
    for (std::size_t u = 0; u < rest.cells.size(); ++u) {
      const double trials = counts_.trials(u);
      for (double& cell : rest.cells[u]) {
        if (cell == 0 || cell == trials) continue;
        const double share = cell-- / trials;
        add_replicate(rest, share);
        ++cell;
      }
      finish_sample(trials);
    }
  }

  /// Every trial falls into a group at random, from a stream that is always the same.
  void leave_out_groups(std::size_t groups) {
    Random random(0, 0, 0);
    std::vector<std::vector<double>> undealt = counts_.cells;
    CountTable rest = counts_;
    for (std::size_t left = groups; left > 0; --left) {
      for (std::size_t u = 0; u < undealt.size(); ++u) {
        for (std::size_t y = 0; y < undealt[u].size(); ++y) {
          const Count trials = std::llround(undealt[u][y]);
          const auto dealt = static_cast<double>(
              trials > 0 ? draw_binomial(trials, 1 / static_cast<double>(left), random) : 0);
          undealt[u][y] -= dealt;
          rest.cells[u][y] = counts_.cells[u][y] - dealt;
        }
        if (rest.trials(u) == 0) rest.cells[u] = counts_.cells[u];
      }
      add_replicate(rest, 1 / static_cast<double>(groups));
    }
    finish_sample(static_cast<double>(groups));
  }

  void add_replicate(const CountTable& rest, double share) {
    const double from = std::exchange(done_, done_ + step_);
    const std::vector<double> values =
        evaluate(statistic_, rest, plain_.size(), part_of(execution_, from, std::min(done_, 1.0)));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double change = values[i] - plain_[i];
      sums_[i].largest_change = std::max(sums_[i].largest_change, std::abs(change));
      sums_[i].mean += share * change;
      sums_[i].square += share * change * change;
    }
  }

  /// After each of `parts` parts of one sample has been left out (Quenouille 1956, Tukey 1958).
  void finish_sample(double parts) {
    for (Sums& sums : sums_) {
      sums.bias += (parts - 1) * sums.mean;
      sums.variance += (parts - 1) * std::max(sums.square - sums.mean * sums.mean, 0.0);
      sums.mean = sums.square = 0;
    }
  }

  struct Sums {
    double bias = 0;
    double variance = 0;
    double largest_change = 0;
    double mean = 0;  ///< of the changes within the present sample, and of their squares
    double square = 0;
  };

  const CountTable& counts_;
  const Statistic& statistic_;
  Execution execution_;
  std::vector<double> plain_;
  std::vector<Sums> sums_;
  double step_ = 0;
  double done_ = 0;
};

/// If every trial gave the same output, nothing varies. Yet a level of n trials may hide another output of
/// probability 3/n, since e^−3 = 5%, and that carries up to 3/(e·n) ≈ 1/n nats.
double least_standard_error(const CountTable& counts) {
  const auto output = std::ranges::max_element(counts.cells[0]) - counts.cells[0].begin();
  double least = 0;
  for (std::size_t u = 0; u < counts.cells.size(); ++u) {
    if (counts.cells[u][output] < counts.trials(u)) return 0;
    least = std::max(least, 1 / counts.trials(u));
  }
  return least;
}

}  // namespace

void jackknife(const CountTable& counts, const Statistic& statistic, std::span<Estimate> estimates,
               const Execution& execution) {
  const Jackknife found(counts, statistic, estimates.size(), groups_for_error, execution);
  // Leaving trials out cannot show what one more trial, with an output not yet seen, would change.
  const std::vector<double> smooth =
      evaluate(statistic, counts.smoothed(), estimates.size(), part_of(execution, 1, 1));
  const double least = least_standard_error(counts);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const double rare = std::max({found.rare_trials(i), std::abs(smooth[i] - found.plain(i)), least});
    estimates[i] = {found.debiased(i), std::hypot(found.scatter(i), found.near_zero(i), rare)};
  }
}

void debias(const CountTable& counts, Rule rule, const Statistic& statistic, std::span<Estimate> estimates,
            const Execution& execution) {
  const CountTable pooled = tells_outputs_apart(rule) ? counts.pooled() : counts;
  jackknife(pooled, statistic, estimates, part_of(execution, 0, 0.85));
  const Execution rest = part_of(execution, 0.85, 1);
  const auto widen = [](Estimate& one, double by) {
    one.standard_error = std::hypot(one.standard_error, by);
  };
  const auto may_be_zero = [](const Estimate& one) { return one.debiased <= one.standard_error; };

  if (pooled.values.size() < counts.values.size()) {
    // Pooling may lose information. The whole table still has it, along with part of its upward bias.
    const Jackknife whole(counts, statistic, estimates.size(), groups_for_bias, rest);
    for (std::size_t i = 0; i < estimates.size(); ++i)
      widen(estimates[i], share_of_distance * (whole.debiased(i) - estimates[i].debiased));
  } else if (!tells_outputs_apart(rule) && std::ranges::any_of(estimates, may_be_zero)) {
    // A sum of outputs that happens to fall with the input shows no noise at all, but its negative does.
    CountTable negated = counts;
    std::ranges::transform(counts.values, negated.values.begin(), std::negate());
    const Jackknife mirror(negated, statistic, estimates.size(), groups_for_bias, rest);
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      if (may_be_zero(estimates[i])) widen(estimates[i], mirror.near_zero(i));
    }
  }
}

}  // namespace detail

using detail::CountTable;

Estimate debiased_capacity(const Channel& channel, InputLaw law, Rule rule) {
  const Count s = law.s();
  const double load = law.load();
  Estimate estimate;
  debiased_capacity(channel, {&s, 1}, {&load, 1}, {&estimate, 1}, rule);
  return estimate;
}

void debiased_capacity(const Channel& channel, std::span<const Count> s, std::span<const double> load,
                       std::span<Estimate> estimates, Rule rule, const Execution& execution) {
  const auto capacities = [&](const Channel& sample, std::span<double> nats, const Execution& part) {
    capacity(sample, s, load, nats, rule, part);
  };
  debias(CountTable::of(channel), rule, capacities, estimates, execution);
}

Estimate debiased_optimum(const Channel& channel, Count s, Rule rule) {
  Estimate estimate;
  debiased_optimum(channel, {&s, 1}, {&estimate, 1}, rule);
  return estimate;
}

void debiased_optimum(const Channel& channel, std::span<const Count> s, std::span<Estimate> estimates,
                      Rule rule, const Execution& execution) {
  std::vector<Optimum> optima(estimates.size());
  const auto tops = [&](const Channel& sample, std::span<double> nats, const Execution& part) {
    optimum(sample, s, optima, rule, part);
    std::ranges::transform(optima, nats.begin(), &Optimum::capacity);
  };
  debias(CountTable::of(channel), rule, tops, estimates, execution);
}

Estimate debiased_shannon_capacity(const Channel& channel, Count s) {
  Estimate estimate;
  debiased_shannon_capacity(channel, {&s, 1}, {&estimate, 1});
  return estimate;
}

void debiased_shannon_capacity(const Channel& channel, std::span<const Count> s,
                               std::span<Estimate> estimates, const Execution& execution) {
  const auto capacities = [&](const Channel& sample, std::span<double> nats, const Execution& part) {
    shannon_capacity(sample, s, nats, part);
  };
  debias(CountTable::of(channel), Rule::efficient, capacities, estimates, execution);
}

}  // namespace antiphon
