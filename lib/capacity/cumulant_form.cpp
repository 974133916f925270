#include "capacity/cumulant_form.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/limits.hpp"
#include "channel/mixture.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// Terms beyond e^±60 either settle that the objective is negative or cannot change it.
constexpr double decisive_nats = 60;

/// E₀e^{ty} = Σ_u w_u·exp(cumulant of row u), or infinity once it is decisively large.
double tilted_mass(const ChannelState& channel, double lambda, double t) {
  const Shape& shape = channel.shape();
  // A listed row may be larger than any before it, but no larger than this.
  double ceiling = t * channel.greatest_value();
  for (const double value : shape.values) ceiling = std::max(ceiling, t * value);

  const auto first = static_cast<Count>(std::max(0.0, lambda - 12 * std::sqrt(lambda)));
  const auto start = static_cast<long double>(first);
  int sign = 0;
  long double log_weight =
      start * std::log(static_cast<long double>(lambda)) - lambda - lgammal_r(start + 1, &sign);
  double sum = 0;
  double previous = -HUGE_VAL;
  double cumulant = 0;
  for (Count u = first;; ++u) {
    require_within_limit("the number of inputs that matter", static_cast<double>(u - first), max_inputs);
    if (u == first || u <= shape.rows.last) cumulant = channel.cumulant(u, t);
    const auto term = static_cast<double>(log_weight + cumulant);
    if (!(term < decisive_nats)) return HUGE_VAL;
    sum += std::exp(term);
    const bool falling = static_cast<double>(u) > lambda && term < previous;
    if (falling && log_weight + std::max(cumulant, ceiling) < -decisive_nats) return sum;
    previous = term;
    log_weight += std::log(lambda / static_cast<long double>(u + 1));
  }
}

}  // namespace

PointValue neuronal_limit_by_cumulants(const ChannelState& channel, double lambda) {
  const LinkLaws laws = link_laws(channel, Poisson{lambda}, 1, Depth::middle);
  const double signal =
      std::inner_product(laws.values.begin(), laws.values.end(), laws.given[1].begin(), 0.0);
  const auto objective = [&](double t) { return t * signal - (tilted_mass(channel, lambda, t) - 1); };

  // The objective is concave: double t while it rises, then back away from overflow.
  const double top =
      std::max({-std::ranges::min(laws.values), std::ranges::max(laws.values), channel.greatest_value()});
  double good = 1 / top;
  while (good < 1e200 && objective(2 * good) > objective(good)) good *= 2;
  double high = 2 * good;
  double finite = 0;
  for (int halvings = 0; halvings < 12; ++halvings) {
    const double middle = (finite + high) / 2;
    (std::isfinite(objective(middle)) ? finite : high) = middle;
  }
  const Minimum best = minimize([&](double t) { return -objective(t); }, 0, finite);
  return {std::max(-lambda * best.value, 0.0), best.at};
}

}  // namespace antiphon::detail
