#include "numerics/weights.hpp"

#include <cmath>

#include "numerics/weights-inl.hpp"

namespace antiphon::detail {

Weights weights(CountLaw law, Range classes, double cut) {
  const bool poisson = std::isinf(law.trials);
  if (law.chance == 0 || (law.chance == 1 && !poisson)) {
    const std::int64_t certain = classes.clamp(law.chance == 0 ? 0 : static_cast<std::int64_t>(law.trials));
    return {{certain, certain}, {1}};
  }
  HWY_NAMESPACE::PackWeights<HWY_NAMESPACE::Single> pack;
  pack.compute({law.trials, law.chance, poisson, true}, classes, cut, -std::log(cut));
  Weights result{pack.counts(), {}};
  result.values.reserve(static_cast<std::size_t>(result.counts.size()));
  for (auto count = result.counts.first; count <= result.counts.last; ++count) {
    result.values.push_back(pack.at(count).front());
  }
  return result;
}

}  // namespace antiphon::detail
