#include "capacity/equations.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "capacity/accuracy.hpp"
#include "channel/mixture.hpp"
#include "channel/normal_grid.hpp"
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

namespace {

struct AtDepth {
  Supremum found;
  double sensitivity;
};

AtDepth efficient(const WeightedRows& rows) {
  const Range inputs = rows.weights().counts;
  const auto table = rows.table(inputs);
  return {{equation_28(*table, inputs, rows.weights().values)},
          entropy_sensitivity(rows.depth(), inputs.size() + std::ssize(table->bulk_columns(inputs)))};
}

AtDepth separate(const WeightedRows& rows, InputLaw law) {
  const LinkOutputs laws = link_outputs(rows, law);
  const double lambda = std::min(law.lambda(), largest_lambda);
  return {{lambda * equation_17(laws, law.theta())},
          (1 + lambda) * link_sensitivity(rows.weights().counts.size() + std::ssize(laws.outputs))};
}

AtDepth neuronal(const WeightedRows& rows, InputLaw law) {
  const LinkOutputs laws = link_outputs(rows, law);
  const auto [value, t] = equation_18(laws, law.theta());
  const Supremum found{law.lambda() * value, t};
  if (t > largest_grid_tilt(rows.channel().shape(), rows.depth())) return {found, HUGE_VAL};

  const auto [least, greatest] = laws.value_range(rows.channel());
  // A probability that is left out enters (18)/θ times at most min(e^{ty}, ty/θ) + 3t|y|. Where t is
  // infinite, even the least of doubles would stop ty at log(1/tiny).
  const double largest_x = std::isinf(t) ? -std::log(tiny) : t * std::max(greatest, -least);
  const double x = std::isinf(t) ? largest_x : t * greatest;
  const double cost = std::min(std::exp(x), x / law.theta()) + 3 * largest_x;
  return {found,
          (1 + law.lambda() * cost) * tail_length(rows.weights().counts.size() + std::ssize(laws.outputs))};
}

}  // namespace

Supremum careful_capacity(const ChannelState& channel, InputLaw law, Rule rule, double scale) {
  if (law.load() <= smallest_load || law.theta() == 1) return {};
  if (sums_outputs(rule) && law.is_limit()) {
    const GrowthRate found = growth_rate(channel, 0, law.lambda(), scale);
    return {found.nominal, found.t};
  }
  const Shape& shape = channel.shape();
  const CountLaw inputs = count_law(law, rule == Rule::efficient ? 0 : 1);
  // The sensitivities of (17) and (18) are seldom small enough for a shallow sum.
  for (Depth depth = rule == Rule::efficient ? Depth::shallow : Depth::moderate;; depth = deeper(depth)) {
    const WeightedRows rows(channel, inputs, depth);
    const auto [found, sensitivity] = rule == Rule::efficient ? efficient(rows)
                                      : sums_outputs(rule)    ? neuronal(rows, law)
                                                              : separate(rows, law);

    const Weights& w = rows.weights();
    const bool is_whole = !shape.has_tails() && rows.stride() == 1 &&
                          w.counts.contains(shape.rows.clamp(Range{0, to_count(inputs.trials)}));
    const bool is_deep_enough =
        is_whole || 2 * sensitivity * cut(depth) <=
                        tolerance(rule, shape) * std::max({found.value, scale, least_exact_capacity});
    const bool is_fine_enough =
        !meets_normal_cap(shape, w.counts) ||
        w[w.counts.last] / w[w.counts.last - 1] <= largest_cap_ratio(shape.sigma, depth);
    if ((is_deep_enough && is_fine_enough) || depth == Depth::deepest)
      return found.value < smallest_capacity ? Supremum{} : found;
  }
}

}  // namespace antiphon::detail
