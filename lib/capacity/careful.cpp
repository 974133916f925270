// Gives the equations their terms, from further and further into the tails until the rest cannot matter.
#include <algorithm>
#include <cmath>

#include "capacity/accuracy.hpp"
#include "capacity/equations.hpp"
#include "channel/mixture.hpp"
#include "channel/normal_grid.hpp"
#include "numerics/deviance.hpp"

namespace antiphon::detail {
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
