#include "numerics/sums/sum_tails.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {
namespace {

/// Errors of e⁻³⁵ = 6e-16 of Chernoff's bound are below the rounding.
constexpr double series_nats = 35;
/// A bound on the relative rounding error of a few operations.
constexpr double rounding_unit = 1e-15;
/// A probability below e⁻⁷⁰⁰ is as good as 0.
constexpr double underflow_nats = 700;
/// A sum is nearly normal when its variance is that of so many terms.
constexpr double many_terms = 32;
constexpr LogProbability impossible{log_zero, log_zero, log_zero};

/// What one way of finding a tail may spend.
struct Budget {
  double leaves;     ///< binomial tails, in counting
  double bandwidth;  ///< in units of the tilt t; the bounds then differ by about 2π over this
  double work;       ///< nanoseconds, in the Fourier series
};
/// For each precision. On a lattice a series is complete at a frequency of π, which is worth more work.
constexpr std::array<Budget, 4> budgets{
    {{1e3, 60, 2e4}, {1e3, 300, 1.5e5}, {3e4, 6e3, 1.5e6}, {1e6, 4e5, 2e7}}};
constexpr std::array<Budget, 4> lattice_budgets{
    {{0, 1e3, 4e4}, {0, 1e3, 3e5}, {3e4, HUGE_VAL, 2e7}, {1e6, HUGE_VAL, 2e8}}};

std::optional<double> unit_of(const std::vector<Atom>& atoms, std::int64_t n) {
  std::vector<double> values;
  for (const Atom& atom : atoms) {
    if (atom.mass == 0 || std::isinf(atom.value)) continue;
    if (atom.variance > 0 || atom.value != std::floor(atom.value)) return {};
    values.push_back(atom.value);
  }
  return lattice_unit(values, 2 * static_cast<double>(n));
}

/// When the sum is a comb of narrow peaks at whole numbers, a tail depends only on how many widths the
/// threshold is from the nearest. To save harmonics they can be made this much wider, and still not touch.
double widening_of(const std::vector<Atom>& atoms, std::int64_t n) {
  double variance = 0;
  double blurred = 0;
  for (const Atom& atom : atoms) {
    if (atom.value != std::floor(atom.value)) return 1;
    variance = std::max(variance, atom.variance);
    if (atom.variance > 0) blurred += atom.mass;
  }
  if (variance == 0) return 1;
  const auto most_blurred =
      static_cast<double>(binomial_window(n, std::min(blurred, 1.0), underflow_nats).last + 1);
  // A peak then underflows halfway to the next.
  return std::max(1 / (2 * underflow_deviations * std::sqrt(most_blurred * variance)), 1.0);
}

/// The finite atoms in the units of the sum, or one at 0 if there are none.
std::vector<Atom> rescaled(std::vector<Atom> atoms, std::optional<double> unit, double widening) {
  std::erase_if(atoms, [](const Atom& atom) { return atom.mass == 0 || std::isinf(atom.value); });
  if (atoms.empty()) return {{0, 1}};
  for (Atom& atom : atoms) {
    atom.value /= unit.value_or(1);
    atom.variance *= widening * widening;
  }
  return atoms;
}

/// The furthest value that the sum takes on one side (±1), times that side, and a gap below it that holds no
/// other. Both leave out the event that every copy is at the base.
struct Edge {
  double value;
  double gap;
};

Edge edge(const IidSum& sum, double side) {
  const std::span<const Atom> atoms = sum.atoms();
  const auto inward = [&](std::size_t i) { return side * atoms[side > 0 ? atoms.size() - 1 - i : i].value; };
  const double end = inward(0);
  const double value = end > 0 ? static_cast<double>(sum.copies()) * end : end;
  const double gap = atoms.size() == 1 ? std::abs(end) : std::min(std::abs(end), end - inward(1));
  return {value, std::max(gap, 1e-14 * std::abs(value))};
}

/// The tilt at the saddle point of E e^{tS} e^{−t·level}/|t| on one side (±1). The pole keeps it away from 0.
TiltedSum saddle(const IidSum& sum, double level, double side, double scale) {
  const auto slope = [&](double size) {
    return std::asinh(side * (sum.tilt(side * size).mean - level) * size - 1);
  };
  double low = 1 / scale;
  const double factor = slope(low) < 0 ? 4 : 0.25;
  // 4²⁰⁰ spans the sizes that values may have.
  for (int step = 0; step < 200; ++step, low *= factor) {
    const double next = low * factor;
    const double there = slope(next);
    if (!std::isfinite(there)) break;
    if ((there < 0) != (factor > 1)) {
      return sum.tilt(side * find_root(slope, std::min(low, next), std::max(low, next), 1e-6));
    }
  }
  // Every tilt gives valid bounds.
  return sum.tilt(side * low);
}

/// The probability of the tail that the tilt leans towards, with some copy off the base. For a `smooth` law
/// the series of the step itself gives a better estimate than the middle of the bounds.
LogProbability invert(const IidSum& sum, const TiltedSum& tilt, const SpectrumRequest& request, bool smooth) {
  const Spectrum series = sum.spectrum(tilt, request);
  double middle = 0;
  double plain = 0;
  double slack = 0;
  double rounding = 0;
  for (const auto& [omega, coefficient] : series.harmonics) {
    const StepTransform step = step_transform(tilt.t, omega, series.bandwidth, request.lattice);
    const Complex term = coefficient * step.middle;
    middle += term.real();
    slack += (coefficient * step.slack).real();
    rounding += (std::abs(term.real()) + std::abs(term.imag())) * (1 + omega * series.phase_scale);
    if (smooth) plain += (coefficient * step_transform(tilt.t, omega, HUGE_VAL, false).middle).real();
  }
  const double error = std::abs(slack) + rounding_unit * rounding + series.neglected;
  const double log_chernoff = tilt.log_mgf - tilt.t * request.centre;
  const double drift =
      rounding_unit * (std::abs(tilt.log_mgf) + std::abs(tilt.t * request.centre) + tilt.off_base);
  if (!std::isfinite(log_chernoff + drift)) return {log_zero, log_zero, sum.log_rest()};
  // With no series to go on, Chernoff's bound stands.
  if (!std::isfinite(middle + error)) return {log_zero, log_chernoff, log_chernoff + drift};
  return {log_chernoff - drift + log_positive_part(middle - error),
          log_chernoff + log_positive_part(smooth ? plain : middle),
          log_chernoff + drift + log_positive_part(std::min(middle + error, 1.0))};
}

/// The probability p·e^log_factor + e^log_added.
LogProbability scaled_and_added(LogProbability p, double log_factor, double log_added) {
  for (double* const bound : {&p.lower, &p.estimate, &p.upper}) {
    *bound = std::min(log_add(*bound + log_factor, log_added), 0.0);
  }
  return p;
}

/// Both tails from one of them, given that they add up to e^log_total.
Tails split(double log_total, const LogProbability& found, bool above) {
  const double upper = std::min(found.upper, log_total);
  const double lower = std::min(found.lower, upper);
  const LogProbability part{lower, std::clamp(found.estimate, lower, upper), upper};
  const LogProbability other{log_subtract(log_total, part.upper), log_subtract(log_total, part.estimate),
                             log_subtract(log_total, part.lower)};
  return above ? Tails{other, part} : Tails{part, other};
}

/// Both tails, from the one on the given side without the event that every copy is at the base.
Tails complete(const IidSum& sum, double level, const LogProbability& part, bool above) {
  Tails tails = split(sum.log_rest(), part, above);
  LogProbability& with_base = level <= 0 ? tails.at_least : tails.below;
  with_base = scaled_and_added(with_base, 0, sum.log_all_base());
  return tails;
}

bool is_tight(const Tails& tails) {
  // The middle of such bounds is right to the promised 1e-9.
  const auto tight = [](const LogProbability& p) {
    return p.upper - p.lower < 2e-9 || p.upper < -underflow_nats;
  };
  return tight(tails.below) && tight(tails.at_least);
}

/// Both tails by counting one of them, which has to be the smaller or nearly so.
std::optional<Tails> enumerate(const IidSum& sum, double level, bool above, double t, double log_expected,
                               double work) {
  const auto counted =
      sum.multinomial_tail(level, above, (t > 0) == above ? t : 0, std::exp(log_expected), work);
  // Nearer to 1, the other tail would lose its digits.
  if (!counted || counted->kept > 0.99) return {};
  const double log_kept = std::log(counted->kept);
  return split(0, {log_kept, log_kept, std::log(counted->kept + counted->left_out)}, above);
}

}  // namespace

StepTransform step_transform(double t, double omega, double bandwidth, bool on_lattice) {
  const bool is_exact = std::isinf(bandwidth);
  const Complex z(t, omega);
  const Complex divisor = is_exact && on_lattice ? 2.0 * std::sinh(z / 2.0) : z;
  // Scaled first, since the square of the divisor may be out of range.
  const double size = std::abs(divisor.real()) + std::abs(divisor.imag());
  const Complex step = std::conj(divisor / size) / (std::norm(divisor / size) * std::copysign(size, t));
  if (is_exact) return {step, 0};
  const double u = std::abs(omega) / bandwidth;
  // πu(1 − u)cot πu + u, with the cotangent taken from the nearer end, where it has a pole.
  const double angle = std::numbers::pi * std::min(u, 1 - u);
  const double ratio = angle > 0 ? angle / std::tan(angle) : 1;
  const double taper = u + (u < 0.5 ? 1 - u : -u) * ratio;
  return {taper * step, std::numbers::pi / bandwidth * (1 - u) * (1.0 + std::abs(t) * step)};
}

SumTails::SumTails(const std::vector<Atom>& atoms, std::int64_t n, double resolved)
    : resolved_(resolved),
      unit_(std::isinf(resolved) ? unit_of(atoms, n) : std::nullopt),
      widening_(widening_of(atoms, n)),
      sum_(rescaled(atoms, unit_, widening_), n, unit_ ? IidSum::Base::likeliest : IidSum::Base::zero) {
  double minus = 0;
  double plus = 0;
  double finite = 0;
  for (const Atom& atom : atoms)
    (!std::isinf(atom.value) ? finite : atom.value > 0 ? plus : minus) += atom.mass;
  const auto copies = static_cast<double>(n);
  const double log_no_minus = copies * Chance::share(plus + finite, minus).log();
  const double log_no_plus = copies * Chance::share(finite, plus).log();
  log_minus_infinity_ = log_subtract(0, log_no_minus);
  log_plus_infinity_ = log_no_minus + log_subtract(0, log_no_plus);
  log_finite_ = log_no_minus + log_no_plus;
}

/// The threshold from the sum's origin. On a lattice it is halfway between two values.
double SumTails::level_of(double threshold) const {
  if (unit_) return between_steps(threshold, *unit_) - sum_.origin();
  if (widening_ == 1) return threshold;
  const double peak = std::round(threshold);
  return peak + std::clamp((threshold - peak) * widening_, -0.5, 0.5);
}

Tails SumTails::at(double threshold, Precision precision) const {
  const Tails finite = finite_tails(level_of(threshold), precision);
  return {scaled_and_added(finite.below, log_finite_, log_minus_infinity_),
          scaled_and_added(finite.at_least, log_finite_, log_plus_infinity_),
          finite.smooth_width * unit_.value_or(1)};
}

Tails SumTails::finite_tails(double level, Precision precision) const {
  if (sum_.atoms().empty()) return complete(sum_, level, impossible, true);
  const TiltedSum plain = sum_.tilt(0);
  const bool above = level > plain.mean;
  const double side = above ? 1 : -1;
  const bool is_density = std::isfinite(resolved_);

  double centre = level;
  if (sum_.blurred()) {
    // The tail past this point bounds the one asked for, and its logarithm is still finite.
    centre = std::clamp(level, plain.mean - 1e30 * plain.spread, plain.mean + 1e30 * plain.spread);
  } else {
    const Edge end = edge(sum_, side);
    if (above ? level > end.value : -level >= end.value) return complete(sum_, level, impossible, above);
    // No tilt reaches the edge itself, so move to the middle of the last gap. A lattice has done that.
    if (!unit_ && side * level > end.value - end.gap / 2) centre = side * (end.value - end.gap / 2);
  }

  const TiltedSum tilt = saddle(sum_, centre, side, std::max(plain.spread, 1e-9 * std::abs(centre)));
  const double decay = std::abs(tilt.t);
  const auto inverted = [&](Budget budget) {
    const SpectrumRequest request{.centre = centre,
                                  .decay = decay,
                                  .nats = series_nats,
                                  .bandwidth = std::min(budget.bandwidth * decay, resolved_),
                                  .work = budget.work,
                                  .lattice = unit_.has_value()};
    return complete(sum_, level, invert(sum_, tilt, request, is_density), above);
  };
  const auto counted = [&](Budget budget, bool upwards, double log_expected) {
    return enumerate(sum_, level, upwards, tilt.t, log_expected, is_density ? 0 : budget.leaves);
  };

  const auto budget_for = [&](Precision wanted) {
    return (unit_ ? lattice_budgets : budgets)[static_cast<std::size_t>(wanted)];
  };
  Budget budget = budget_for(std::min(precision, Precision::rough));
  // Chernoff's bound is seldom more than e⁴ times the tail. If it is, the count is not tight.
  const auto quick = counted(budget, above, tilt.log_mgf - tilt.t * centre - 4);
  if (quick && is_tight(*quick)) return *quick;
  Tails tails = inverted(budget);
  if (precision > Precision::rough && !is_tight(tails)) {
    budget = budget_for(precision);
    const bool smaller_above = tails.at_least.estimate < tails.below.estimate;
    const LogProbability& smaller = smaller_above ? tails.at_least : tails.below;
    // The lower bound may be 0, and then a tail e⁻²⁰ of the upper one still gets some digits.
    const auto exact = counted(budget, smaller_above, std::max(smaller.lower, smaller.upper - 20));
    tails = exact ? *exact : inverted(budget);
  }
  if (tilt.spread * tilt.spread > many_terms * tilt.of_others.square) tails.smooth_width = tilt.spread;
  return tails;
}

}  // namespace antiphon::detail
