#include "capacity/compound_poisson.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/exceptions.hpp"
#include "numerics/deviance.hpp"

namespace antiphon::detail {
namespace {

/// The cumulant function c of one part is t·mean plus what its noise adds. For each unit of variance that is:
Tilted noise(RowKind kind, double t) {
  if (kind == RowKind::normal) return {t * t / 2, t * t / 2, t * t};
  if (kind != RowKind::poisson) return {};
  if (t > 700) return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const double power = std::exp(t);
  return {exp_excess(t), deviance(power, 1, std::expm1(t)), t * power * t};
}

}  // namespace

void OutputMixture::add(long double weight, double mean) {
  if (weight == 0 || (mean == 0 && kind_ != RowKind::normal)) return;
  const auto rounded = static_cast<double>(weight);
  parts_.push_back(
      {rounded, rounded > 1e-300 ? std::log(rounded) : static_cast<double>(std::log(weight)), mean});
}

double OutputMixture::mean() const {
  long double sum = 0;
  for (const Part& part : parts_) sum += part.weight * part.mean;
  return static_cast<double>(sum);
}

double OutputMixture::second_moment() const {
  double sum = 0;
  for (const Part& part : parts_) sum += part.weight * (part.mean * part.mean + variance(part.mean));
  return sum;
}

double OutputMixture::cumulant(double mean, double t) const {
  if (kind_ == RowKind::poisson) return mean == 0 ? 0 : mean * std::expm1(t);
  return t * (mean + t * variance(mean) / 2);
}

Tilted OutputMixture::at(double t) const {
  const Tilted unit = noise(kind_, t);
  const double lift = kind_ == RowKind::poisson ? std::expm1(t) : t;
  Tilted sum;
  for (const Part& part : parts_) {
    const double spread = variance(part.mean);
    const double c = kind_ == RowKind::poisson ? part.mean * lift : t * part.mean + spread * unit.excess;
    if (!(part.log_weight + c < 600)) return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    const bool is_small = std::abs(c) < 1;
    const double g = is_small ? part.weight * exp_excess(c) : 0;
    const double raised = is_small ? part.weight * (1 + c) + g : std::exp(part.log_weight + c);
    const double slope = t * part.mean + t * spread * lift;
    sum.excess += (is_small ? g : raised - part.weight * (1 + c)) + part.weight * spread * unit.excess;
    sum.rate += is_small ? part.weight * c * c + (c - 1) * g : part.weight + (c - 1) * raised;
    if (raised == 0) continue;
    sum.rate += raised * spread * unit.rate;
    sum.growth += raised * slope * slope + raised * spread * unit.growth;
  }
  return sum;
}

/// Newton's method on log rate against log |t|, which is a straight line for small t, within a bracket.
double tilt_for_rate(const OutputMixture& law, double rate, double guess) {
  constexpr int max_steps = 200;
  const double top = std::log(largest_tilt);
  double low = -700;
  double high = HUGE_VAL;
  double x = std::log(std::abs(guess));
  for (int steps = 0; steps < max_steps; ++steps) {
    const Tilted here = law.at(std::copysign(std::exp(x), guess));
    (here.rate < rate ? low : high) = x;
    if (low >= top) return std::copysign(largest_tilt, guess);
    const double change = std::log(rate / here.rate) * (here.rate / here.growth);
    // What the caller takes from t is stationary in it, so this leaves an error of about 1e-16.
    if (std::abs(std::log(rate / here.rate)) < 1e-6 && std::abs(change) < 1e-6)
      return std::copysign(std::exp(x + change), guess);
    if (high - low < 1e-13) return std::copysign(std::exp(low), guess);
    const double next = std::min(x + change, top);
    const bool is_useful = next > low && next < high && (steps < 8 || steps % 2 == 0);
    x = is_useful ? next : std::isinf(high) ? top : (low + high) / 2;
  }
  throw NotConverged("the tilt of a scaling rate was not found");
}

}  // namespace antiphon::detail
