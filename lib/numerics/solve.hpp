#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "antiphon/exceptions.hpp"

namespace antiphon::detail {

using RealFunction = std::function<double(double)>;

/// A zero of f between `low` < `high`, at which f is finite and does not have the same sign. The last bracket
/// is no wider than `relative` times its nearer end plus `absolute`. Throws NotConverged otherwise.
double find_root(const RealFunction& f, double low, double high, double relative = 1e-15,
                 double absolute = 0);

/// A function's value and its derivative at one point.
struct Tangent {
  double value;
  double slope;
};

/// The zero of an increasing f, which gives a Tangent, by Newton's method from `x` inside [low, high]; or
/// the nearer end if the zero lies outside. It stops after a step of at most `last_step`, which leaves an
/// error of about the square of that. f may be infinite, but not NaN. Throws NotConverged at its cap.
template <class Function>
double newton_root(Function f, double low, double x, double high, double last_step) {
  // Steps at least halve every second time, so this many shrink any bracket by 2⁻¹⁵⁰.
  constexpr int most_steps = 300;
  double previous = high - low;
  double before_previous = previous;
  for (int i = 0; i < most_steps; ++i) {
    const Tangent here = f(x);
    if (here.value == 0) return x;
    (here.value < 0 ? low : high) = x;
    const double step = std::isfinite(here.slope) ? -here.value / here.slope : HUGE_VAL;
    if (here.slope > 0 && std::abs(step) <= last_step) return std::clamp(x + step, low, high);
    const bool is_useful = low < x + step && x + step < high && 2 * std::abs(step) <= before_previous;
    const double next = is_useful ? x + step : low + (high - low) / 2;
    if (next == x || high - low <= last_step * last_step) return next;
    before_previous = std::exchange(previous, std::abs(next - x));
    x = next;
  }
  throw NotConverged("Newton's method reached the cap on its steps");
}

struct Minimum {
  double at;
  double value;
};

/// A local minimum of f over [low, high], ends included, placed within about `tolerance` (at least 3e-8) of
/// the width of that range. Throws NotConverged at its cap.
Minimum minimize(const RealFunction& f, double low, double high, double tolerance = 3e-8);

}  // namespace antiphon::detail
