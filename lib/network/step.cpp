#include "network/step.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "numerics/random/variates.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

std::vector<Count> inputs(Links links, std::span<const Count> excited) {
  std::vector<Count> u(links.columns());
  std::vector<Node> scratch;
  for (const Count j : excited) {
    for (const Node k : links.of(static_cast<std::size_t>(j), scratch)) ++u[k];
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
  for (std::size_t j = 0; j < x.size(); ++j) {
    double sum = 0;
    for (const Node k : links.of(j, scratch)) sum += y[k];
    x[j] = sum;
  }
  return x;
}

std::vector<Count> firing(std::span<const double> x, double level) {
  std::vector<Count> nodes;
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (x[j] >= level) nodes.push_back(static_cast<Count>(j));
  }
  return nodes;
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
  for (const Count j : excited) {
    found.weakest = std::min(found.weakest, std::exchange(x[static_cast<std::size_t>(j)], -HUGE_VAL));
  }
  for (const double rival : x) {
    if (rival > found.strongest_rival) [[unlikely]]
      found.strongest_rival = rival;
  }
  return found;
}

std::vector<Count> winners(std::span<const double> x, Count s, Random& random) {
  std::vector<double> top(static_cast<std::size_t>(s));
  std::partial_sort_copy(x.begin(), x.end(), top.begin(), top.end(), std::greater());
  std::vector<Count> nodes;
  std::vector<Count> tied;
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (x[j] >= top.back()) (x[j] > top.back() ? nodes : tied).push_back(static_cast<Count>(j));
  }
  std::vector<Count> lucky;
  draw_subset(std::ssize(tied), s - std::ssize(nodes), random, lucky);
  for (const Count i : lucky) nodes.push_back(tied[static_cast<std::size_t>(i)]);
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

void require_known_size_for_winner(const Setting& setting) {
  require(setting.rule != Rule::winner || !setting.prevalence,
          "the winner rule picks s nodes, so it needs s and not a prevalence");
}

std::vector<double> single_likelihoods(Links links, const OutputSampler& sampler,
                                       std::span<const double> outcomes) {
  std::vector<double> ratios(outcomes.size());
  // A link scores +1 where the outcome needs one and −1 where it forbids one; a possible row gets every
  // point.
  std::vector<double> demands(outcomes.size());
  for (std::size_t k = 0; k < outcomes.size(); ++k) {
    const double ratio = sampler.log_likelihood(outcomes[k], 1) - sampler.log_likelihood(outcomes[k], 0);
    if (std::isfinite(ratio)) ratios[k] = ratio;
    if (std::isinf(ratio)) demands[k] = std::copysign(1.0, ratio);
  }
  std::vector<double> scores = fields(links, ratios);
  const std::vector<double> points = fields(links, demands);
  const auto full_marks = static_cast<double>(std::count(demands.begin(), demands.end(), 1.0));
  for (std::size_t j = 0; j < scores.size(); ++j) {
    if (points[j] < full_marks) scores[j] = -std::numeric_limits<double>::infinity();
  }
  return scores;
}

}  // namespace antiphon::detail
