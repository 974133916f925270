#include "finite/link_search.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "antiphon/capacity.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/descent.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {
namespace {

/// θ is searched as whole steps of its logit, which treats both ends of its range alike. These positions go
/// from θ = 1e-30 to the last doubles below 1.
constexpr double steps_per_logit = 1e8;
constexpr Range positions{-7'000'000'000, 3'500'000'000};

/// Changes in the logarithm of the bound that a search ignores. The bound is smooth and cheap at one whole
/// threshold, and uneven and dear where no threshold is whole.
constexpr double flat_at_threshold = 1e-5;
constexpr double flat_on_lattice = 1e-4;
constexpr double flat_elsewhere = 5e-3;
/// The bounds of the efficient and winner rules ripple by a per cent or two as their rounding changes.
constexpr double flat_with_ripples = 0.05;

Count clamped_position(double position) {
  return std::llround(std::clamp<double>(position, positions.first, positions.last));
}

Count position_of(double theta) {
  return clamped_position((std::log(theta) - std::log1p(-theta)) * steps_per_logit);
}

Setting at_position(Setting setting, Count position) {
  setting.theta = 1 / (1 + std::exp(-static_cast<double>(position) / steps_per_logit));
  return setting;
}

Count stride_in_steps(double stride) { return 1 + std::llround(stride * steps_per_logit); }

/// A whole threshold, and the best position for it.
struct RidgePoint {
  Count step;
  Count position;
};

/// The best position for a further step, on the line through those of the two nearest, which are in order.
Count predict(const std::vector<RidgePoint>& ridge, Count step) {
  if (ridge.size() == 1) return ridge[0].position;
  const auto high = std::ranges::lower_bound(ridge.begin() + 1, ridge.end() - 1, step, {}, &RidgePoint::step);
  const auto low = high - 1;
  const double share = static_cast<double>(step - low->step) / static_cast<double>(high->step - low->step);
  return clamped_position(
      std::lerp(static_cast<double>(low->position), static_cast<double>(high->position), share));
}

}  // namespace

std::vector<double> promising_thetas(const Channel& channel, Count s, Rule rule, const Optimum& top) {
  if (top.status == Status::zero) return {0.5};
  std::vector<double> thetas{top.theta};
  if (top.status == Status::tie) thetas.insert(thetas.end(), top.ties.begin(), top.ties.end());
  const std::optional<Count> last_row = channel.last_row();
  if (!last_row || channel.values().empty()) return thetas;

  // In the angle arcsin √θ the input moves by a standard deviation in 1/(2√s). The scan takes steps of half
  // that, up to where the mean input is well past the last row.
  constexpr double least_share = 0.4;
  constexpr double most_points = 400;
  const auto excited = static_cast<double>(s);
  const double end = std::asin(std::sqrt(std::min((2 * static_cast<double>(*last_row) + 10) / excited, 1.0)));
  const double points = std::clamp(std::ceil(4 * std::sqrt(excited) * end), 16.0, most_points);
  std::vector<double> grid;
  for (int i = 0; i <= points; ++i) grid.push_back(std::pow(std::sin(end * i / points), 2));
  std::vector<double> nats(grid.size());
  capacity(channel, s, grid, nats, rule);
  for (std::size_t i = 1; i + 1 < grid.size(); ++i) {
    // The margin keeps rounding on a plateau from making peaks.
    const bool is_peak = nats[i] > nats[i - 1] * (1 + 1e-9) && nats[i] >= nats[i + 1];
    const bool is_known =
        std::ranges::any_of(thetas, [&](double x) { return grid[i - 1] < x && x < grid[i + 1]; });
    if (is_peak && !is_known && nats[i] > least_share * top.capacity) thetas.push_back(grid[i]);
  }
  return thetas;
}

double round_theta(double theta, int digits) {
  // 0.99 has two digits that say nothing of 1 − θ.
  const double leading_nines = std::floor(-std::log10(std::max(1 - theta, 1e-15)));
  const int all_digits = digits + static_cast<int>(leading_nines);
  return all_digits > 15 ? theta : round_to_digits(theta, all_digits);
}

/// The length of a search is not known beforehand; most take a few hundred evaluations.
void LinkSearch::report() {
  ++evaluations_;
  report_progress(execution_, evaluations_ / (evaluations_ + 100));
}

Plan LinkSearch::evaluate(Setting setting, Effort effort) {
  report();
  if (!has_threshold(setting.rule)) {
    return {setting, rival_upper(channel_, setting, effort, {.threads = execution_.threads})};
  }
  const auto neuronal = neuronal_error(channel_, setting, effort);
  const auto [threshold, log_upper] = neuronal->best();
  setting.threshold = threshold;
  return {setting,
          effort == Effort::rough ? reported_upper(log_upper) : neuronal->upper(threshold, Tightness::quick),
          neuronal->coarse_spacing()};
}

Plan LinkSearch::tune(const Setting& start, double stride, Effort effort) {
  if (start.links) return tune_links(start);
  const Count first = position_of(start.theta);
  Plan best = evaluate(at_position(start, first), effort);
  const double flat = best.spacing              ? flat_on_lattice
                      : effort == Effort::rough ? flat_elsewhere
                                                : flat_with_ripples;
  const auto log_upper = [&, at_first = best.upper](Count position) {
    if (position == first) return std::log(at_first);
    const Plan plan = evaluate(at_position(start, position), effort);
    if (plan.upper < best.upper) best = plan;
    return std::log(plan.upper);
  };
  descend(log_upper, first, stride_in_steps(stride), positions, flat);
  if (best.spacing) return follow_ridge(best, *best.spacing);
  // The valley is far wider than this rounding.
  best.setting.theta = round_theta(best.setting.theta, 3);
  return best;
}

/// On a lattice the bound has a separate dip in θ for each whole threshold. Their depths change smoothly.
Plan LinkSearch::follow_ridge(const Plan& start, double spacing) {
  // A threshold lies on its step, or about half a step below it.
  const Count first = std::llround(start.setting.threshold.value_or(0) / spacing + 0.25);
  // One more step goes with about 1/step more links, and a dip is a fraction of that wide.
  const Count stride = stride_in_steps(0.2 / (1 + std::abs(static_cast<double>(first))));
  std::vector<RidgePoint> ridge;
  const auto place_of = [&](Count step) {
    return std::ranges::lower_bound(ridge, step, {}, &RidgePoint::step);
  };
  const auto depth = [&](Count step) {
    report();
    double least = HUGE_VAL;
    const auto log_upper = [&](Count position) {
      const auto neuronal = neuronal_error(channel_, at_position(start.setting, position), Effort::rough);
      // The values of the separate rule, and so their spacing, change with θ.
      const double threshold = static_cast<double>(step) * neuronal->coarse_spacing().value_or(spacing);
      const double total = neuronal->risk(threshold).total;
      least = std::min(least, total);
      return total;
    };
    const Count from = ridge.empty() ? position_of(start.setting.theta) : predict(ridge, step);
    ridge.insert(place_of(step), {step, descend(log_upper, from, stride, positions, flat_at_threshold)});
    return least;
  };
  constexpr Count furthest = 1'000'000'000'000'000'000;
  const Count best = descend(depth, first, 1, {-furthest, furthest}, 0);
  return evaluate(at_position(start.setting, place_of(best)->position), Effort::rough);
}

/// The bound has a dip in L for each number of silent links that the threshold forgives, and these lie up to
/// about 12 apart. So after a descent, every L that near the best is tried.
Plan LinkSearch::tune_links(const Setting& start) {
  constexpr Count dips_apart = 12;
  std::vector<Plan> seen;
  const auto plan_with = [&](Count links) {
    for (const Plan& plan : seen) {
      if (plan.setting.links == links) return plan;
    }
    Setting setting = start;
    setting.links = links;
    return seen.emplace_back(evaluate(setting, Effort::rough));
  };
  const auto log_upper = [&](Count links) { return std::log(plan_with(links).upper); };
  const Range all{1, start.N};
  const Count first = start.links.value_or(1);
  Count best = descend(log_upper, first, 1 + first / 4, all, flat_elsewhere);
  for (Count centre = 0; centre != best;) {
    centre = best;
    for (Count links = all.clamp(centre - dips_apart); links <= all.clamp(centre + dips_apart); ++links) {
      if (log_upper(links) < log_upper(best) - flat_on_lattice) best = links;
    }
  }
  return plan_with(best);
}

double LinkSearch::best_theta(Setting setting) {
  const Optimum top = optimum(channel_, setting.s, setting.rule);
  Plan best{setting, HUGE_VAL};
  const auto keep = [](Plan& kept, const Plan& plan) {
    if (plan.upper < kept.upper) kept = plan;
  };
  for (const double theta : promising_thetas(channel_, setting.s, setting.rule, top)) {
    if (setting.threshold) {
      // Fewer links mean more misses and fewer false alarms, as a higher threshold does.
      const auto risk = [&](Count step) {
        report();
        return neuronal_error(channel_, at_position(setting, -step), Effort::rough)->risk(*setting.threshold);
      };
      const LeastRisk least = least_risk(risk, -position_of(theta), stride_in_steps(long_stride),
                                         {-positions.last, -positions.first});
      keep(best, {at_position(setting, -least.step), reported_upper(least.total)});
      continue;
    }
    // The bound may be a level 1 at the capacity's θ, and the valley then lies at fewer links.
    Plan start{setting, HUGE_VAL};
    for (const double share : {1.0, 0.5, 0.25}) {
      setting.theta = share * theta;
      keep(start, evaluate(setting, Effort::rough));
    }
    keep(best, tune(start.setting, long_stride));
  }
  return round_theta(best.setting.theta, 4);
}

}  // namespace antiphon::detail
