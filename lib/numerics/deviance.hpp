#pragma once

/// Two differences that cancel as they are written, each to a few units in the last place.
namespace antiphon::detail {

/// Stands in for 0 under a logarithm, so that 0 log 0 is negligible and never NaN.
inline constexpr double tiny = 1e-305;

/// dev(a, b) = a log(a/b) − a + b for a, b ≥ 0. `difference` is a − b, which the caller often knows better
/// than the rounded a and b would give. b counts as at least `tiny`.
double deviance(double a, double b, double difference);

inline double deviance(double a, double b) { return deviance(a, b, a - b); }

/// g(x) = eˣ − 1 − x.
double exp_excess(double x);

}  // namespace antiphon::detail
