#include "numerics/sums/lattice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "text/text.hpp"

namespace antiphon::detail {
namespace {

constexpr double largest_exact = 0x1p51;

/// Every double is within rounding of a fraction whose denominator is much larger than this.
constexpr double most_parts = 2e6;

/// The least q that makes q·ratio whole, from its continued fraction, or else a number above `most_parts`.
double denominator(double ratio) {
  double previous = 0;
  double q = 1;
  double rest = ratio;
  while (q <= most_parts && std::abs(q * ratio - std::round(q * ratio)) > 2e-15 * q * ratio) {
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

double lattice_ceiling(double x, double unit) {
  const double steps = x / unit;
  if (steps == 0) return x > 0 ? 1 : 0;
  const double nearest = std::round(steps);
  return std::abs(steps - nearest) <= 1e-12 * std::abs(steps) ? nearest : std::ceil(steps);
}

double round_to_digits(double x, int digits) {
  return text::to_real(fmt::format("{:.{}g}", x, digits)).value_or(x);
}

}  // namespace antiphon::detail
