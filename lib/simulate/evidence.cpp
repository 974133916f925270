#include "simulate/evidence.hpp"

#include <gsl/gsl_cdf.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "numerics/binomial.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"

namespace antiphon {
namespace detail {

void NetworkSpread::add(double trials, double sum) {
  if (networks_++ == 0) origin_ = sum / trials;
  const double excess = sum - origin_ * trials;
  trials_ += trials;
  sum_ += sum;
  trials_squared_ += trials * trials;
  excess_ += excess;
  excess_squared_ += excess * excess;
  excess_by_trials_ += excess * trials;
}

double NetworkSpread::variance() const {
  const double shift = excess_ / trials_;
  const double scatter = excess_squared_ - shift * (2 * excess_by_trials_ - shift * trials_squared_);
  // Fitting the mean takes up a share of the scatter, which is 1/networks when they have equal trials.
  return std::max(scatter, 0.0) / (trials_ * trials_ - trials_squared_);
}

double NetworkSpread::margin() const {
  // Past 1e6 degrees of freedom the quantile is the normal one to six digits.
  return gsl_cdf_tdist_Pinv(0.975, std::min(networks_ - 1, 1e6)) * std::sqrt(variance());
}

void NetworkCounts::add(Count network_trials, Count network_errors) {
  ++networks;
  trials += network_trials;
  errors += network_errors;
  const auto n = static_cast<double>(network_trials);
  trials_squared += n * n;
  spread.add(n, static_cast<double>(network_errors));
}

double NetworkCounts::inflation() const {
  if (networks < 2 || errors == 0 || errors == trials) return largest_inflation();
  const double independent = spread.mean() * (1 - spread.mean()) / static_cast<double>(trials);
  return std::clamp(spread.variance() / independent, 1.0, largest_inflation());
}

Evidence::Evidence(Count errors, Count trials)
    : trials_(trials), fewest_errors_(errors), most_errors_(errors) {}

Evidence::Evidence(const NetworkCounts& counts, double inflation) : Evidence(counts.errors, counts.trials) {
  // No spread can be wider than the largest, so that one needs no allowance.
  if (inflation < counts.largest_inflation()) networks_ = counts.networks;
  if (inflation <= 1) return;
  trials_ = std::max(Count{1}, static_cast<Count>(static_cast<double>(counts.trials) / inflation));
  const double errors =
      static_cast<double>(counts.errors) / static_cast<double>(counts.trials) * static_cast<double>(trials_);
  fewest_errors_ = static_cast<Count>(std::floor(errors));
  most_errors_ = static_cast<Count>(std::ceil(errors));
}

double Evidence::allow_for_spread(double tail) const {
  if (networks_ < 2 || tail >= 0.5) return tail;
  const double score = gsl_cdf_ugaussian_Qinv(std::max(tail, 1e-300));
  return gsl_cdf_tdist_Q(score, static_cast<double>(networks_ - 1));
}

double Evidence::chance_of_so_many(double p) const {
  return allow_for_spread(binomial_at_least(fewest_errors_, trials_, p).yes);
}

double Evidence::chance_of_so_few(double p) const {
  return allow_for_spread(binomial_at_least(most_errors_ + 1, trials_, p).no);
}

Bracket Evidence::interval(double tail) const {
  // On the scale of log p, a rate of 1e-15 takes no more steps than any other.
  const auto solve = [&](auto chance, double none) {
    const auto excess = [&](double log_p) { return std::invoke(chance, this, std::exp(log_p)) - tail; };
    constexpr double least_log = -690;  // log 1e-300
    if ((excess(least_log) > 0) == (excess(0) > 0)) return none;
    return std::exp(find_root(excess, least_log, 0, 1e-14));
  };
  return {solve(&Evidence::chance_of_so_many, 0.0), solve(&Evidence::chance_of_so_few, 1.0)};
}

Bracket pooled_interval(const NetworkCounts& counts) {
  if (counts.networks < 2) return exact_interval(counts.errors, counts.trials);
  return Evidence(counts, counts.inflation()).interval();
}

}  // namespace detail

Bracket exact_interval(Count errors, Count trials) {
  detail::require(errors >= 0 && errors <= trials, "errors = {} must lie between 0 and trials = {}", errors,
                  trials);
  detail::require_within_limit("trials", static_cast<double>(trials), max_trials);
  return detail::Evidence(errors, trials).interval();
}

}  // namespace antiphon
