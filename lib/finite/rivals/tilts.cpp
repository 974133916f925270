#include "finite/rivals/tilts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

/// The rows of e^{exponent(row, y, x)} for each x of `logs`, and 0 where x is −∞.
template <class Exponent>
Rows exponentials(Rows logs, Exponent exponent) {
  for (std::size_t i = 0; i < logs.size(); ++i) {
    OutputRow& row = logs[i];
    for (Count y = row.outputs.first; y <= row.outputs.last; ++y) {
      if (row[y] != log_zero) row[y] = exponent(i, y, row[y]);
    }
    exponentiate(row.values);
  }
  return logs;
}

Rows chance_times_power(const ScoredOutputs& outputs, double t) {
  return exponentials(outputs.log_chances,
                      [&](std::size_t u, Count y, double log_p) { return log_p + t * outputs.scores[u][y]; });
}

Rows in_steps(Rows rows, double step) {
  for (OutputRow& row : rows) {
    for (double& x : row.values) x = x == log_zero ? 0 : std::rint(x / step);
  }
  return rows;
}

/// Under the winner rule the kept links cancel from the density, and must do so after rounding too. The rows
/// hold only one of the kept nodes, and another pair of rivals would hold another.
void remove_kept_links(Information& information) {
  const OutputRow& unit = information.scores[1];
  const double parts = information.kind == Information::symmetric ? 2 : 1;
  if (information.scores.size() > 2) {
    information.scores[2] = unit;
    information.scores[2].add(unit, 1);
  }
  if (information.log_means.size() > 1) {
    information.log_means[1] = information.log_means[0];
    information.log_means[1].add(unit, parts);
  }
}

}  // namespace

Rows score_powers(const ScoredOutputs& outputs, double t) {
  return exponentials(outputs.scores, [&](std::size_t, Count, double score) { return t * score; });
}

double log_power(double mean, Count beta_nodes) {
  constexpr double overflow = 1e15;  // above N times the logarithm of any double
  // A relative 1e-14 covers the rounding of the sum.
  const double floor = std::numeric_limits<double>::min();
  return std::isfinite(mean) ? static_cast<double>(beta_nodes) * std::log(mean * (1 + 1e-14) + floor)
                             : overflow;
}

Gallager gallager_at(const ScoredOutputs& outputs, Count beta_nodes, Count r, double rho) {
  const double t = outputs.scale / (1 + rho);
  const Rows rival = score_powers(outputs, t);
  // For likelihoods the two factors are the same, since 1 − ρt = t.
  const Rows excited = outputs.is_likelihood ? Rows() : chance_times_power(outputs, -rho * t);
  double mean = 0;
  outputs.for_each_kept(r, [&](Count, double chance, std::span<const Input> inputs) {
    OutputRow power = mixture(rival, inputs);
    const OutputRow first = outputs.is_likelihood ? power : mixture(excited, inputs);
    for (double& x : power.values) x += std::numeric_limits<double>::min();
    take_logarithms(power.values);
    for (double& x : power.values) x *= rho;
    exponentiate(power.values);
    mean += chance * (first * power).sum();
  });
  // By Minkowski's inequality, this covers the likelihoods that the rows leave out.
  const double missing = outputs.is_likelihood ? 2 * std::pow(left_out(outputs.depth), t) : 0;
  return {rho, log_power(mean + missing, beta_nodes)};
}

Gallager best_gallager(const ScoredOutputs& outputs, Count beta_nodes, Count r, double log_rivals,
                       double tolerance) {
  Gallager best = gallager_at(outputs, beta_nodes, r, 1);
  const double at_one = best.log_bound(log_rivals);
  const auto log_bound = [&](double rho) {
    if (rho == 1) return at_one;
    const Gallager trial = gallager_at(outputs, beta_nodes, r, rho);
    if (trial.log_bound(log_rivals) < best.log_bound(log_rivals)) best = trial;
    return trial.log_bound(log_rivals);
  };
  // It is convex, and most often least at one end.
  if (log_bound(1 - tolerance) < at_one) minimize(log_bound, 0, 1, tolerance);
  return best;
}

Gallager fit_scale(ScoredOutputs& outputs, Count beta_nodes, double log_rivals) {
  const OutputRow& values = outputs.scores[1];
  double largest = 1e-200;  // so that the scale is finite
  for (const double value : values.values) largest = std::max(largest, std::abs(value));
  // Every factor of a tilt stays within the range of doubles up to the first scale. At the second, the tilt
  // of a whole sum is too slight to matter.
  const double greatest = std::log(50 / largest);
  const double least = std::log(0.01 / largest / std::sqrt(static_cast<double>(beta_nodes)));

  // The bound's valley runs along a constant scale, so two rounds of searching each in turn will do.
  // A positive ρ keeps the scale from having no effect.
  constexpr double least_rho = 0.02;
  Gallager best{1, 0};
  for (int round = 0; round < 2; ++round) {
    const auto log_mean = [&](double log_scale) {
      outputs.scale = std::exp(log_scale);
      return gallager_at(outputs, beta_nodes, 1, std::max(best.rho, least_rho)).log_mean;
    };
    outputs.scale = std::exp(minimize(log_mean, least, greatest, 1e-3).at);
    best = best_gallager(outputs, beta_nodes, 1, log_rivals, 3e-3);
    if (best.rho == 1) break;
  }
  return best;
}

Information::Information(const ScoredOutputs& outputs, Count beta_nodes, Count r, double rho, Kind kind)
    : kind(kind), kept_links(outputs.links(outputs.nodes - r).counts) {
  const double t = outputs.scale / (1 + rho);
  const Rows powers = score_powers(outputs, t);
  const Rows excited = chance_times_power(outputs, -rho * t);
  Rows exact_means;
  outputs.for_each_kept(r, [&](Count, double, std::span<const Input> inputs) {
    exact_means.push_back(mixture(powers, inputs));
    take_logarithms(exact_means.back().values);
  });
  // The law of v, u and y under the weight e^{−ρZ} is the product of `excited` and these.
  const Rows kept_weights =
      exponentials(exact_means, [&](std::size_t, Count, double log_mean) { return rho * log_mean; });

  const double parts = kind == symmetric ? 2 : 1;
  const auto n = static_cast<double>(beta_nodes);
  // Noise in Z costs at most noise²/8 of a bound. In a huge network it has to be larger, or Z would take too
  // many values.
  const double noise = std::max(0.35, std::sqrt(n) / 3000);
  // With few values, a slow search may chance on a coarse step that suits them all.
  const double pace = outputs.density_values(r) < 300 ? 0.03 : 0.5;
  for (step = 2 * noise;;) {
    scores = in_steps(outputs.scores, parts * step / t);
    log_means = in_steps(exact_means, step);
    if (!outputs.is_likelihood) remove_kept_links(*this);
    double total = 0;
    double first = 0;
    double second = 0;
    outputs.for_each_kept(r, [&](Count v, double kept_chance, std::span<const Input> inputs) {
      const std::size_t k = kept_row(v);
      for (const auto [u, chance] : inputs) {
        for (Count y = excited[u].outputs.first; y <= excited[u].outputs.last; ++y) {
          const double weight = kept_chance * chance * excited[u][y] * kept_weights[k][y];
          if (weight == 0) continue;
          const double error = step * (parts * scores[u][y] - log_means[k][y]) -
                               (t * outputs.scores[u][y] - exact_means[k][y]);
          total += weight;
          first += weight * error;
          second += weight * error * error;
        }
      }
    });
    drift = n * first / total;
    const double excess = (n * second / total - drift * drift / n) / (noise * noise);
    if (!(excess > 1)) return;
    step *= std::min(0.97, std::pow(excess, -pace));
  }
}

Rows excited_factors(const ScoredOutputs& outputs, std::span<const Tilt> tilts) {
  return exponentials(outputs.log_chances, [&](std::size_t u, Count y, double exponent) {
    for (const auto& [information, gamma, t] : tilts)
      exponent += gamma * information->step * information->scores[u][y] - t * outputs.scores[u][y];
    return exponent;
  });
}

Rows rival_factors(const ScoredOutputs& outputs, const Tilt& tilt) {
  const Information& information = *tilt.information;
  const double slope = information.kind == Information::symmetric ? tilt.gamma * information.step : 0;
  return exponentials(outputs.scores, [&](std::size_t u, Count y, double score) {
    return slope * information.scores[u][y] + tilt.t * score;
  });
}

Rows kept_factors(const Tilt& tilt) {
  const double slope = -tilt.gamma * tilt.information->step;
  return exponentials(tilt.information->log_means, [&](std::size_t, Count, double x) { return slope * x; });
}

double log_tilted_mean(const ScoredOutputs& outputs, Count beta_nodes, Count r, const Tilt& tilt) {
  const Rows excited = excited_factors(outputs, {&tilt, 1});
  const Rows rival = rival_factors(outputs, tilt);
  const Rows kept = kept_factors(tilt);
  double mean = 0;
  outputs.for_each_kept(r, [&](Count v, double chance, std::span<const Input> inputs) {
    const OutputRow own = mixture(excited, inputs) * kept[tilt.information->kept_row(v)];
    mean += chance * (own * mixture(rival, inputs)).sum();
  });
  return log_power(mean, beta_nodes);
}

}  // namespace antiphon::detail
