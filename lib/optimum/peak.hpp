#pragma once

#include <functional>
#include <span>

namespace antiphon::detail {

/// A function that is evaluated many points at a time: it sets y[i] = f(x[i]).
using Curve = std::function<void(std::span<const double> x, std::span<double> y)>;

struct Peak {
  double x;
  double value;
  bool sharp;  ///< whether the curve's digits fix x to 1e-8 relative
};

/// The highest point of a curve that has a smooth peak between `left` and `right`.
///
/// Comparing values would place it only to the square root of their accuracy. This instead finds the zero of
/// the derivative of a Chebyshev interpolant, on a bracket that narrows until the interpolant is good to
/// rounding.
Peak refine_peak(const Curve& curve, double left, double right);

}  // namespace antiphon::detail
