#include "optimum/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "antiphon/limits.hpp"

namespace antiphon::detail {
namespace {

constexpr double usual_step = 0.5;

/// Away from its landmarks a smooth family changes on the scale of the distance to them.
constexpr double step_per_distance = 0.15;

/// Within this of either end, the mean number of links present (or absent) falls by a fixed ratio at each
/// point.
constexpr double end_zone = 1;

/// The least mean at which the entropy of U, about λ(1 + log(1/λ)), leaves room for `height`.
double least_mean(double height) { return std::max(height / (4 - 2 * std::log(height)), 1e-40); }

}  // namespace

Grid::Grid(const ChannelState& channel, Count s, bool one_sided)
    : channel_(channel),
      limit_(s == infinite),
      s_(static_cast<double>(s)),
      end_(limit_ ? HUGE_VAL : std::numbers::pi * std::sqrt(s_)) {
  const Shape& shape = channel.shape();
  auto last = static_cast<double>(shape.rows.last);
  // An adder with values of the user's own is as irregular as they are.
  if (!shape.landmarks.empty() && !(shape.values.empty() && channel.has_given_values())) {
    last = std::min(last, shape.landmarks.back());
    landmarks_ = {0, end_};
    for (const double input : shape.landmarks) landmarks_.push_back(position(input));
  }
  endless_ = limit_ && last >= static_cast<double>(unbounded);
  narrow_peaks_ = one_sided && landmarks_.empty() && shape.rows.size() > 3;
  changing_from_ = position(static_cast<double>(shape.rows.first));
  changing_to_ = position(last);
}

double Grid::position(double mean) const {
  return limit_ ? 2 * std::sqrt(mean) : 2 * std::sqrt(s_) * std::asin(std::sqrt(std::min(mean / s_, 1.0)));
}

double Grid::load_at(double position) const {
  if (limit_) return position * position / 4;
  // Near 0, where most points lie, three terms of the sine place them well enough.
  const double angle = position / end_ * (std::numbers::pi / 2);
  const double root =
      angle < 0.3 ? angle * (1 - angle * angle / 6 * (1 - angle * angle / 20)) : std::sin(angle);
  return root * root;
}

double Grid::finest_step(double height, double length) const {
  if (!narrow_peaks_) return usual_step;
  // Where the slope of the mean output only just turns positive, a peak's height goes as its width to the
  // fourth.
  constexpr double most_points = 2e4;
  const double wanted = usual_step * std::pow(std::max(height, 1e-9) / 0.04, 0.25);
  return std::min(std::max(wanted, length / most_points), usual_step);
}

double Grid::step_at(double position, double finest) const {
  double distance = landmarks_.empty() ? 0 : HUGE_VAL;
  for (const double landmark : landmarks_) distance = std::min(distance, std::abs(position - landmark));
  return std::max(finest, step_per_distance * distance);
}

double Grid::cost_at(double load) const {
  const double mean = limit_ ? load : s_ * load;
  const double radius = 10 + 9 * std::sqrt(limit_ ? mean : mean * (1 - load));
  if (2 * radius > max_inputs) return HUGE_VAL;
  const Range rows = channel_.shape().rows;

  // Coarse steps need a new table for each point, and building a cell costs as much as reading thirty.
  const Range window =
      rows.clamp(Range{static_cast<Count>(mean - radius), static_cast<Count>(mean + radius)});
  return 2 * radius + Table::cells_needed(channel_, window, Depth::shallow) * (landmarks_.empty() ? 1 : 30);
}

Grid::Loads Grid::loads(double height, double budget) const {
  // At a distance z in ξ from all the rows that change, they have a weight below exp(−z²/4).
  const double margin = 2 * std::sqrt(std::log(20 / height));
  const double from = changing_from_ - margin;
  const double to = changing_to_ + margin;
  const double zone = std::min(end_zone, end_ / 4);
  const double unit = limit_ ? 1 : s_;
  const double least = least_mean(height) / unit;

  const double finest = finest_step(height, std::min(to, end_) - std::max(from, 0.0));
  const double ratio = std::exp2(-finest / usual_step);

  std::vector<double> loads;
  loads.reserve(64);
  if (from < zone) {
    for (double load = load_at(zone) * ratio; load >= least; load *= ratio) loads.push_back(load);
  }
  loads.push_back(0);
  std::ranges::reverse(loads);

  const bool is_cheap = channel_.shape().rows.size() <= 1000;
  for (double at = std::max(from, zone); at < std::min(to + usual_step, end_ - zone - finest / 2);
       at += step_at(at, finest)) {
    const double load = load_at(at);
    if (!is_cheap) budget -= cost_at(load);
    if (budget < 0 || (endless_ && loads.back() == max_searched_lambda)) return {loads, false};
    loads.push_back(endless_ ? std::min(load, max_searched_lambda) : load);
  }
  if (to + 2 * usual_step > end_ - zone) {
    for (double rest = load_at(zone); rest >= std::max(least, 1e-15); rest *= ratio) {
      if (1 - rest > loads.back()) loads.push_back(1 - rest);
    }
  }
  if (!limit_ && loads.back() < 1) loads.push_back(1);
  return {loads, true};
}

}  // namespace antiphon::detail
