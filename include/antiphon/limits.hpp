#pragma once

#include "antiphon/input_law.hpp"

/// Sizes past which a capacity is refused with LimitExceeded.
namespace antiphon {

/// The most inputs u that may matter at one point. The adder at λ = 1e9 needs about 1e6.
inline constexpr Count max_inputs = 4'000'000;

/// The largest input that may matter, unless the channel has saturated below it: doubles hold it exactly.
inline constexpr double max_summed_input = 0x1p52;

/// The most probabilities p(y|u) that may matter at one point, or that a matrix may hold.
inline constexpr Count max_cells = 40'000'000;

/// The largest size of an output value; a value other than 0 is also at least the inverse of this.
inline constexpr double max_output_value = 1e100;

/// The largest mean of a Poisson output that may matter.
inline constexpr double max_mean_count = 1e9;

/// The largest cap of a density, and the most quadrature nodes that it may need.
inline constexpr double max_density_cap = 1000;
inline constexpr double max_density_nodes = 1e6;

/// The most probabilities that one scan for an optimum may read: a few seconds' work.
inline constexpr double max_scanned_cells = 3e9;

/// Where the search for an optimum over λ ends, at the latest, on a channel that never saturates. A fixed
/// amount of work usually ends it sooner.
inline constexpr double max_searched_lambda = 1e6;

/// The same under the neuronal rule on an adder, Poisson or Gaussian channel, whose one peak is followed.
inline constexpr double max_followed_lambda = 1e15;

/// The range of σ for a normal output.
inline constexpr double min_sigma = 1e-9;
inline constexpr double max_sigma = 1e60;

}  // namespace antiphon
