#include "capacity/equations.hpp"

#include <algorithm>
#include <optional>

#include "numerics/deviance.hpp"
#include "numerics/scratch.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {

// The entropies cancel when the capacity is small. Their difference is Σ_u w(u) Σ_y dev(p(y|u), P(y)), with
// dev(a, b) = a log(a/b) − a + b, and no term of that is negative.
double equation_28(const Table& table, Range inputs, std::span<const double> weights) {
  const Count likeliest = inputs.first + (std::ranges::max_element(weights) - weights.begin());
  std::optional<WeightOutside> weight_outside;
  Scratch<64> scratch;
  double* const offsets = scratch.reserve(weights.size());
  Sum nats;
  for (const Column& y : table.bulk_columns(inputs)) {
    const Range band = y.band.overlap(inputs);
    if (band.empty()) continue;
    const double* const p = y.p + (band.first - y.band.first);
    const std::span<const double> w = weights.subspan(band.first - inputs.first, band.size());
    double never = 0;  // the weight of the inputs that do not give y
    if (w.size() < weights.size()) {
      if (!weight_outside) weight_outside.emplace(weights);
      never = (*weight_outside)({band.first - inputs.first, band.last - inputs.first});
    }
    // p(y|u) − P(y) comes from offsets against the likeliest row, since a rounded P(y) would have lost it.
    y.differences_from(likeliest, band, offsets);
    const double P = expectation(w, [&](std::size_t i) { return p[i]; });
    const double P_offset =
        expectation(w, [&](std::size_t i) { return offsets[i]; }) - never * y.at(likeliest);
    nats += never * P +  // dev(0, P) = P
            expectation(w, [&](std::size_t i) { return deviance(p[i], P, offsets[i] - P_offset); });
  }
  return nats.value();
}

// In the same way (17) is Σ_y [θ dev(P₁, P) + φ dev(P₀, P)].
double equation_17(const LinkOutputs& laws, double theta) {
  const double phi = 1 - theta;
  Sum nats;
  for (const LinkOutput& y : laws.outputs) {
    const double P = phi * y.absent + theta * y.present;
    nats += deviance(y.present, P, phi * y.rise);
    if (theta > 0) nats += phi / theta * deviance(y.absent, P, -theta * y.rise);
  }
  return nats.value();
}

}  // namespace antiphon::detail
