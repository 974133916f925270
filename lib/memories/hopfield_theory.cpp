#include <cmath>
#include <numbers>

#include "antiphon/hopfield.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"

namespace antiphon {
namespace {

double erf_slope(double y) { return 2 * std::numbers::inv_sqrtpi * std::exp(-y * y); }

double load_at(double y) {
  const double root = std::erf(y) / y - erf_slope(y);
  return root * root / 2;
}

/// Where the derivative of `load_at` vanishes. Maximising the load itself would give only half the digits.
double critical_y() {
  return detail::find_root([](double y) { return std::erf(y) - y * (1 + 2 * y * y) * erf_slope(y); }, 1, 2);
}

}  // namespace

double hopfield_critical_load() { return load_at(critical_y()); }

double hopfield_overlap(double load) {
  detail::require(load >= 0, "load = {} is not a number from 0 up", load);
  constexpr double saturated_y = 6;  // erf rounds to 1 from here on
  if (load <= load_at(saturated_y)) return 1;
  const double peak = critical_y();
  if (load > load_at(peak)) return 0;
  return std::erf(detail::find_root([load](double y) { return load_at(y) - load; }, peak, saturated_y));
}

double hopfield_bit_error(Count N, Count M) {
  detail::require(N >= 1, "N = {} is less than 1", N);
  detail::require(M >= 1, "M = {} is less than 1", M);
  detail::require_within_limit("N × M", static_cast<double>(N) * static_cast<double>(M), max_hopfield_terms);
  const Count crosstalk_terms = (N - 1) * (M - 1);
  const Count fewest_to_hold = (crosstalk_terms - (N - 1) + 1) / 2;
  return detail::binomial_at_least(fewest_to_hold, crosstalk_terms, 0.5).no;
}

double hopfield_exact_recall_load(Count N) {
  detail::require(N >= 2, "N = {} is less than 2", N);
  return 0.5 / std::log(static_cast<double>(N));
}

}  // namespace antiphon
