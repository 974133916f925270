#include "finite/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "finite/neuronal.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/descent.hpp"
#include "numerics/parallel.hpp"

namespace antiphon::detail {
namespace {

constexpr double steps_per_logit = 1e8;

/// From θ = 1e-30 to the last doubles below 1.
constexpr Range positions{-7'000'000'000, 3'500'000'000};

Count in_steps(double stride) { return 1 + std::llround(stride * steps_per_logit); }

/// The best θ for a threshold, read off the line through the plans of the two nearest thresholds.
Count predict(const std::map<Count, Plan>& ridge, Count threshold) {
  if (ridge.size() == 1) return ridge.begin()->second.position;
  auto high = ridge.upper_bound(threshold);
  if (high == ridge.begin()) ++high;
  if (high == ridge.end()) --high;
  const auto low = std::prev(high);
  const double share =
      static_cast<double>(threshold - low->first) / static_cast<double>(high->first - low->first);
  const double position =
      std::lerp(static_cast<double>(low->second.position), static_cast<double>(high->second.position), share);
  return std::llround(std::clamp<double>(position, positions.first, positions.last));
}

}  // namespace

Count position_of(double theta) {
  const double logit = std::log(theta) - std::log1p(-theta);
  return std::llround(std::clamp<double>(logit * steps_per_logit, positions.first, positions.last));
}

double theta_at(Count position) {
  return 1 / (1 + std::exp(-static_cast<double>(position) / steps_per_logit));
}

Setting Tuner::setting(Count beta_nodes, double theta) const {
  return {.N = beta_nodes,
          .M = target_.M,
          .s = target_.s,
          .theta = theta,
          .rule = target_.rule,
          .steps = target_.steps};
}

/// The length of a search is not known beforehand; most take a few hundred evaluations.
void Tuner::report() {
  ++evaluations_;
  report_progress(execution_, evaluations_ / (evaluations_ + 100));
}

Plan Tuner::evaluate(Count beta_nodes, Count position, Effort effort, std::optional<double>& unit) {
  report();
  const Setting network = setting(beta_nodes, theta_at(position));
  if (network.rule != Rule::neuronal) {
    const double upper = rival_upper(channel_, network, effort, {.threads = execution_.threads});
    return {beta_nodes, position, {}, std::log(upper)};
  }
  const auto neuronal = neuronal_error(channel_, network);
  unit = neuronal->unit();
  const auto [threshold, log_upper] = neuronal->best();
  return {beta_nodes, position, threshold,
          effort == Effort::rough ? log_upper : std::log(neuronal->upper(threshold, effort))};
}

Plan Tuner::at(Count beta_nodes, Count position, Effort effort) {
  std::optional<double> unit;
  return evaluate(beta_nodes, position, effort, unit);
}

Plan Tuner::best_at_threshold(Count beta_nodes, Count position, double threshold, double stride) {
  report();
  Plan best{beta_nodes, position, threshold, HUGE_VAL};
  const auto log_upper = [&](Count place) {
    const auto neuronal = neuronal_error(channel_, setting(beta_nodes, theta_at(place)));
    const double value = std::log(neuronal->upper(threshold, Effort::rough));
    if (value < best.log_upper) best = {beta_nodes, place, threshold, value};
    return value;
  };
  descend(log_upper, position, in_steps(stride), positions, 1e-5);
  return best;
}

/// On a lattice the bound has a separate dip in θ for each threshold. Their depths change smoothly.
Plan Tuner::follow_ridge(const Plan& start, double unit) {
  const Count first = std::llround(start.threshold.value_or(0) / unit);
  const double stride = 0.2 / (1 + std::abs(static_cast<double>(first)));
  std::map<Count, Plan> ridge;
  const auto depth = [&](Count threshold) {
    const Count position = ridge.empty() ? start.position : predict(ridge, threshold);
    const Plan plan = best_at_threshold(start.N, position, static_cast<double>(threshold) * unit, stride);
    return ridge.emplace(threshold, plan).first->second.log_upper;
  };
  depth(first);
  constexpr Count furthest = 1'000'000'000'000'000'000;
  const auto known_depth = [&](Count threshold) {
    return threshold == first ? ridge.at(first).log_upper : depth(threshold);
  };
  return ridge.at(descend(known_depth, first, 1, {-furthest, furthest}, 0));
}

Plan Tuner::tune(Count beta_nodes, Count position, double stride) {
  std::map<Count, std::pair<Plan, std::optional<double>>> seen;
  const auto log_upper = [&](Count place) {
    auto& [plan, unit] = seen[place];
    plan = evaluate(beta_nodes, place, Effort::rough, unit);
    return plan.log_upper;
  };
  const auto& [best, unit] = seen.at(descend(log_upper, position, in_steps(stride), positions, 1e-4));
  return at(beta_nodes, unit ? follow_ridge(best, *unit).position : best.position, Effort::precise);
}

}  // namespace antiphon::detail
