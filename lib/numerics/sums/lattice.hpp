#pragma once

#include <optional>
#include <span>

namespace antiphon::detail {

/// The largest unit of which all the values are whole multiples, up to the rounding of typed decimals,
/// provided that sums of `terms` of them are still exact in such units. It is 1 when all the values are 0.
std::optional<double> lattice_unit(std::span<const double> values, double terms);

/// The least whole k with k·unit ≥ x, where a point within 1e-12 of x counts as x itself.
double lattice_ceiling(double x, double unit);

/// x rounded to so many significant decimal digits.
double round_to_digits(double x, int digits);

}  // namespace antiphon::detail
