// Each rule's error rests on one or two figures of the channel. We find a confidence limit for each figure,
// and then the channel that reaches those limits among
//
//     p(y|u) ∝ f(y|u)^β · P(y)^(1−β) · e^(τy),
//
// where f are the smoothed frequencies and P is their mean under the input law. The contrast β is 0 for a
// channel that ignores its input and 1 for f itself. The tilt τ moves the outputs of all levels together.
#include <gsl/gsl_cdf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/families.hpp"
#include "numerics/binomial.hpp"
#include "numerics/solve.hpp"
#include "statistics/counts.hpp"

namespace antiphon::detail {
namespace {

using Rows = std::vector<std::vector<double>>;

/// The neuronal rule's two figures, with two limits each, share the chance of a miss; the figures of the
/// other rules rise and fall together. Half of it is kept for θ having been chosen on the same counts.
constexpr double tail = (1 - confidence_from_counts) / 8;

/// Inputs past a tail of e^−40 are rarer than one trial in the largest table, and are left out.
constexpr double input_tail_nats = 40;

/// At this contrast, an output that is twice as likely at one level as at another all but reveals the level.
constexpr double greatest_contrast = 16;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The zero of an increasing function with f(0) < 0, if it has one up to `most`.
std::optional<double> first_zero(const RealFunction& f, double most) {
  if (f(0) >= 0) return 0;
  for (double high = 1; high <= most; high *= 2) {
    // Twelve digits are finer than the sampling error of the largest table.
    if (f(high) >= 0) return find_root(f, 0, high, 1e-12, 1e-12);
  }
  return {};
}

/// Turns logarithms of weights into probabilities, and returns the logarithm of their total.
double normalise_logs(std::vector<double>& row) {
  const double largest = std::ranges::max(row);
  for (double& cell : row) cell = std::exp(cell - largest);
  const double total = std::reduce(row.begin(), row.end());
  for (double& cell : row) cell /= total;
  return largest + std::log(total);
}

/// The weights of the levels that matter; the last level takes all larger inputs.
struct LevelWeights {
  std::vector<double> unlinked;  ///< of a β-node that one given excited node is not linked to
  std::vector<double> linked;    ///< of one that it is linked to
  std::vector<double> any;

  LevelWeights(Count levels, Binomial law) {
    const Count last = std::min(levels - 1, binomial_window(law.s - 1, law.theta, input_tail_nats).last + 1);
    linked.resize(last + 1);
    for (Count u = 0; u <= last; ++u) {
      unlinked.push_back(u < last ? binomial_pmf(u, law.s - 1, law.theta)
                                  : binomial_at_least(u, law.s - 1, law.theta).yes);
      linked[std::min(u + 1, last)] += unlinked[u];
      any.push_back(std::lerp(unlinked[u], linked[u], law.theta));
    }
  }
};

/// The family of channels at the top of this file.
class Contrasts {
 public:
  Contrasts(const CountTable& counts, const LevelWeights& weights) : counts_(counts.smoothed()) {
    log_mean_.resize(counts_.values.size());
    for (std::size_t u = 0; u < counts_.cells.size(); ++u) {
      const double trials = counts_.trials(u);
      std::vector<double>& logs = log_rows_.emplace_back();
      for (std::size_t y = 0; y < log_mean_.size(); ++y) {
        logs.push_back(std::log(counts_.cells[u][y] / trials));
        log_mean_[y] += weights.any[u] * counts_.cells[u][y] / trials;
      }
    }
    for (double& mean : log_mean_) mean = std::log(mean);
    const auto [least, most] = std::ranges::minmax(counts_.values);
    for (const double y : counts_.values) scaled_.push_back(most > least ? (y - least) / (most - least) : 0);
  }

  Rows rows(double contrast, double tilt) const {
    Rows rows = log_rows_;
    for (auto& row : rows) {
      for (std::size_t y = 0; y < row.size(); ++y)
        row[y] = std::lerp(log_mean_[y], row[y], contrast) + tilt * scaled_[y];
      normalise_logs(row);
    }
    return rows;
  }

  Channel channel(double contrast, double tilt = 0) const {
    return matrix_channel({.rows = rows(contrast, tilt), .values = counts_.values, .saturates = true},
                          counts_.name);
  }

  /// The mean output under these weights of the levels, on a scale from 0 to 1.
  double mean(const Rows& rows, const std::vector<double>& weights) const {
    double sum = 0;
    for (std::size_t u = 0; u < rows.size(); ++u) sum += weights[u] * dot(rows[u], scaled_);
    return sum;
  }

  /// The limit on that mean, `score` standard errors above it or, if negative, below. Each level is tilted
  /// until the log-likelihood has fallen by score²/2 (Owen 1988), which heeds skew and rare outputs.
  double limit_on_mean(const std::vector<double>& weights, double score) const {
    const Rows plain = rows(1, 0);
    Rows tilted;
    const auto excess = [&](double strength) {
      tilted = log_rows_;
      double fall = 0;
      for (std::size_t u = 0; u < tilted.size(); ++u) {
        const double trials = counts_.trials(u);
        const double tilt = std::copysign(strength, score) * weights[u] / trials;
        for (std::size_t y = 0; y < scaled_.size(); ++y) tilted[u][y] += tilt * scaled_[y];
        fall += trials * (normalise_logs(tilted[u]) - tilt * dot(plain[u], scaled_));
      }
      return fall - score * score / 2;
    };
    excess(first_zero(excess, greatest_tilt).value_or(greatest_tilt));
    return mean(tilted, weights);
  }

  static constexpr double greatest_tilt = 0x1p60;

 private:
  CountTable counts_;
  Rows log_rows_;
  std::vector<double> log_mean_;
  std::vector<double> scaled_;
};

/// One threshold must lie below an excited node's sum and above every other node's, so the figures are the
/// mean outputs that the two kinds of node see.
std::optional<Channel> by_means(const CountTable& counts, const LevelWeights& weights, double score) {
  const Contrasts family(counts, weights);
  const double excited = family.limit_on_mean(weights.linked, score);
  const double unexcited = family.limit_on_mean(weights.any, -score);
  if (excited <= unexcited) return {};
  const auto tilt_at = [&](double contrast) {
    const auto excess = [&](double tilt) {
      return family.mean(family.rows(contrast, tilt), weights.any) - unexcited;
    };
    const double sign = excess(0) < 0 ? 1 : -1;
    const auto rising = [&](double size) { return sign * excess(sign * size); };
    return sign * first_zero(rising, Contrasts::greatest_tilt).value_or(0);
  };
  const auto excess = [&](double contrast) {
    return family.mean(family.rows(contrast, tilt_at(contrast)), weights.linked) - excited;
  };
  const std::optional<double> contrast = first_zero(excess, greatest_contrast);
  if (!contrast) return {};
  return family.channel(*contrast, tilt_at(*contrast));
}

/// Squared Hellinger distances between the outputs with and without one more link. They set the exponent of
/// the chance that a wrong node looks better than an excited one.
struct LinkDistances {
  double alone = 0;         ///< when the other excited nodes are unknown
  double given_others = 0;  ///< when they are known; never less

  LinkDistances(const Rows& rows, const LevelWeights& weights) {
    const auto squared = [](double p, double q) { return std::pow(std::sqrt(p) - std::sqrt(q), 2); };
    for (std::size_t y = 0; y < rows[0].size(); ++y) {
      double unlinked = 0;
      double linked = 0;
      for (std::size_t u = 0; u < rows.size(); ++u) {
        unlinked += weights.unlinked[u] * rows[u][y];
        linked += weights.linked[u] * rows[u][y];
        if (u > 0) given_others += weights.unlinked[u - 1] * squared(rows[u - 1][y], rows[u][y]);
      }
      alone += squared(unlinked, linked);
    }
  }
};

/// Information is quadratic in the differences between levels, so it is its root that scatters evenly: the
/// limit is (√value + reach/(2√value))², or 0 if that root is negative.
double limit_on_information(Estimate estimate, double score) {
  const auto [value, error] = estimate;
  const double reach = score * error;
  return value + reach / 2 > 0 ? value + reach + reach * reach / (4 * std::max(value, error)) : 0;
}

/// Without a fixed threshold the first figure is the rule's capacity. Far below capacity, a rule that tells
/// outputs apart fails by single nodes instead, and the link distances are its other figures.
std::optional<Channel> by_information(const CountTable& counts, Rule rule, Binomial law,
                                      const LevelWeights& weights, bool is_worst, double score,
                                      const Execution& execution) {
  const Statistic figures = [&](const Channel& channel, std::span<double> values, const Execution&) {
    const LinkDistances distances(channel.matrix()->rows, weights);
    const std::array all{capacity(channel, law, rule), distances.alone, distances.given_others};
    std::copy_n(all.begin(), values.size(), values.begin());
  };
  std::vector<Estimate> estimates(tells_outputs_apart(rule) ? 3 : 1);
  // The pooled neuron is no better than the true one, so it may stand in for it on the worst side.
  const CountTable table = is_worst && tells_outputs_apart(rule) ? counts.pooled() : counts;
  is_worst ? jackknife(table, figures, estimates, execution)
           : debias(table, rule, figures, estimates, execution);
  std::vector<double> limits(estimates.size());
  for (std::size_t i = 0; i < limits.size(); ++i) limits[i] = limit_on_information(estimates[i], score);
  // The plain limit is the stricter near 0, so that trying several θ does not let noise through.
  if (is_worst) limits[0] = std::max(estimates[0].debiased + score * estimates[0].standard_error, 0.0);
  // Over many levels, the last figure can drown in noise where the one before it does not.
  if (tells_outputs_apart(rule)) limits[2] = std::max(limits[1], limits[2]);
  if (is_worst && std::ranges::min(limits) == 0) return {};

  const Contrasts family(table, weights);
  const auto excess = [&](double contrast) {
    std::vector<double> values(limits.size());
    figures(family.channel(contrast), values, {});
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= limits[i];
    return is_worst ? std::ranges::max(values) : std::ranges::min(values);
  };
  const std::optional<double> contrast = first_zero(excess, is_worst ? 1 : greatest_contrast);
  if (!contrast && !is_worst) return {};
  return family.channel(contrast.value_or(1));
}

}  // namespace

std::optional<Channel> extreme_channel(CountTable counts, Rule rule, Binomial law, Favour side,
                                       const Execution& execution) {
  const LevelWeights weights(std::ssize(counts.cells), law);
  counts.cells.resize(weights.any.size());
  counts.saturates = true;

  // Student's allowance for a spread that is itself estimated, from the harmonic mean of the trials.
  double one_trial = 0;
  for (std::size_t u = 0; u < counts.cells.size(); ++u)
    one_trial += (weights.unlinked[u] + weights.linked[u]) / 2 / counts.trials(u);
  // By 10^4 degrees of freedom the quantile is within 0.02% of its limit, and far past that GSL loses it.
  const double freedom = std::min(std::round(1 / one_trial) - 1, 1e4);
  if (freedom < 1) return {};
  // The number of standard errors from the estimate to the limit, negative on the worst side.
  const double score = gsl_cdf_tdist_Qinv(tail, freedom) * (side == Favour::least ? -1 : 1);

  if (rule == Rule::neuronal) return by_means(counts, weights, score);
  return by_information(counts, rule, law, weights, side == Favour::least, score, execution);
}

}  // namespace antiphon::detail
