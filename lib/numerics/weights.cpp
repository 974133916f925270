#include "numerics/weights.hpp"

#include <utility>

#include "antiphon/limits.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {

Range CountLaw::window(double nats) const {
  const double radius = variance() > 0 ? tail_radius(mean(), variance(), nats) : 0;
  return {to_count(mean() - radius), to_count(std::min(mean() + radius, trials))};
}

void require_summable(Range inputs) {
  require_within_limit("the number of inputs that matter", static_cast<double>(inputs.size()), max_inputs);
  require_within_limit("the largest input that matters", static_cast<double>(inputs.last), max_summed_input);
}

Weights weights(CountLaw law, Range classes, double cut) {
  // Every step repeats the rounding of the odds, so a fresh start now and then keeps it below 1e-13.
  constexpr std::int64_t steps_between_restarts = 256;

  const Range reach = law.window(-std::log(cut));
  const Range window = classes.clamp(reach);
  const bool in_one_end = reach.last <= classes.first || reach.first >= classes.last || classes.size() == 1;
  if (in_one_end || law.variance() == 0) return {window, {1}};
  require_summable(reach);

  // The weights are found in units of the mode's, which spares a short list its logarithms.
  const std::int64_t mode = reach.clamp(to_count(law.mean() + (1 - law.failure)));
  std::vector<double> values(static_cast<std::size_t>(window.size()));
  Sum lowest;
  Sum highest;
  const auto keep = [&](std::int64_t k, double weight) {
    if (k <= window.first) return (lowest += weight).value();
    if (k >= window.last) return (highest += weight).value();
    return values[k - window.first] = weight;
  };
  keep(mode, 1);
  const auto furthest = [&](std::int64_t end) {
    std::int64_t reached = mode;
    const auto take = [&](std::int64_t k, double& weight) {
      if ((k - mode) % steps_between_restarts == 0) [[unlikely]]
        weight = std::exp(law.log_probability(k) - law.log_probability(mode));
      const double in_class = keep(reached = k, weight);
      const bool in_end_class = end == 0 ? k <= classes.first : k >= classes.last;
      return weight > (in_end_class ? std::max(negligible_share * in_class, least_normal) : cut);
    };
    walk(mode, end, 1, [law](std::int64_t k) { return law.ratio(static_cast<double>(k)); }, take);
    return window.clamp(reached);
  };
  const Range counts{furthest(0), furthest(to_count(law.trials))};

  values.front() = lowest.value();
  values.back() = highest.value();
  values.resize(static_cast<std::size_t>(counts.last - window.first + 1));
  values.erase(values.begin(), values.end() - counts.size());
  const double scale = 1 / accurate_sum(values);
  for (double& value : values) value *= scale;
  return {counts, std::move(values)};
}

WeightOutside::WeightOutside(std::span<const double> law) : sides_(law.size()) {
  for (std::size_t i = 1, j = law.size() - 1; i < law.size(); ++i, --j) {
    sides_[i].below = sides_[i - 1].below + law[i - 1];
    sides_[j - 1].above = sides_[j].above + law[j];
  }
}

}  // namespace antiphon::detail
