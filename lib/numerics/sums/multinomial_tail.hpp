#pragma once

#include <optional>

#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// The tail lies between `kept` and `kept + left_out`.
struct CountedTail {
  double kept;
  double left_out;
};

/// P(sum ≥ level) if `above`, and otherwise P(sum < level), by adding up the counts of each value, for a sum
/// without blur and a level measured from its origin. The tilt t, which is 0 or leans towards that tail,
/// shows which counts matter, and what is left out is about 1e-10 of `expected`. Empty if that would take
/// more than `most_leaves` binomial tails.
std::optional<CountedTail> multinomial_tail(const IidSum& sum, double level, bool above, double t,
                                            double expected, double most_leaves);

}  // namespace antiphon::detail
