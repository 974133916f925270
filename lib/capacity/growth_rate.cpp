// The rate K* at which M may grow when s = M^α, from (18) for false alarms and for misses.
#include <algorithm>
#include <cmath>

#include "capacity/accuracy.hpp"
#include "capacity/equations.hpp"
#include "numerics/solve.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// The rates of false alarms and of misses, I₀(ℓ) and I₁(ℓ), at ℓ = E₀y + share·(E₁y − E₀y).
struct Rates {
  Chance share = 1;
  Supremum false_alarm;
  Supremum miss;
};

/// I₀ rises with the level from 0 and I₁ falls to 0, so min(I₀, I₁/α) is greatest where the two cross.
Rates crossing(const LinkOutputs& laws, double alpha) {
  if (alpha == 0 || !(laws.mean_rise > 0)) return {1, equation_18(laws, 0), {}};
  const LinkOutputs reversed = laws.reversed();
  const auto share_at = [](double log_odds) { return Chance::share(std::exp(log_odds), 1); };
  Rates rates;
  // log(αI₀/I₁) is nearly straight against the log odds of the share. For parabolas it is 0 at −½ log α.
  const auto log_ratio = [&](double log_odds) {
    auto& [share, I0, I1] = rates;
    share = share_at(log_odds);
    I0 = equation_18(laws, 0, share, I0.t);
    I1 = equation_18(reversed, 0, share.complement(), I1.t);
    return Tangent{std::log(alpha) + std::log(I0.value) - std::log(I1.value),
                   laws.mean_rise * share.yes * share.no * (I0.t / I0.value + I1.t / I1.value)};
  };
  constexpr double widest_log_odds = 400;  // past −½ log α for any double
  // Where ℓ meets an output value the rates have kinks, so a small step does not promise a smaller error.
  constexpr double last_step = 1e-12;
  newton_root(log_ratio, -widest_log_odds, -std::log(alpha) / 2, widest_log_odds, last_step);
  // The slopes of I₀ and I₁ against ℓ are their t, so the tangents take the last step without rounding ℓ.
  auto& [share, I0, I1] = rates;
  if (std::isfinite(I0.t) && I1.t > 0)
    I0.value += I0.t * (I1.value - alpha * I0.value) / (alpha * I0.t + I1.t);
  return rates;
}

}  // namespace

GrowthRate growth_rate(const ChannelState& channel, double alpha, double lambda, double scale) {
  if (lambda <= smallest_load) return {};
  lambda = std::min(lambda, largest_lambda);
  // This ends, at the latest, when LimitOutputs has every row or refuses to take more.
  for (double nats = cut_nats(Depth::moderate);; nats = std::max(4 * nats, cut_nats(Depth::deep))) {
    const LimitOutputs laws(channel, lambda, nats);
    const auto [share, false_alarm, miss] = crossing(laws, alpha);
    const double nominal = lambda * false_alarm.value;
    // A thousandth of the contract's error leaves room for the length of a tail.
    const double log_allowed =
        std::log(1e-13 * std::max({nominal, scale, least_exact_capacity}) / (1 + lambda));
    if (!(laws.log_left_out(false_alarm.t) < log_allowed && laws.log_left_out(-miss.t) < log_allowed))
      continue;
    if (nominal < smallest_capacity) return {};
    Sum level;
    for (const LinkOutput& y : laws.outputs) level += y.value * (share.no * y.absent + share.yes * y.present);
    return {nominal, level.value(), false_alarm.t};
  }
}

}  // namespace antiphon::detail
