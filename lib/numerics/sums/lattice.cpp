#include "numerics/sums/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace antiphon::detail {
namespace {

constexpr double largest_exact = 0x1p51;

/// Every double is within rounding of a fraction whose denominator is much larger than this.
constexpr double most_parts = 2e6;

/// A ratio of typed decimals has been rounded a few times, by 1.1e-16 each.
constexpr double ratio_rounding = 2e-15;

/// The least q that makes q·ratio whole, from its continued fraction, or else a number above `most_parts`.
double denominator(double ratio) {
  double previous = 0;
  double q = 1;
  double rest = ratio;
  while (q <= most_parts && std::abs(q * ratio - std::round(q * ratio)) > ratio_rounding * q * ratio) {
    rest = 1 / (rest - std::floor(rest));
    previous = std::exchange(q, std::floor(rest) * q + previous);
  }
  return q;
}

std::optional<double> common_measure(std::span<const double> values) {
  if (std::ranges::all_of(values,
                          [](double x) { return std::abs(x) < largest_exact && x == std::floor(x); })) {
    std::int64_t divisor = 0;
    for (const double x : values) divisor = std::gcd(divisor, static_cast<std::int64_t>(x));
    return std::max<std::int64_t>(divisor, 1);
  }
  double least = HUGE_VAL;
  for (const double x : values) {
    if (x != 0) least = std::min(least, std::abs(x));
  }
  double parts = 1;
  for (const double x : values) {
    parts *= denominator(std::abs(x) / least * parts);
    if (!(parts <= most_parts)) return {};
  }
  return least / parts;
}

}  // namespace

std::optional<double> lattice_unit(std::span<const double> values, double terms) {
  const std::optional<double> unit = common_measure(values);
  const auto exact = [&](double x) { return std::abs(x) / *unit * terms < largest_exact; };
  return unit && std::ranges::all_of(values, exact) ? unit : std::nullopt;
}

double round_to_digits(double x, int digits) {
  if (x == 0) return 0;
  const double decimals = digits - 1 - std::floor(std::log10(std::abs(x)));
  // Powers of ten up to 1e22 are exact, so the result is the double nearest to the decimal.
  const double power = std::pow(10, std::abs(decimals));
  if (std::isinf(power)) return x;
  return decimals >= 0 ? std::round(x * power) / power : std::round(x / power) * power;
}

}  // namespace antiphon::detail
