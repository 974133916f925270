#include "numerics/sums/sum_tails.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/lattice.hpp"
#include "numerics/sums/multinomial_tail.hpp"
#include "numerics/sums/spectrum.hpp"

namespace antiphon::detail {
namespace {

using Complex = std::complex<double>;

constexpr double nats = 35;
constexpr LogProbability impossible{log_zero, log_zero, log_zero};

std::optional<double> unit_of(const std::vector<Atom>& atoms, std::int64_t n) {
  std::vector<double> values;
  for (const Atom& atom : atoms) {
    if (atom.mass == 0) continue;
    if (atom.variance > 0) return {};
    values.push_back(atom.value);
  }
  return lattice_unit(values, 2 * static_cast<double>(n));
}

/// When the sum is a comb of narrow peaks at whole numbers, a tail depends only on how many widths the
/// threshold is from the nearest. This is how much wider they can be made, to save harmonics, and still not
/// touch.
double widening_of(const std::vector<Atom>& atoms, std::int64_t n) {
  double variance = 0;
  double blurred = 0;
  for (const Atom& atom : atoms) {
    if (atom.value != std::floor(atom.value)) return 1;
    variance = std::max(variance, atom.variance);
    if (atom.variance > 0) blurred += atom.mass;
  }
  if (variance == 0) return 1;
  const auto most_blurred = static_cast<double>(binomial_window(n, std::min(blurred, 1.0), 700).last + 1);
  return std::max(1 / (80 * std::sqrt(most_blurred * variance)), 1.0);
}

std::vector<Atom> rescaled(std::vector<Atom> atoms, std::optional<double> unit, double widening) {
  for (Atom& atom : atoms) {
    if (unit) atom.value = std::round(atom.value / *unit);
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

/// Vaaler's (1985) taper. With it a step's series misses the step by at most a Fejér kernel, everywhere.
double taper(double u) {
  return u == 0 ? 1 : std::numbers::pi * u * (1 - u) / std::tan(std::numbers::pi * u) + u;
}

/// The probability of the tail that the tilt leans towards, with some copy off the base.
LogProbability invert(const IidSum& sum, const TiltedSum& tilt, const SpectrumRequest& request) {
  const Spectrum series = spectrum(sum, tilt, request);
  const bool complete = std::isinf(series.bandwidth);
  double value = 0;
  double slack = 0;
  double rounding = 0;
  for (const auto& [omega, coefficient] : series.harmonics) {
    const Complex z(tilt.t, omega);
    const Complex divisor = complete && request.lattice ? 2.0 * std::sinh(z / 2.0) : z;
    const double size = std::abs(divisor.real()) + std::abs(divisor.imag());
    const Complex scaled = divisor / size;
    const Complex term = coefficient * std::conj(scaled) / (std::norm(scaled) * std::copysign(size, tilt.t));
    const double u = omega / series.bandwidth;
    value += term.real() * taper(u);
    slack += (coefficient.real() + request.decay * term.real()) * (1 - u);
    rounding += (std::abs(term.real()) + std::abs(term.imag())) * (1 + omega * series.phase_scale);
  }
  const double error =
      std::numbers::pi * std::abs(slack) / series.bandwidth + 1e-15 * rounding + series.neglected;
  const double log_chernoff = tilt.log_mgf - tilt.t * request.centre;
  const double drift = 1e-15 * (std::abs(tilt.log_mgf) + std::abs(tilt.t * request.centre) + tilt.off_base);
  if (!std::isfinite(log_chernoff + drift)) return {log_zero, log_zero, sum.log_rest()};
  // With no series to go on, Chernoff's bound stands.
  if (!std::isfinite(value + error)) return {log_zero, log_chernoff, log_chernoff + drift};
  return {log_chernoff - drift + log_positive_part(value - error), log_chernoff + log_positive_part(value),
          log_chernoff + drift + log_positive_part(std::min(value + error, 1.0))};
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
  for (double* const bound : {&with_base.lower, &with_base.estimate, &with_base.upper}) {
    *bound = std::min(log_add(*bound, sum.log_all_base()), 0.0);
  }
  return tails;
}

bool is_tight(const Tails& tails) {
  const auto tight = [](const LogProbability& p) { return p.upper - p.lower < 2e-9 || p.upper < -700; };
  return tight(tails.below) && tight(tails.at_least);
}

/// Both tails by counting one of them, which has to be the smaller or nearly so.
std::optional<Tails> enumerate(const IidSum& sum, double level, bool above, double t, double log_expected,
                               double work) {
  if (sum.blurred()) return {};
  const auto counted =
      multinomial_tail(sum, level, above, (t > 0) == above ? t : 0, std::exp(log_expected), work);
  if (!counted || counted->kept > 0.99) return {};
  const double log_kept = std::log(counted->kept);
  return split(0, {log_kept, log_kept, std::log(counted->kept + counted->left_out)}, above);
}

}  // namespace

SumTails::SumTails(const std::vector<Atom>& atoms, std::int64_t n)
    : unit_(unit_of(atoms, n)),
      widening_(widening_of(atoms, n)),
      sum_(rescaled(atoms, unit_, widening_), n) {}

/// The threshold from the sum's origin, moved off any value that rounding could put on either side of it.
double SumTails::level_of(double threshold) const {
  if (unit_) return lattice_ceiling(threshold, *unit_) - 0.5 - sum_.origin();
  if (widening_ > 1) {
    const double peak = std::round(threshold);
    return peak - sum_.origin() + std::clamp((threshold - peak) * widening_, -0.5, 0.5);
  }
  return threshold - (sum_.blurred() ? 0 : 1e-12 * std::abs(threshold)) - sum_.origin();
}

Tails SumTails::at(double threshold, Effort effort) const {
  const double level = level_of(threshold);
  if (sum_.atoms().empty()) return complete(sum_, level, impossible, true);
  const TiltedSum plain = sum_.tilt(0);
  const bool above = level > plain.mean;
  const double side = above ? 1 : -1;

  double centre = level;
  if (sum_.blurred()) {
    // The tail past this point bounds the one asked for, and its logarithm is still finite.
    centre = std::clamp(level, plain.mean - 1e30 * plain.spread, plain.mean + 1e30 * plain.spread);
  } else {
    const Edge end = edge(sum_, side);
    if (above ? level > end.value : -level >= end.value) return complete(sum_, level, impossible, above);
    // No tilt reaches the edge itself, so move to the middle of the last gap. On a lattice it is off the
    // edge.
    if (!unit_ && side * level > end.value - end.gap / 2) centre = side * (end.value - end.gap / 2);
  }

  const TiltedSum tilt = saddle(sum_, centre, side, std::max(plain.spread, 1e-9 * std::abs(centre)));
  const double decay = std::abs(tilt.t);
  const auto inverted = [&](double bandwidth, double work) {
    const SpectrumRequest request{.centre = centre,
                                  .decay = decay,
                                  .nats = nats,
                                  .bandwidth = bandwidth,
                                  .work = work,
                                  .lattice = unit_.has_value()};
    return complete(sum_, level, invert(sum_, tilt, request), above);
  };
  if (!unit_) {
    const auto counted = enumerate(sum_, level, above, tilt.t, tilt.log_mgf - tilt.t * centre - 4, 1e3);
    if (counted && is_tight(*counted)) return *counted;
  }
  const Tails rough = unit_ ? inverted(1e3 * decay, 3e5) : inverted(300 * decay, 1.5e5);
  if (effort == Effort::rough || is_tight(rough)) return rough;
  const bool smaller_above = rough.at_least.estimate < rough.below.estimate;
  const LogProbability& smaller = smaller_above ? rough.at_least : rough.below;
  const double log_expected = std::max(smaller.lower, smaller.upper - 20);
  if (const auto counted = enumerate(sum_, level, smaller_above, tilt.t, log_expected, 1e6)) return *counted;
  return unit_ ? inverted(4, 2e8) : inverted(4e5 * decay, 2e7);
}

}  // namespace antiphon::detail
