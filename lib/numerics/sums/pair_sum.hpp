#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "numerics/range.hpp"

namespace antiphon::detail {

/// One value of a pair of integers. Its weight is a probability times any tilt.
struct Pair {
  std::int64_t first;
  std::int64_t second;
  double weight;
};

/// E[f(B); A = a] for each a, where (A, B) is the sum of n independent pairs, each drawn by its weight.
struct PairSum {
  /// n·log Σ weights, which turns the means back into sums of weights.
  double log_total;
  Range window;
  std::vector<double> means;
  /// Each mean may be off by `noise`. Beyond that, the errors at all integers a add up to at most `spill`.
  double noise = 0;
  double spill = 0;

  /// The mean at a, which is taken as 0 outside the window.
  double operator[](std::int64_t a) const { return window.contains(a) ? means[a - window.first] : 0; }
  double upper(std::int64_t a) const { return (*this)[a] + noise + spill; }
};

/// The sum for a function with 0 ≤ f ≤ 1, with errors of a few times e^−nats. It is quickest when many pairs
/// have 0 as their second part. The result is empty if the transforms would have more than
/// `most_points` points, of about 10 ns each, so that the caller can round its values more coarsely.
///
/// The method is to take the n-th power of the two-dimensional Fourier transform, on a window set by
/// Chernoff's bound. Most frequencies of A can be shown to be negligible, and need no transform along B.
std::optional<PairSum> pair_sum(std::vector<Pair> pairs, std::int64_t n,
                                const std::function<double(std::int64_t)>& f, double nats,
                                double most_points);

}  // namespace antiphon::detail
