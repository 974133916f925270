#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

/// Arithmetic on probabilities that are held as logarithms.
namespace antiphon::detail {

inline constexpr double log_zero = -std::numeric_limits<double>::infinity();

/// log(eᵃ + eᵇ).
inline double log_add(double a, double b) {
  const double larger = std::max(a, b);
  if (std::isinf(larger) || std::isinf(a - b)) return larger;
  return larger + std::log1p(std::exp(-std::abs(a - b)));
}

/// log max(eᵃ − eᵇ, 0).
inline double log_subtract(double a, double b) {
  return b >= a ? log_zero : a + std::log(-std::expm1(b - a));
}

/// log max(x, 0).
inline double log_positive_part(double x) { return x > 0 ? std::log(x) : log_zero; }

/// 1 − (1 − p)ⁿ: the chance that some of n independent events happen.
inline double any_of(double n, double p) {
  if (n == 0 || n == 1) return n * std::min(p, 1.0);
  // At either end the terms left out, (np)³/6 and e^−np, are below the rounding: e⁻³⁸ < 2⁻⁵⁴.
  if (n > 1 && n * p < 1e-8) return n * p * (1 - (n - 1) * p / 2);
  return p >= 1 || n * p > 38 ? 1 : -std::expm1(n * std::log1p(-p));
}

}  // namespace antiphon::detail
