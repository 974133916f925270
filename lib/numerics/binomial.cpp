#include "numerics/binomial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "antiphon/exceptions.hpp"
#include "numerics/deviance.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// log n! − log(√(2πn) (n/e)ⁿ) for n ≥ 1. From n = 16 on, Stirling's series is within 1e-16 after five terms.
double stirling_remainder(double n) {
  if (n < 16) {
    double factorial = 1;
    for (int i = 2; i <= n; ++i) factorial *= i;
    return std::log(factorial * std::exp(n) / (std::pow(n, n) * std::sqrt(two_pi * n)));
  }
  const double x = 1 / (n * n);
  return (1.0 / 12 - x * (1.0 / 360 - x * (1.0 / 1260 - x * (1.0 / 1680 - x / 1188)))) / n;
}

/// log C(k + rest, k) less its entropy term, for k, rest ≥ 1.
double log_prefactor(double k, double rest) {
  const double n = k + rest;
  return stirling_remainder(n) - stirling_remainder(k) - stirling_remainder(rest) +
         std::log(n / (two_pi * k * rest)) / 2;
}

/// k − np with one rounding, from the smaller of p and 1 − p. Counts past 2⁵³ are split to keep their ends.
double above_mean(std::int64_t k, std::int64_t n, Chance chance) {
  const bool mirrored = chance.yes > chance.no;
  const double p = mirrored ? chance.no : chance.yes;
  if (mirrored) k = n - k;
  const std::int64_t low_bits = n >> 53 == 0 ? 0 : 1023;
  const double excess = std::fma(-static_cast<double>(n & ~low_bits), p, static_cast<double>(k & ~low_bits)) +
                        (static_cast<double>(k & low_bits) - static_cast<double>(n & low_bits) * p);
  return mirrored ? -excess : excess;
}

/// P(X ≥ k)/P(X = k) for k above the mean, by the even part of the incomplete beta function's continued
/// fraction (DiDonato and Morris 1992). Written with k − np, all its terms are positive.
double tail_ratio(std::int64_t k, std::int64_t n, Chance chance) {
  if (k == n) return 1;
  const auto a = static_cast<double>(k);
  const auto b = static_cast<double>(n - k + 1);
  const double p = chance.yes;
  const double gap = above_mean(k, n, chance) + chance.no;

  double fraction = a * gap / (a + 1);
  double forward = fraction;
  double backward = 0;
  constexpr int most_steps = 50'000'000;  // it takes about 10·∛variance, and n is below 1e19
  for (int step = 1; step <= most_steps; ++step) {
    const double m = step;
    const double shared = m * (b - m) * p / (a + 2 * m - 1);
    const double above = shared * (a + m - 1) * (a + b + m - 1) * p / (a + 2 * m - 1);
    const double below = m + shared + (a + m) * (gap + m * (1 + chance.no)) / (a + 2 * m + 1);
    backward = 1 / (below + above * backward);
    forward = below + above / forward;
    fraction *= forward * backward;
    if (std::abs(forward * backward - 1) < 2 * std::numeric_limits<double>::epsilon())
      return a * chance.no / fraction;
  }
  throw NotConverged("the continued fraction for a binomial tail did not converge");
}

double far_tail(std::int64_t k, std::int64_t n, Chance chance) {
  const double first_term = binomial_pmf(k, n, chance);
  return first_term == 0 ? 0 : first_term * tail_ratio(k, n, chance);
}

/// Terms over `all` that are 0 outside `support`, from the one at the peak and the ratio of each to the one
/// before. Walking away from the peak makes underflow harmless.
template <class Term, class Ratio>
std::vector<double> walk_from_peak(Range all, Range support, double peak, Term term, Ratio next_over_this) {
  std::vector<double> terms(std::max<std::int64_t>(all.size(), 0));
  support = support.overlap(all);
  if (support.empty()) return terms;
  const std::int64_t top = support.clamp(to_count(peak));
  const double highest = terms[top - all.first] = term(top);
  const auto keep = [&](std::int64_t i, double value) {
    return (terms[i - all.first] = value) > least_normal;
  };
  if (highest == 0) return terms;
  for (const std::int64_t end : {support.first, support.last}) walk(top, end, highest, next_over_this, keep);
  return terms;
}

}  // namespace

double Chance::log() const { return yes < no ? std::log(yes) : std::log1p(-no); }

double log_choose(std::int64_t n, std::int64_t k) {
  if (k < 0 || k > n) return log_zero;
  k = std::min(k, n - k);
  if (k == 0) return 0;
  if (k == 1) return std::log(static_cast<double>(n));
  const auto few = static_cast<double>(k);
  const auto rest = static_cast<double>(n - k);
  return few * std::log1p(rest / few) + rest * std::log1p(few / rest) + log_prefactor(few, rest);
}

double log_binomial_pmf(std::int64_t k, std::int64_t n, Chance chance) {
  if (k < 0 || k > n) return log_zero;
  if (n == 0) return 0;
  const auto trials = static_cast<double>(n);
  if (k == 0) return trials * chance.complement().log();
  if (k == n) return trials * chance.log();
  const auto hits = static_cast<double>(k);
  const auto rest = static_cast<double>(n - k);
  // A deviance takes its mean to be at least `tiny`, and this far out nothing cancels.
  if (std::min(chance.yes, chance.no) < 1e-280) {
    return log_choose(n, k) + hits * chance.log() + rest * chance.complement().log();
  }
  const double excess = above_mean(k, n, chance);
  return log_prefactor(hits, rest) - deviance(hits, trials * chance.yes, excess) -
         deviance(rest, trials * chance.no, -excess);
}

double binomial_pmf(std::int64_t k, std::int64_t n, Chance chance) {
  return std::exp(log_binomial_pmf(k, n, chance));
}

Chance binomial_at_least(std::int64_t k, std::int64_t n, Chance chance) {
  if (k <= 0) return {1, 0};
  if (k > n) return {0, 1};
  // The tail away from the mean is at most about 0.63, so its complement keeps its digits.
  if (above_mean(k, n, chance) >= chance.yes) return far_tail(k, n, chance);
  return Chance(far_tail(n - k + 1, n, chance.complement())).complement();
}

double log_binomial_at_least(std::int64_t k, std::int64_t n, Chance chance) {
  if (k <= 0 || k > n || above_mean(k, n, chance) < chance.yes) return binomial_at_least(k, n, chance).log();
  return log_binomial_pmf(k, n, chance) + std::log(tail_ratio(k, n, chance));
}

Range binomial_window(std::int64_t n, Chance chance, double nats) {
  if (chance.yes == 0) return {0, 0};
  if (chance.no == 0) return {n, n};
  const auto trials = static_cast<double>(n);
  const auto matters = [&](std::int64_t k) {
    return deviance(static_cast<double>(k), trials * chance.yes) +
               deviance(static_cast<double>(n - k), trials * chance.no) <=
           nats;
  };
  const std::int64_t centre = std::min<std::int64_t>(std::llround(trials * chance.yes), n);
  return {last_that_holds(centre, -1, matters), last_that_holds(centre, n + 1, matters)};
}

std::vector<double> binomial_row(Range counts, std::int64_t n, Chance chance) {
  const CountLaw law{static_cast<double>(n), chance.yes, chance.no};
  return walk_from_peak(
      counts, {0, n}, law.mean() + chance.yes, [&](std::int64_t k) { return binomial_pmf(k, n, chance); },
      [&](std::int64_t k) { return law.ratio(static_cast<double>(k)); });
}

std::vector<double> binomial_column(std::int64_t k, Range trials, Chance chance) {
  return walk_from_peak(
      trials, {k, trials.last}, k == 0 ? 0 : static_cast<double>(k) / chance.yes,
      [&](std::int64_t n) { return binomial_pmf(k, n, chance); },
      [&](std::int64_t n) {
        return static_cast<double>(n + 1) / static_cast<double>(n + 1 - k) * chance.no;
      });
}

double CountLaw::log_probability(std::int64_t k) const {
  if (!is_poisson()) return log_binomial_pmf(k, static_cast<std::int64_t>(trials), {chance, failure});
  if (k <= 0) return k == 0 ? -chance : log_zero;
  const auto count = static_cast<double>(k);
  const double exponent =
      chance < tiny ? count * (std::log(count) - std::log(chance) - 1) : deviance(count, chance);
  return -exponent - stirling_remainder(count) - std::log(two_pi * count) / 2;
}

}  // namespace antiphon::detail
