#include "numerics/deviance.hpp"

#include "numerics/vector_math-inl.hpp"

namespace antiphon::detail {

using HWY_NAMESPACE::Single;

double deviance(double a, double b, double difference) {
  // The vector form counts a = 0 as 1e-305, which can leave a trace below 0.
  return a == 0 ? b : HWY_NAMESPACE::deviance<Single>(a, b, difference).front();
}

double exp_excess(double x) { return HWY_NAMESPACE::exp_excess<Single>(x).front(); }

}  // namespace antiphon::detail
