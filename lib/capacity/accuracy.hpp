#pragma once

#include "antiphon/rule.hpp"
#include "channel/model.hpp"

/// What the careful forms and their shortcuts both need to keep the accuracy contract of capacity.hpp.
///
/// Every sum leaves out probabilities below cut(depth). Its *sensitivity* is the most that this can move it,
/// in units of the cut, and the depth grows until that is within the tolerance.
namespace antiphon::detail {

/// The contract stops at the first of these, and capacities below the second are reported as 0.
inline constexpr double least_exact_capacity = 1e-100;
inline constexpr double smallest_capacity = 1e-110;

/// No capacity exceeds the entropy of U, about λ log(1/λ), and λ ≤ 1e18·θ. So up to this load it is 0.
inline constexpr double smallest_load = 1e-148;

/// By this λ every channel has saturated or is refused, and a larger factor could only overflow.
inline constexpr double largest_lambda = 1e30;

/// Whether the rule decides by x_j = Σ a·y, and so has the capacity (18).
inline bool sums_outputs(Rule rule) { return rule == Rule::neuronal || rule == Rule::winner; }

/// The relative error that one sum may have. A grid for a density takes a part of the contract's 1e-10, and
/// so do the many steps of the rules that are not efficient.
inline double tolerance(Rule rule, const Shape& shape) {
  if (rule != Rule::efficient) return 2e-11;
  return shape.is_continuous() ? 5e-11 : 1e-12;
}

/// P₁ log P is not softened by a factor P at the zeros of P, so it needs a finer grid than an entropy does.
inline Depth least_depth(Rule rule, const Shape& shape) {
  return rule == Rule::separate && shape.kind == RowKind::normal ? Depth::moderate : Depth::shallow;
}

/// For (28): a probability w would add at most w·log(1/w), and tails fall off within the number of terms.
inline double entropy_sensitivity(Depth depth, Count terms) {
  return cut_nats(depth) + static_cast<double>(terms);
}

/// For (17), per unit of λ: at each edge of the window one of P₀ and P₁ has outputs that the other lacks,
/// and those are charged log(1/tiny) < 750.
inline double link_sensitivity(Count terms) { return 2 * 750 + static_cast<double>(terms); }

/// For (18): how many probabilities of the size of the cut the tails hold. There are two tails of inputs and
/// two of outputs, and one that falls slowly holds σ/z of them, where the window has 2zσ terms and z > 4.
inline double tail_length(Count terms) { return 4 + static_cast<double>(terms) / 32; }

/// Whether a mean of divergences is right to 1e-11, if each probability left out could count `repeats` times
/// and at a hundred nats.
constexpr bool outweighs_tails(double nats, Depth depth, double repeats = 1) {
  return depth == Depth::deepest || 1e-11 * nats >= 100 * repeats * cut(depth);
}

}  // namespace antiphon::detail
