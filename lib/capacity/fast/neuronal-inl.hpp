// Shortcuts to (17) and (18): the separate and the neuronal rule.
#if defined(ANTIPHON_NEURONAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_NEURONAL_INL
#undef ANTIPHON_NEURONAL_INL
#else
#define ANTIPHON_NEURONAL_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "capacity/fast/mixture-inl.hpp"
#include "channel/normal_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// λ times the terms of `equation_17` for these outputs, without any whose P₁ − P₀ opposes `sign`.
template <class P>
HWY_NOINLINE Shortcut<P> link_information(const Mixture<P>& mixture, const CountLaws<P>& laws,
                                          const P& lambda, std::span<const Column> columns, double sign = 0) {
  const P theta = laws.theta();
  const P phi = laws.failure();
  LongSum<P> sum;
  for (const Column& column : columns) {
    const auto [absent, present, rise] = mixture.link_chances(column);
    const P overall = mul_add(theta, present, phi * absent);
    P term = deviance(present, overall, phi * rise);
    if (!laws.poisson) term = mul_add(phi / theta, deviance(absent, overall, -theta * rise), term);
    sum.add(select(rise * sign >= 0, term, 0));
  }
  return {lambda * sum.total(), (1 + lambda) * link_sensitivity(mixture.rows().size() + std::ssize(columns))};
}

/// The outputs of a pack of points, as the search for t reads them.
struct TiltedOutputs {
  std::span<const Column> columns;
  const double* overall;  ///< P(y) for each column, `pitch` apart
  std::size_t pitch;
  double top;  ///< max|y|
  bool has_negative;
  /// From this column on, the values are at least 0 and rise by `spacing`.
  std::size_t evenly_from;
  double spacing;
};

/// `equation_18` as F(t) = tφΔ − E κ(ty), where Δ = E₁y − E₀y, y ~ P and κ(x) = [log(φ + θeˣ) − θx]/θ.
/// Its maximum lies where G(t) = E y(e^{ty} − 1)/(φ + θe^{ty}) reaches Δ.
template <class P>
class Objective {
 public:
  HWY_INLINE Objective(const TiltedOutputs& outputs, bool poisson, const P& theta, const P& rise)
      : outputs_(outputs), poisson_(poisson), theta_(theta), phi_(1 - theta), rise_(rise) {}

  /// The maximum, from a `t` that it moves there, given E y and E y². No bracket guards the steps: a lane
  /// that has not settled after a few is NaN, and left to the careful form.
  HWY_INLINE P maximum(P& t, const P& mean, const P& square, double precision) const {
    constexpr int most_steps = 8;
    const auto informative = rise_ > 0;
    // G may be wrong by 1e-7 of Δ, which costs F the square of that, and F itself by a 64th of its tolerance.
    const P least_gain = select(informative, theta_ * phi_ * rise_, HUGE_VAL);
    const P negligible = least_gain / (64 * precision);
    const std::size_t for_value = columns_above(negligible, outputs_.columns.size());
    const std::size_t for_steps = columns_above(1e-7 * least_gain, for_value);

    P loss = 0;
    for (int steps = 0; steps < most_steps; ++steps) {
      const auto [change, slope] = halley_step(t, for_steps);
      // Each derivative of G is at most max|y| + 1/t times the one before, and the method is of third order.
      const P share = change * (outputs_.top + 1 / t);
      const P error = abs(change) * share * share / 4 + 1e-7 * rise_ / slope;
      loss = phi_ * slope * error * error / 2;
      t = select(informative, min(max(t + change, t / 4), 4 * t), t);
      // F is about tφΔ/2, and less where e^{ty} saturates.
      if (!(informative & (loss * (64 * precision) > t * phi_ * rise_)).any()) break;
    }

    P value = plain_value(t, mean, for_value);
    const P mean_size = outputs_.has_negative ? sqrt(square) / phi_ : mean;
    const P rounding = t * (mean_size + rise_) * (2 * rounding_of_sums(std::ssize(outputs_.columns)));
    const P left_out = poisson_ ? P(0) : t * negligible / theta_;
    if ((informative & !((rounding + left_out) * (4 * precision) <= value)).any()) value = centred_value(t);
    const auto settled = (loss * (4 * precision) <= value) & (t * outputs_.top < largest_x);
    t = select(informative & settled, t, 0);
    return select(informative, select(settled, value, no_value), 0);
  }

 private:
  /// e^{ty} is taken no further than this, which leaves room for its products with θ and y.
  static constexpr double largest_x = 400;

  HWY_INLINE P overall(std::size_t j) const { return P::load(outputs_.overall + j * outputs_.pitch); }

  /// How many of the first `count` columns remain without the last ones, whose Σ P(y)|y| is at most half of
  /// `negligible`. Those add at most 1/θ times as much to G, and t/θ times as much to F.
  HWY_INLINE std::size_t columns_above(const P& negligible, std::size_t count) const {
    for (P sum = 0; count > 1 && outputs_.columns[count - 1].value > 0; --count) {
      sum = mul_add(overall(count - 1), 2 * outputs_.columns[count - 1].value, sum);
      if (!(sum <= negligible).all()) break;
    }
    return count;
  }

  /// Halley's method on log G, which is nearly straight since G grows like an exponential. Gives the change
  /// in t, and G′.
  HWY_INLINE std::array<P, 2> halley_step(const P& t, std::size_t columns) const {
    P g = 0;
    P slope = 0;
    P curvature = 0;
    const P twice_phi = 2 * phi_;
    for_each_power(t, columns,
                   [&](double y, const P& overall, const P& excess, const P& power) ANTIPHON_INLINE_LAMBDA {
                     const P damping = poisson_ ? P(1) : 1 / mul_add(theta_, power, phi_);
                     const P weight = overall * y * damping;
                     const P tilted = weight * (power * y) * damping;
                     g = mul_add(weight, excess, g);
                     slope += tilted;
                     curvature = mul_add(tilted * y, mul_add(twice_phi, damping, -1), curvature);
                   });
    const P run = g / slope;
    const P newton = log(max(rise_ / g, tiny)) * run;
    return {newton / max(mul_add(newton / 2, curvature / slope - 1 / run, 1), 0.5), slope};
  }

  /// F(t) as (18) is written.
  HWY_INLINE P plain_value(const P& t, const P& mean, std::size_t columns) const {
    P cost = 0;
    for_each_power(t, columns,
                   [&](double /*y*/, const P& overall, const P& excess, const P& /*power*/)
                       ANTIPHON_INLINE_LAMBDA {
                         cost = mul_add(overall, poisson_ ? excess : half_log1p(theta_ * excess), cost);
                       });
    return t * mul_add(phi_, rise_, mean) - (poisson_ ? cost : 2 * cost / theta_);
  }

  /// F(t) through θκ(x) = log1p(φ·g(−θx) + θ·g(φx)) with g(x) = eˣ − 1 − x, in which nothing cancels.
  HWY_NOINLINE P centred_value(const P& t) const {
    LongSum<P> cost;
    for (std::size_t j = 0; j < outputs_.columns.size(); ++j) {
      const P x = min(max(t * outputs_.columns[j].value, -largest_x), largest_x);
      const P upward = exp_excess(phi_ * x);
      cost.add(overall(j) *
               (poisson_ ? upward : log1p(mul_add(phi_, exp_excess(-theta_ * x), theta_ * upward))));
    }
    return t * phi_ * rise_ - (poisson_ ? cost.total() : cost.total() / theta_);
  }

  /// Calls visit(y, P(y), e^{ty} − 1, e^{ty}) for the first so many columns. Evenly spaced values share an
  /// exponential, in runs that are short enough for the rounding not to grow.
  template <class Visit>
  HWY_INLINE void for_each_power(const P& t, std::size_t columns, Visit visit) const {
    constexpr std::size_t run = 64;
    const P unit = expm1(min(t * outputs_.spacing, largest_x));
    const P z = 1 + unit;
    P excess = 0;
    P power = 1;
    for (std::size_t j = 0; j < columns; ++j) {
      const double y = outputs_.columns[j].value;
      if (j > outputs_.evenly_from && j % run != 0) [[likely]] {
        excess = mul_add(excess, z, unit);
        power = 1 + excess;
      } else if (j > 0 || y != 0) {
        const Exponential<P> e(min(max(t * y, -largest_x), largest_x));
        excess = e.minus_one();
        power = e.value();
      }
      visit(y, overall(j), excess, power);
    }
  }

  const TiltedOutputs& outputs_;
  bool poisson_;
  P theta_;
  P phi_;
  P rise_;
};

template <class P>
class Neuronal {
 public:
  HWY_INLINE Neuronal() : correction_(1) {}

  HWY_INLINE Shortcut<P> operator()(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                    Accuracy accuracy) {
    const std::span<const Column> columns = mixture.table().columns(mixture.rows());
    const auto counts = [](const Column& column) { return column.value != 0; };
    // At most silence, firing and a missing observation.
    if (columns.size() <= 3 && std::ranges::count_if(columns, counts) == 1 &&
        !mixture.channel().shape().is_additive()) {
      // (19): the supremum lies at z^y = P₁(y)/P₀(y) if that z is above 1, and is that output's term of (17).
      const Column& firing = *std::ranges::find_if(columns, counts);
      return link_information(mixture, laws, lambda, {&firing, 1}, std::copysign(1, firing.value));
    }
    return search(mixture, laws, lambda, columns, accuracy);
  }

 private:
  /// The search keeps many values for each point, so it takes two vectors at a time.
  using Part = Pack<typename P::Tag, std::min<std::size_t>(P::vectors, 2)>;

  HWY_NOINLINE Shortcut<P> search(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                  std::span<const Column> columns, Accuracy accuracy) {
    const ChannelState& channel = mixture.channel();
    double* const overall = scratch_.reserve((columns.size() + columns_per_pass) * P::lanes);
    inputs_.add_trial(mixture.weights(), laws.theta(), mixture.rows().last);
    column_means(inputs_, columns, overall);
    Means<P, 3> moments;
    column_means(inputs_, mixture.table().moments(), moments.data());

    // The values of a family without a list of them increase.
    const double greatest = std::max(channel.greatest_value(), columns.back().value);
    const double least = std::min(channel.least_value(), columns.front().value);
    const bool on_grid = channel.shape().kind == RowKind::normal;
    const double spacing = on_grid ? normal_grid_step(channel.shape().sigma, mixture.depth()) : 1;
    TiltedOutputs outputs{
        columns, overall, P::lanes, std::max(greatest, -least), least < 0, evenly_from(columns, spacing),
        spacing};
    const double largest_t = laws.poisson ? HUGE_VAL : largest_grid_tilt(channel.shape(), mixture.depth());

    const auto thetas = laws.theta().to_array();
    const auto rises = column_mean(mixture.weights(), mixture.table().mean_step()).to_array();
    std::array<double, P::lanes> values;
    std::array<double, P::lanes> costs;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < P::lanes; i += Part::lanes, outputs.overall += Part::lanes) {
      const Part theta = Part::load(&thetas[i]);
      const Part rise = Part::load(&rises[i]);
      const auto moment = [&](std::size_t k) ANTIPHON_INLINE_LAMBDA {
        return Part::load(moments.data() + (k - 1) * P::lanes + i);
      };
      // The root for a law with one value other than 0 and the same second and third moments, held to ten
      // times its linear term. Its ratio to the true root changes slowly, so the last points' corrects it.
      const Part size = moment(3) / moment(2);
      const Part linear = max(rise * size / moment(2), 0);
      const Part guess = log1p(linear / max(1 - theta * linear, 0.1)) / size;
      Part t = select(guess > 0, guess * correction_, 1 / outputs.top);
      Objective<Part>(outputs, laws.poisson, theta, rise)
          .maximum(t, moment(1), moment(2), accuracy.precision)
          .store(&values[i]);
      correction_ = select((t > 0) & (guess > 0), t / guess, 1);

      // What a probability that is left out would cost, as for the careful form.
      const Part x = t * greatest;
      const Part cost = (laws.poisson ? exp(x) : min(exp(x), x / theta)) + 3 * t * outputs.top;
      select(t > largest_t, HUGE_VAL, cost).store(&costs[i]);
    }
    return {lambda * P::load(values.data()), mul_add(lambda, P::load(costs.data()), 1) *
                                                 tail_length(mixture.rows().size() + std::ssize(columns))};
  }

  static std::size_t evenly_from(std::span<const Column> columns, double spacing) {
    std::size_t first = columns.size() - 1;
    for (; first > 0 && columns[first - 1].value >= 0; --first) {
      const double y = columns[first].value;
      if (std::abs(y - columns[first - 1].value - spacing) > 4 * roundoff * y) break;
    }
    return first;
  }

  Part correction_;
  PackWeights<P> inputs_;  ///< of U
  Scratch<128 * P::lanes> scratch_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
