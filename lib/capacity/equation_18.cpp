// The supremum in (18), which also gives the rates of `growth_rate`.
#include <algorithm>
#include <cmath>

#include "capacity/equations.hpp"
#include "numerics/deviance.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// Output values lie between 1e-100 and 1e100 in size, so these t are as good as 0 and infinity.
constexpr double least_tilt = 1e-260;
constexpr double largest_tilt = 1e130;

/// log(a + b·eˣ), where a + b = 1.
double log_mixture(double a, double b, double x) {
  const double change = b * std::expm1(x);
  return change > -0.5 ? std::log1p(change) : std::log(a + b * std::exp(x));
}

/// One output at one t. For a whole row, c = log E e^{ty} takes the place of x = ty.
struct Exponent {
  double x;
  double c;
  double c_less_x;
  double slope;  ///< t·c′
  double slope_less_x;
  double curvature;  ///< t²·c″

  bool is_small() const { return std::abs(x) <= 1 && std::abs(c) <= 1; }
};

/// The sum in (18), over θ: F(t) = Σ_y [t y P₁ − P log(φ + θe^{ty})/θ]. It is concave, and F(0) = 0.
class Objective {
 public:
  Objective(const LinkOutputs& laws, double theta, Chance share)
      : laws_(laws), theta_(theta), phi_(1 - theta), share_(share) {}

  double value(double t) const {
    Sum sum;
    sum += phi_ * small_rise(t);
    for_each_output(t, [&](const LinkOutput& y, double P1, double P, const Exponent& e) {
      if (e.is_small()) {
        // The part that is linear in t would cancel from output to output, and is in `small_rise`.
        sum += -P * curved_part(e);
      } else if (theta_ == 0) {
        sum += e.x * P1 - (tilted_absent(y, e) - y.absent);
      } else if (theta_ * std::exp(e.x) <= phi_) {
        sum += e.x * P1 - P * log_mixture(phi_, theta_, e.x) / theta_;
      } else {
        // The same, with e^{ty} taken out of the logarithm.
        sum += (-phi_ * e.x * y.absent - P * log_mixture(theta_, phi_, -e.x)) / theta_;
      }
    });
    return sum.value();
  }

  /// F′ = φ Σ_y y (P₁ − P₀e^{ty})/(φ + θe^{ty}). This is the log ratio of its negative terms to its positive
  /// ones, with its slope against log t: nearly a straight line, whose zero is the best t.
  Tangent log_slope_ratio(double t) const {
    Tangent positive{};
    Tangent negative{};
    const auto add = [&](double term, double curvature) {
      Tangent& side = term > 0 ? positive : negative;
      side = {side.value + std::abs(term), side.slope + curvature};
    };
    add(small_rise(t), 0);
    for_each_output(t, [&](const LinkOutput& y, double P1, double P, const Exponent& e) {
      const double spread = e.slope * e.slope + e.curvature;
      if (e.is_small()) {
        const double excess = std::expm1(e.c);
        const double damping = 1 / (1 + theta_ * excess);
        add(-P * damping * (e.x * excess + (1 + excess) * e.slope_less_x),
            P * damping * damping * (1 + excess) * spread);
      } else if (theta_ == 0) {
        const double tilted = tilted_absent(y, e);
        add(e.x * P1, 0);
        add(-tilted * e.slope, tilted * spread);
      } else {
        // Above and below the line are both divided by e^{ty} if that is above 1.
        const double with = std::exp(std::min(e.x, 0.0));
        const double without = std::exp(std::min(-e.x, 0.0));
        const double damping = 1 / (phi_ * without + theta_ * with);
        const double with_link = e.x * P1 * without * damping;
        const double without_link = e.x * y.absent * with * damping;
        add(with_link, with_link * e.x * theta_ * with * damping);
        add(-without_link, without_link * e.x * phi_ * without * damping);
      }
    });
    if (negative.value == 0) return {log_zero, 0};
    return {std::log(negative.value / positive.value),
            negative.slope / negative.value + positive.slope / positive.value};
  }

  /// If no positive output comes without the link and no negative one with it, F rises for ever.
  bool has_finite_maximum() const {
    return laws_.noise == RowKind::normal || std::ranges::any_of(laws_.outputs, [&](const LinkOutput& y) {
             return y.value > 0 ? y.log_absent > log_zero : y.value < 0 && present(y) > 0;
           });
  }

  /// The best t in the limit for outputs that are 0 or as large as these can be, with the same E y².
  double first_guess() const {
    double top = laws_.noise == RowKind::poisson ? 1 : laws_.sigma;
    double square = 0;
    for_each_output(1, [&](const LinkOutput& y, double /*P1*/, double P, const Exponent& /*e*/) {
      top = std::max(top, std::abs(y.value));
      square += P * (y.value * y.value +
                     (laws_.noise == RowKind::poisson ? std::abs(y.value) : laws_.sigma * laws_.sigma));
    });
    return std::log1p(std::min(share_.yes * laws_.mean_rise / square * top, 1 / tiny)) / top;
  }

 private:
  double present(const LinkOutput& y) const { return share_.no * y.absent + share_.yes * y.present; }

  /// P₀·E e^{ty}.
  static double tilted_absent(const LinkOutput& y, const Exponent& e) {
    return y.log_absent == log_zero ? 0 : std::exp(y.log_absent + e.c);
  }

  /// Calls visit(output, P₁, P, exponent) for each output.
  template <class Visit>
  void for_each_output(double t, Visit visit) const {
    // A Poisson row has c = mean·(eᵗ − 1), which rules out any t above 600 before it can overflow.
    const bool poisson = laws_.noise == RowKind::poisson;
    const double signed_t = laws_.negated ? -t : std::min(t, 600.0);
    const double power = poisson ? std::exp(signed_t) : 0;
    const double expm1_t = poisson ? std::expm1(signed_t) : 0;
    const double excess = poisson ? exp_excess(signed_t) : 0;
    const double noise = (t * laws_.sigma) * (t * laws_.sigma);
    for (const LinkOutput& y : laws_.outputs) {
      const double x = t * y.value;
      const double mean = std::abs(y.value);
      const double slope = mean * signed_t * power;
      visit(y, present(y), phi_ * y.absent + theta_ * y.present,
            poisson ? Exponent{x, mean * expm1_t, mean * excess, slope, mean * signed_t * expm1_t,
                               slope * signed_t}
                    : Exponent{x, x + noise / 2, noise / 2, x + noise, noise, noise});
    }
  }

  /// Σ ty (P₁ − P₀) over the outputs with a small exponent: directly, or as what the others leave of
  /// t(E₁y − E₀y), whichever has the smaller terms.
  double small_rise(double t) const {
    struct Part {
      double sum = 0;
      double size = 0;
    };
    Part small;
    Part large;
    for_each_output(t, [&](const LinkOutput& y, double /*P1*/, double /*P*/, const Exponent& e) {
      Part& part = e.is_small() ? small : large;
      part = {part.sum + e.x * y.rise, part.size + std::abs(e.x * y.rise)};
    });
    return share_.yes * (small.size <= large.size ? small.sum : t * laws_.mean_rise - large.sum);
  }

  /// [log(φ + θeˣ) − θx]/θ, through g(x) = eˣ − 1 − x so that nothing cancels.
  double curved_part(const Exponent& e) const {
    if (theta_ == 0) return exp_excess(e.c) + e.c_less_x;
    return std::log1p(phi_ * exp_excess(-theta_ * e.x) + theta_ * exp_excess(phi_ * e.x)) / theta_;
  }

  const LinkOutputs& laws_;
  double theta_;
  double phi_;
  Chance share_;
};

}  // namespace

Supremum equation_18(const LinkOutputs& laws, double theta, Chance share, double guess) {
  if (!(laws.mean_rise > 0)) return {};
  const Objective objective(laws, theta, share);
  if (!objective.has_finite_maximum()) return {objective.value(largest_tilt), HUGE_VAL};

  constexpr double last_step = 1e-7;  // which leaves t an error of about 1e-14
  const double start = std::clamp(guess > 0 ? guess : objective.first_guess(), least_tilt, largest_tilt);
  const auto log_slope_ratio = [&](double log_t) { return objective.log_slope_ratio(std::exp(log_t)); };
  const double t = std::exp(
      newton_root(log_slope_ratio, std::log(least_tilt), std::log(start), std::log(largest_tilt), last_step));
  const double value = objective.value(t);
  return value > 0 ? Supremum{value, t} : Supremum{};
}

}  // namespace antiphon::detail
