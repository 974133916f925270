#pragma once

#include "antiphon/input_law.hpp"

/// Sizes past which a capacity is refused with LimitExceeded.
namespace antiphon {

/// The most inputs u that may matter at one point. The adder at λ = 1e9 needs about 1e6.
inline constexpr Count max_inputs = 4'000'000;

/// The most probabilities p(y|u) that may matter at one point, or that a matrix may hold.
inline constexpr Count max_cells = 40'000'000;

/// The largest size of an output value; a value other than 0 is also at least the inverse of this.
inline constexpr double max_output_value = 1e100;

}  // namespace antiphon
