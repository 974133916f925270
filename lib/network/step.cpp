#include "network/step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "network/values.hpp"
#include "numerics/random/variates.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

std::vector<Count> inputs(Links links, std::span<const Count> excited) {
  std::vector<Count> u(links.columns());
  std::vector<Node> scratch;
  for (const Count j : excited) {
    for (const Node k : links.of(j, scratch)) ++u[k];
  }
  return u;
}

std::vector<double> outcomes(const OutputSampler& sampler, std::span<const Count> u, Random& random) {
  std::vector<double> y(u.size());
  for (std::size_t k = 0; k < u.size(); ++k) y[k] = sampler.draw(u[k], random);
  return y;
}

std::vector<double> plain_fields(Links links, std::span<const double> y) {
  std::vector<double> x(links.rows());
  std::vector<Node> scratch;
  for (Count j = 0; j < std::ssize(x); ++j) {
    double sum = 0;
    for (const Node k : links.of(j, scratch)) sum += y[k];
    x[j] = sum;
  }
  return x;
}

std::vector<Count> firing(std::span<const double> x, double level) {
  std::vector<Count> nodes;
  const auto fires = [level](double field) { return field >= level; };
  for (auto next = x.begin(); (next = std::find_if(next, x.end(), fires)) != x.end(); ++next)
    nodes.push_back(next - x.begin());
  return nodes;
}

std::vector<Count> one_step(Links links, const OutputSampler& sampler, const Scores& scores,
                            std::span<const Count> excited, double threshold, Random& random) {
  const std::vector<Count> u = inputs(links, excited);   // (9)
  std::vector<double> y = outcomes(sampler, u, random);  // (10)
  for (double& outcome : y) outcome = scores(outcome);
  const std::vector<double> x = fields(links, y);  // (11)
  return firing(x, scores.level(threshold));       // (12)
}

std::vector<Count> all_inputs(Links links) {
  std::vector<Count> all(links.rows());
  std::iota(all.begin(), all.end(), 0);
  return inputs(links, all);
}

std::vector<Count> draw_pattern(const Setting& setting, Random& random) {
  std::vector<Count> excited;
  const Count size = setting.prevalence ? draw_binomial(setting.M, *setting.prevalence, random) : setting.s;
  draw_subset(setting.M, size, random, excited);
  return excited;
}

Count most_excited(const Setting& setting) {
  return setting.prevalence ? binomial_window(setting.M, *setting.prevalence, never_nats).last : setting.s;
}

Extremes take_extremes(std::span<double> x, std::span<const Count> excited) {
  Extremes found{HUGE_VAL, -HUGE_VAL};
  for (const Count j : excited) found.weakest = std::min(found.weakest, std::exchange(x[j], -HUGE_VAL));
  for (const double rival : x) {
    if (rival > found.strongest_rival) [[unlikely]]
      found.strongest_rival = rival;
  }
  return found;
}

std::vector<Count> winners(std::span<const double> x, Count s, Random& random) {
  const double least = x[largest(x, s).front()];
  std::vector<Count> nodes;
  std::vector<Count> tied;
  for (const Count j : firing(x, least)) (x[j] > least ? nodes : tied).push_back(j);
  std::vector<Count> lucky;
  draw_subset(std::ssize(tied), s - std::ssize(nodes), random, lucky);
  for (const Count i : lucky) nodes.push_back(tied[i]);
  std::ranges::sort(nodes);
  return nodes;
}

void require_known_size_for_winner(const Setting& setting) {
  require(setting.rule != Rule::winner || !setting.prevalence,
          "the winner rule picks s nodes, so it needs s and not a prevalence");
}

std::vector<double> single_likelihoods(Links links, const OutputSampler& sampler,
                                       std::span<const double> outcomes) {
  std::vector<double> ratios(outcomes.begin(), outcomes.end());
  if (sampler.channel().is_continuous()) {
    for (double& outcome : ratios) outcome = sampler.log_ratio(outcome);
  } else {
    DistinctValues distinct = distinct_values(outcomes);
    for (double& outcome : distinct.values) outcome = sampler.log_ratio(outcome);
    for (std::size_t k = 0; k < ratios.size(); ++k) ratios[k] = distinct.values[distinct.places[k]];
  }
  if (std::ranges::all_of(ratios, [](double ratio) { return std::isfinite(ratio); }))
    return fields(links, ratios);

  // A link counts +1 where the outcome demands one and −1 where it forbids one. Possible rows meet all.
  std::vector<double> demands(ratios.size());
  for (std::size_t k = 0; k < ratios.size(); ++k) {
    if (std::isinf(ratios[k])) demands[k] = std::copysign(1.0, ratios[k]);
    if (!std::isfinite(ratios[k])) ratios[k] = 0;
  }
  std::vector<double> scores = fields(links, ratios);
  const std::vector<double> met = fields(links, demands);
  const auto demanded = static_cast<double>(std::ranges::count(demands, 1.0));
  for (std::size_t j = 0; j < scores.size(); ++j) {
    if (met[j] < demanded) scores[j] = -HUGE_VAL;
  }
  return scores;
}

}  // namespace antiphon::detail
