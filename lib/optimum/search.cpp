#include "optimum/search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "antiphon/limits.hpp"
#include "capacity/accuracy.hpp"
#include "channel/mixture.hpp"
#include "numerics/require.hpp"
#include "optimum/grid.hpp"

namespace antiphon::detail {
namespace {

/// Budgets, in cells, for a scan over λ that has no end: some milliseconds, and some tenths of a second.
constexpr double short_budget = 1e7;
constexpr double long_budget = 3e8;

/// A value below this share of the scale that it was computed for has hardly a digit.
constexpr double least_resolved = 1e-9;

/// An adder with values of the user's own is no longer additive.
bool is_additive(const ChannelState& channel) {
  return channel.shape().is_additive() && !channel.has_given_values();
}

/// The capacity of an additive family without a cap as λ → ∞. The output becomes normal, and the ratio ρ of
/// the variance that U gives it to that of the noise tends to the gain for Poisson outputs, and otherwise
/// to infinity. Summing the outputs then gives only 1/(2λ).
double capacity_at_infinity(const ChannelState& channel, Rule rule) {
  const double rho =
      channel.shape().kind == RowKind::poisson ? channel.model()->mean_step().value_or(0) : HUGE_VAL;
  if (rule == Rule::efficient) return std::log1p(rho) / 2;
  return rule == Rule::separate ? 1 / (2 + 2 / rho) : 0;
}

class Scan {
 public:
  Scan(const ChannelState& channel, Count s, const LoadCurve& curve)
      : channel_(channel),
        s_(s),
        curve_(curve),
        grid_(channel, s, sums_outputs(curve.rule)),
        has_one_peak_(is_additive(channel) && sums_outputs(curve.rule)) {}

  bool is_endless() const { return grid_.endless(); }

  Samples samples() const {
    if (has_one_peak_ || !is_endless()) return scan(max_scanned_cells);
    Samples near = scan(short_budget);
    return near.y.back() > *std::max_element(near.y.begin(), near.y.end() - 1) ? scan(long_budget) : near;
  }

 private:
  /// How far to look, and how many digits small values need, both depend on the height of the top. This
  /// starts from a usual height, and looks again if the curve turns out to be lower.
  Samples scan(double budget) const {
    const double horizon = !is_endless()   ? HUGE_VAL
                           : has_one_peak_ ? max_followed_lambda
                                           : max_searched_lambda;
    for (double height = usual_height;;) {
      auto [loads, complete] = grid_.loads(height, budget, horizon);
      if (loads.size() < 3 || (!complete && !is_endless() && !has_one_peak_)) refuse(budget);
      Samples found{std::move(loads), {}};
      const bool has_fallen = evaluate(found, height);
      const double highest = std::ranges::max(found.y);
      if (highest >= height / 4 || height == least_exact_capacity) {
        if (!complete && !is_endless() && !has_fallen) refuse(budget);
        return found;
      }
      // With no digit to go on, the height is squared, so that a few scans reach the least.
      height = std::max(highest > least_resolved * height ? highest : least_resolved * height * height,
                        least_exact_capacity);
    }
  }

  /// Returns whether it stopped early, where a curve with one peak had fallen to a quarter of it.
  bool evaluate(Samples& samples, double height) const {
    auto& [x, y] = samples;
    y.resize(x.size());
    // A function is asked for its rows once, and not again each time that their table grows.
    if (is_endless() && !is_additive(channel_)) {
      const Range rows{0, count_law(Poisson{x.back()}).window(cut_nats(Depth::shallow)).last};
      if (Table::fits(channel_, rows, Depth::shallow, Table::spare_cells))
        channel_.table(rows, Depth::shallow);
    }
    // θ = 0 and θ = 1 give no information.
    const std::size_t end = x.size() - (s_ == infinite || x.back() < 1 ? 0 : 1);
    const std::size_t group = has_one_peak_ ? 16 : end;
    for (std::size_t first = 1; first < end; first += group) {
      const std::size_t size = std::min(group, end - first);
      curve_.evaluate(std::span(x).subspan(first, size), std::span(y).subspan(first, size), height);
      if (!has_one_peak_) break;
      const double highest = std::ranges::max(y);
      if (highest > least_resolved * height && y[first + size - 1] < highest / 4) {
        x.resize(first + size);
        y.resize(first + size);
        return true;
      }
    }
    return false;
  }

  [[noreturn]] static void refuse(double budget) {
    throw LimitExceeded(
        fmt::format("the search for the optimum would read more probabilities p(y|u) than the limit of {:g}; "
                    "take a smaller s or cap",
                    budget));
  }

  const ChannelState& channel_;
  Count s_;
  const LoadCurve& curve_;
  Grid grid_;
  /// Summing the outputs of an additive family gives about λφΔ²/(2E y²), which rises and then falls as 1/λ.
  bool has_one_peak_;
};

}  // namespace

Top search_loads(const ChannelState& channel, Count s, const LoadCurve& curve) {
  if (channel.shape().rows.first >= s) return {};
  const Scan scan(channel, s, curve);
  const double limit =
      scan.is_endless() && is_additive(channel) ? capacity_at_infinity(channel, curve.rule) : 0;
  if (std::isinf(limit)) return {Status::rising, HUGE_VAL, limit};
  Top top = find_top([&](std::span<const double> x, std::span<double> y) { curve.evaluate(x, y, 0); },
                     scan.samples());
  return limit * (1 + same_height) > top.value ? Top{Status::rising, HUGE_VAL, limit} : top;
}

}  // namespace antiphon::detail
