#pragma once

#include <optional>
#include <span>

namespace antiphon::detail {

/// The largest unit of which all the values are whole multiples, up to the rounding of typed decimals,
/// provided that sums of `terms` of them are still exact in such units. It is 1 when all the values are 0.
std::optional<double> lattice_unit(std::span<const double> values, double terms);

/// x rounded to so many significant decimal digits, from 1 to 15.
double round_to_digits(double x, int digits);

}  // namespace antiphon::detail
