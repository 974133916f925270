#pragma once

namespace antiphon::detail {

/// dev(a, b) = a log(a/b) − a + b for a, b ≥ 0, to a few units in the last place. `difference` is a − b,
/// which the caller often knows better than the rounded a and b would give. b counts as at least 1e-305.
double deviance(double a, double b, double difference);

inline double deviance(double a, double b) { return deviance(a, b, a - b); }

/// g(x) = eˣ − 1 − x, to a few units in the last place, for x ≤ 700.
double exp_excess(double x);

}  // namespace antiphon::detail
