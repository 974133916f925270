#include "optimum/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "antiphon/limits.hpp"
#include "channel/mixture.hpp"
#include "channel/sampling.hpp"

namespace antiphon::detail {
namespace {

/// Half a standard deviation of the input.
constexpr double usual_step = 0.5;

/// Away from its landmarks a smooth family changes on the scale of the distance to them.
constexpr double step_per_distance = 0.15;

/// At z standard deviations past its last landmark, a smooth family's capacity goes at most as z²·Q(z), whose
/// one broad peak is at z = 1.2. This is well beyond it.
constexpr double last_peak = 2.5;

/// Within this of either end, the mean number of links present (or absent) falls geometrically.
constexpr double end_zone = 1;

/// A mean input below which the entropy of U, about λ(1 + log(1/λ)), is less than `height`. Nothing below
/// 1e-40 is scanned: rows that differ by as little as doubles can have their features at 1e-16 or above.
double least_mean(double height) { return std::max(height / (4 - 2 * std::log(height)), 1e-40); }

}  // namespace

Grid::Grid(const ChannelState& channel, Count s, bool one_sided)
    : channel_(channel),
      s_(s),
      end_(is_limit() ? HUGE_VAL : std::numbers::pi * std::sqrt(static_cast<double>(s))) {
  const Shape& shape = channel.shape();
  // An adder with values of the user's own is as irregular as they are.
  smooth_ = !shape.landmarks.empty() && !(shape.is_additive() && channel.has_given_values());
  const double last =
      std::min(static_cast<double>(shape.rows.last), smooth_ ? shape.landmarks.back() : HUGE_VAL);
  endless_ = is_limit() && last >= static_cast<double>(unbounded);
  // With at most one change between rows the mean output cannot turn.
  narrow_peaks_ = one_sided && !smooth_ && shape.rows.size() > 3;
  changing_from_ = position(static_cast<double>(shape.rows.first));
  changing_to_ = position(last);
  if (smooth_) first_landmark_ = position(shape.landmarks.front());
}

double Grid::position(double mean) const {
  if (is_limit() || mean == 0) return 2 * std::sqrt(mean);
  return end_ * (2 / std::numbers::pi) * std::asin(std::sqrt(std::min(mean / static_cast<double>(s_), 1.0)));
}

double Grid::load_at(double position) const {
  if (is_limit()) return position * position / 4;
  // Near 0, where most points lie, three terms of the sine's series are good to 2e-7.
  const double angle = position * (std::numbers::pi / 2 / end_);
  const double square = angle * angle;
  const double root =
      angle < 0.3 ? angle * (1 - square * (1.0 / 6) * (1 - square * (1.0 / 20))) : std::sin(angle);
  return root * root;
}

double Grid::finest_step(double height, double length) const {
  if (!narrow_peaks_) return usual_step;
  // Where the slope of the mean output only just turns positive, a peak's height goes as the fourth power of
  // its width. The step stops shrinking at the height below, or at so many points.
  constexpr double least_height = 1e-9;
  constexpr double most_points = 2e4;
  const double wanted = usual_step * std::pow(std::max(height, least_height) / usual_height, 0.25);
  return std::min(std::max(wanted, length / most_points), usual_step);
}

double Grid::step_at(double position, double finest) const {
  if (!smooth_) return finest;
  if (position > changing_to_) return 2 * finest;
  const double distance = std::min(
      {position, std::abs(position - first_landmark_), std::abs(position - changing_to_), end_ - position});
  return std::max(finest, step_per_distance * distance);
}

double Grid::cost_at(double load) const {
  // A smooth family's coarse steps need a new table for each point, and building a cell costs as much as
  // reading thirty. A sample is a few thousand such cells, each three times as dear.
  constexpr double building = 30;
  constexpr double sample = 3000 * 3 * building;
  const CountLaw law = count_law({s_, load});
  const Range inputs = law.window(cut_nats(Depth::shallow));
  const Range rows = channel_.shape().rows.clamp(inputs);
  const bool is_count = channel_.shape().kind == RowKind::poisson;
  if (is_count && channel_.model()->mean(rows.last).value_or(0) > max_mean_count / 2) return HUGE_VAL;
  const Stride stride = longest_stride(channel_, law, Depth::shallow);
  if (stride.pays(1) && stride.inputs > 1) return sample;
  if (inputs.size() > max_inputs || static_cast<double>(inputs.last) > max_summed_input) return HUGE_VAL;
  const double cells = Table::cells_needed(channel_, rows, Depth::shallow) /
                       (stride.pays(1) ? static_cast<double>(stride.outputs) / 3 : 1);
  return static_cast<double>(inputs.size()) + cells * (smooth_ ? building : 1);
}

Grid::Loads Grid::loads(double height, double budget, double horizon) const {
  // At a distance z in ξ from all the rows that change, they have a weight below exp(−z²/4), and a weight w
  // gives less than 20w nats here. A smooth family needs less room past its last landmark.
  const double margin = 2 * std::sqrt(std::log(20 / height));
  const double from = changing_from_ - margin;
  const double to = changing_to_ + (smooth_ ? last_peak : margin);
  const double zone = std::min(end_zone, end_ / 4);
  const double least = least_mean(height) / (is_limit() ? 1 : static_cast<double>(s_));

  const double finest = finest_step(height, std::min(to, end_) - std::max(from, 0.0));
  // From each load to the next, within the end zones. A smooth family has no narrow peak there.
  const double ratio = smooth_ ? 0.25 : std::exp2(-finest / usual_step);

  std::vector<double> loads;
  loads.reserve(64);
  if (from < zone) {
    for (double load = load_at(zone) * ratio; load >= least; load *= ratio) loads.push_back(load);
  }
  loads.push_back(0);
  std::ranges::reverse(loads);

  // With so few rows a whole scan costs less than counting its cost.
  const bool is_cheap = channel_.shape().rows.size() <= 1000;
  for (double at = std::max(from, zone); at < std::min(to + usual_step, end_ - zone - finest / 2);
       at += step_at(at, finest)) {
    const double load = std::min(load_at(at), horizon);
    if (!is_cheap) budget -= cost_at(load);
    if (budget < 0 || loads.back() == horizon) return {loads, false};
    loads.push_back(load);
  }
  if (to + 2 * usual_step > end_ - zone) {
    // 1 − θ has too few digits below 1e-15.
    for (double rest = load_at(zone); rest >= std::max(least, 1e-15); rest *= ratio) {
      if (1 - rest > loads.back()) loads.push_back(1 - rest);
    }
  }
  if (!is_limit() && loads.back() < 1) loads.push_back(1);
  return {loads, true};
}

}  // namespace antiphon::detail
