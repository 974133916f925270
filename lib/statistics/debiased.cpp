#include "antiphon/debiased.hpp"

#include <algorithm>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/optimum.hpp"
#include "statistics/jackknife.hpp"

namespace antiphon {

Estimate debiased_capacity(const Channel& channel, InputLaw law, Rule rule) {
  const Count s = law.s();
  const double load = law.load();
  Estimate estimate;
  debiased_capacity(channel, {&s, 1}, {&load, 1}, {&estimate, 1}, rule);
  return estimate;
}

void debiased_capacity(const Channel& channel, std::span<const Count> s, std::span<const double> load,
                       std::span<Estimate> estimates, Rule rule, const Execution& execution) {
  const auto capacities = [&](const Channel& sample, std::span<double> nats, const Execution& part) {
    capacity(sample, s, load, nats, rule, part);
  };
  detail::jackknife(channel, capacities, estimates, execution);
}

Estimate debiased_optimum(const Channel& channel, Count s, Rule rule) {
  Estimate estimate;
  debiased_optimum(channel, {&s, 1}, {&estimate, 1}, rule);
  return estimate;
}

void debiased_optimum(const Channel& channel, std::span<const Count> s, std::span<Estimate> estimates,
                      Rule rule, const Execution& execution) {
  std::vector<Optimum> optima(estimates.size());
  const auto tops = [&](const Channel& sample, std::span<double> nats, const Execution& part) {
    optimum(sample, s, optima, rule, part);
    std::ranges::transform(optima, nats.begin(), &Optimum::capacity);
  };
  detail::jackknife(channel, tops, estimates, execution);
}

}  // namespace antiphon
