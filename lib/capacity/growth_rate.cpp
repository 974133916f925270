#include "capacity/growth_rate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "capacity/compound_poisson.hpp"
#include "channel/mixture.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// The weights of inputs are followed down to e^−nats for each of these in turn, until the rest cannot
/// matter. The last is near the end of the range of a long double.
constexpr std::array tail_nats{60.0, 200.0, 690.0, 2500.0, 11000.0};

/// P₀ and P₁ in the Poisson limit.
class LimitLaws {
 public:
  LimitLaws(const ChannelState& channel, double lambda, double nats)
      : absent(channel.shape().kind, channel.shape().sigma), present(absent), channel_(channel), nats_(nats) {
    find_weights(lambda);
    const bool has_noise =
        channel.shape().kind == RowKind::poisson || channel.shape().kind == RowKind::normal;
    has_noise ? add_rows() : add_values();
  }

  /// The logarithm of a bound on what the inputs left out could add to E e^{ty}.
  double left_out(double t) const {
    const double cumulant =
        std::max({0.0, absent.cumulant(least_mean_, t), absent.cumulant(greatest_mean_, t)});
    return inputs_.contains(channel_.shape().rows) ? -HUGE_VAL : cumulant - nats_;
  }

  OutputMixture absent;
  OutputMixture present;
  double separation = 0;  ///< E₁y − E₀y, from the steps between rows

 private:
  long double weight(Count u) const {
    return inputs_.contains(u) ? weights_[static_cast<std::size_t>(u - inputs_.first)] : 0;
  }

  void find_weights(double lambda) {
    const Range rows = channel_.shape().rows;
    const Weights bulk =
        weights(count_law(Poisson{lambda}), rows, std::max(std::exp(-nats_), cut(Depth::deepest)));
    require_within_limit("the largest input that matters", static_cast<double>(bulk.counts.last),
                         static_cast<double>(max_excited));
    inputs_ = bulk.counts;
    weights_.assign(bulk.values.begin(), bulk.values.end());
    if (nats_ <= cut_nats(Depth::deepest) || inputs_.last == rows.last || inputs_.last == rows.first) return;
    const long double least = std::exp(static_cast<long double>(-nats_));
    long double next = weights_.back();
    for (Count u = inputs_.last + 1; (next *= lambda / static_cast<long double>(u)) > least; ++u) {
      if (u > rows.last) {
        weights_.back() += next;
      } else {
        weights_.push_back(next);
        inputs_.last = u;
      }
    }
  }

  void note_mean(double mean) {
    least_mean_ = std::min(least_mean_, mean);
    greatest_mean_ = std::max(greatest_mean_, mean);
  }

  void add_rows() {
    const Model& model = *channel_.model();
    const Range rows = channel_.shape().rows;
    long double stepping = 0;
    for (Count u = inputs_.first; u <= inputs_.last; ++u) {
      absent.add(weight(u), model.mean(u).value_or(0));
      present.add(weight(u), model.mean(rows.clamp(u + 1)).value_or(0));
      if (u < rows.last) stepping += weight(u);
    }
    for (const Count u : {inputs_.first, rows.clamp(inputs_.last + 1)}) note_mean(model.mean(u).value_or(0));
    separation = static_cast<double>(stepping * model.mean_step().value_or(0));
  }

  void add_values() {
    const Range rows = channel_.shape().rows;
    const Range needed = rows.clamp(Range{inputs_.first, inputs_.last + 1});
    // Values of the user's own come in any order, so every one of them must be seen.
    const Range seen = channel_.has_given_values() && channel_.shape().values.empty() ? rows : needed;
    const auto table = channel_.table(seen, Depth::deepest);
    for (const Column& column : table->columns(seen)) {
      const Range band = column.band.overlap(needed);
      long double without = 0;
      long double with = weight(rows.last) * column.at(rows.last);
      for (Count u = band.first; u <= band.last; ++u) {
        without += weight(u) * column.at(u);
        with += weight(u - 1) * column.at(u);
      }
      absent.add(without, column.value);
      present.add(with, column.value);
      note_mean(column.value);
    }
    long double sum = 0;
    for (Count u = inputs_.first; u <= inputs_.last; ++u) sum += weight(u) * table->mean_step().at(u);
    separation = static_cast<double>(sum);
  }

  const ChannelState& channel_;
  double nats_;
  double least_mean_ = HUGE_VAL;
  double greatest_mean_ = -HUGE_VAL;
  Range inputs_;
  std::vector<long double> weights_;
};

/// Each tilt t gives a line below I₀, and each τ one below I₁/α. Where the two cross is a lower bound on
/// max min(I₀, I₁/α), and Dinkelbach's iteration raises it by taking the tilts whose rates equal the bound.
class Crossing {
 public:
  Crossing(const LimitLaws& laws, double alpha) : laws_(laws), alpha_(alpha) {
    if (laws.separation > 0 && start()) improve();
  }

  double rate = 0;
  double level = NAN;
  double t = 0;
  double tau = 0;

 private:
  /// Takes the crossing of these two lines if it is higher, and returns by what factor it is.
  double try_tilts(double new_t, double new_tau) {
    const double above = laws_.absent.at(new_t).excess / new_t;
    const double below = alpha_ == 0 ? 0 : laws_.present.at(-new_tau).excess / new_tau;
    const double height = (laws_.separation - above - below) / (1 / new_t + alpha_ / new_tau);
    if (!(height > rate)) return 0;
    t = new_t;
    tau = new_tau;
    level = laws_.absent.mean() + above + height / t;
    return height / std::exchange(rate, height);
  }

  /// The normal approximation's tilts, made smaller until their lines cross above 0.
  bool start() {
    const auto guess = [&](const OutputMixture& law) {
      return std::min(laws_.separation / (2 * law.second_moment()), largest_tilt / 2);
    };
    double new_t = guess(laws_.absent);
    double new_tau = guess(laws_.present);
    const auto is_too_far = [&](const OutputMixture& law, double tilt) {
      return std::abs(tilt) > 1e-300 && !(law.at(tilt).excess <= std::abs(tilt) * laws_.separation / 3);
    };
    while (is_too_far(laws_.absent, new_t)) new_t /= 8;
    while (is_too_far(laws_.present, -new_tau)) new_tau /= 8;
    return try_tilts(new_t, new_tau) > 0;
  }

  void improve() {
    constexpr int max_steps = 200;
    for (int steps = 0; steps < max_steps; ++steps) {
      const double new_t = tilt_for_rate(laws_.absent, rate, t);
      // Only outputs that are never positive give out, and the rate is then at their limit.
      if (new_t == largest_tilt) return;
      const double new_tau = alpha_ == 0 ? tau : -tilt_for_rate(laws_.present, alpha_ * rate, -tau);
      if (try_tilts(new_t, new_tau) < 1 + 1e-13) return;
    }
    throw NotConverged("the scaling rate still grows at the cap on its steps");
  }

  const LimitLaws& laws_;
  double alpha_;
};

}  // namespace

GrowthRate growth_rate(const ChannelState& channel, double alpha, double lambda, double scale) {
  if (lambda == 0) return {0, NAN};

  GrowthRate found{0, NAN};
  for (const double nats : tail_nats) {
    const LimitLaws laws(channel, lambda, nats);
    const Crossing crossing(laws, alpha);
    found = {lambda * crossing.rate, crossing.level};
    const double lost =
        std::max(laws.left_out(crossing.t), alpha == 0 ? -HUGE_VAL : laws.left_out(-crossing.tau));
    if (lost < std::log(1e-14 * std::max({found.nominal, scale, 1e-200}) / (1 + lambda))) break;
  }
  return found;
}

}  // namespace antiphon::detail
