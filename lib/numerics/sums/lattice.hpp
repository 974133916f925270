#pragma once

#include <cmath>
#include <optional>
#include <span>

namespace antiphon::detail {

/// The largest unit of which all the values are whole multiples, up to the rounding of typed decimals,
/// provided that sums of `terms` of them are still exact in such units. It is 1 when all the values are 0.
std::optional<double> lattice_unit(std::span<const double> values, double terms);

/// A level for whole sums, in their units, and moved down to halfway between two of them.
inline double between_steps(double level, double unit) { return std::ceil(std::ceil(level) / unit) - 0.5; }

/// A period for a series on a lattice. An odd one has no harmonic at π, which would count only once.
inline double odd_period(double least) { return 2 * std::ceil(least / 2) + 1; }

/// x rounded to so many significant decimal digits, from 1 to 15.
double round_to_digits(double x, int digits);

}  // namespace antiphon::detail
