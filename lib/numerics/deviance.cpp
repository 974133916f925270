#include "numerics/deviance.hpp"

#include <algorithm>
#include <cmath>

namespace antiphon::detail {

double deviance(double a, double b, double difference) {
  if (a == 0) return b;
  b = std::max(b, tiny);
  const double v = difference / (a + b);
  if (std::abs(v) > 0.2) {
    const double ratio = a / b;
    return a * (std::isnormal(ratio) ? std::log(ratio) : std::log(a) - std::log(b)) - difference;
  }
  // Loader (2000): log(a/b) = 2(v + v³/3 + v⁵/5 + …). With |v| ≤ 0.2, terms past v²³ add less than 1e-17.
  // Alternate terms go to two sums, which the processor can work on at once.
  const double fourth = (v * v) * (v * v);
  double from_cube = 1.0 / 23;
  double from_fifth = 0;
#pragma GCC unroll 5
  for (int power = 19; power >= 3; power -= 4) {
    from_cube = from_cube * fourth + 1.0 / power;
    from_fifth = (from_fifth + 1.0 / (power + 2)) * fourth;
  }
  return v * (difference + 2 * a * (from_cube * (v * v) + from_fifth));
}

double exp_excess(double x) {
  if (std::abs(x) > 0.5) return std::expm1(x) - x;
  // Taylor's series, whose terms past x¹⁵/15! add less than 1e-17.
  double series = 1;
#pragma GCC unroll 13
  for (int power = 15; power > 2; --power) series = 1 + series * (x * (1.0 / power));
  return series * x * x / 2;
}

}  // namespace antiphon::detail
