#pragma once

#include <cstdint>
#include <vector>

#include "numerics/range.hpp"

namespace antiphon::detail {

/// A probability and its complement, each to full relative accuracy.
struct Chance {
  double yes;
  double no;

  Chance(double yes, double no) : yes(yes), no(no) {}
  /// For a probability that is exact as given.
  Chance(double yes) : Chance(yes, 1 - yes) {}

  /// The share of the first of two weights, or 0 if both are 0.
  static Chance share(double of, double other) {
    return of == 0 ? Chance(0) : Chance(of / (of + other), other / (of + other));
  }

  /// The chance that two independent events both happen.
  Chance operator*(Chance other) const { return {yes * other.yes, no + yes * other.no}; }

  Chance complement() const { return {no, yes}; }
  /// log(yes), which keeps its digits when `yes` is near 1.
  double log() const;
};

/// log C(n, k) to a relative error of 1e-15, for n ≥ 0; −∞ unless 0 ≤ k ≤ n.
double log_choose(std::int64_t n, std::int64_t k);

/// log P(X = k) for X ~ Binomial(n, chance), n ≥ 0 and any k, to a relative error of about 1e-15 at every n.
double log_binomial_pmf(std::int64_t k, std::int64_t n, Chance chance);

/// P(X = k).
double binomial_pmf(std::int64_t k, std::int64_t n, Chance chance);

/// P(X ≥ k) as `yes` and P(X < k) as `no`, for any k, each to a relative error of 1e-12 down to 1e-300.
/// It takes a few dozen steps in a tail, and about 10·∛variance at the mean.
Chance binomial_at_least(std::int64_t k, std::int64_t n, Chance chance);

/// log P(X ≥ k), which does not underflow.
double log_binomial_at_least(std::int64_t k, std::int64_t n, Chance chance);

/// The counts outside which each tail has a probability of at most e^−nats, by Chernoff's bound.
Range binomial_window(std::int64_t n, Chance chance, double nats);

/// P(X = k) for each k of `counts`, which start at 0 or above.
std::vector<double> binomial_row(Range counts, std::int64_t n, Chance chance);

/// P(X = k) for each n of `trials`, with k ≥ 0.
std::vector<double> binomial_column(std::int64_t k, Range trials, Chance chance);

}  // namespace antiphon::detail
