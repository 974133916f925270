#pragma once

#include <functional>

namespace antiphon::detail {

using RealFunction = std::function<double(double)>;

/// A zero of f between `low` < `high`, at which f is finite and does not have the same sign. The last bracket
/// is no wider than `relative` times its nearer end plus `absolute`. Throws NotConverged otherwise.
double find_root(const RealFunction& f, double low, double high, double relative = 1e-15,
                 double absolute = 0);

struct Minimum {
  double at;
  double value;
};

/// A local minimum of f over [low, high], ends included, placed within about `tolerance` (at least 3e-8) of
/// the width of that range. Throws NotConverged at its cap.
Minimum minimize(const RealFunction& f, double low, double high, double tolerance = 3e-8);

}  // namespace antiphon::detail
