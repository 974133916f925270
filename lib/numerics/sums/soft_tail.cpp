#include <algorithm>
#include <cmath>

#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/sum_tails.hpp"

namespace antiphon::detail {
namespace {

/// Errors of e^−21 < 1e-9 do not show in a bound.
constexpr double soft_nats = 21;

/// F is the integral of E e^{z(τ−S)}/(z(1 − z)) along a line Re z = ρ between the poles. This is the saddle
/// point of that integrand, on the side of each pole where it is smallest.
double soft_saddle(const IidSum& sum, double tau) {
  const auto slope = [&](double rho) { return tau - sum.tilt(-rho).mean; };
  // The slope of its logarithm, times ρ(1 − ρ) so as to be finite at the poles.
  const auto with_poles = [&](double rho) { return slope(rho) * rho * (1 - rho) + 2 * rho - 1; };
  const bool before = slope(0) > 0;
  if (!before && slope(1) > 0) return find_root(with_poles, 0, 1, 1e-4);
  // Past a pole its residue holds most of F, and there is no need to go far.
  if (before) return with_poles(-2) <= 0 ? -2 : find_root(with_poles, -2, 0, 1e-4);
  return with_poles(3) >= 0 ? 3 : find_root(with_poles, 1, 3, 1e-5);
}

}  // namespace

SoftTail::SoftTail(const IidSum& sum, double centre, double margin, Effort effort)
    : origin_(sum.origin()), centre_(centre), log_all_base_(sum.log_all_base()), log_rest_(sum.log_rest()) {
  if (sum.atoms().empty()) return;
  rho_ = soft_saddle(sum, centre - origin_);
  if (rho_ > 1) log_mgf_at_pole_ = sum.tilt(-1).log_mgf;
  const TiltedSum tilt = sum.tilt(-rho_);
  log_mgf_ = tilt.log_mgf;
  const bool precise = effort == Effort::precise;
  // The smoothing costs about soft_nats/bandwidth² of F. The work is that of a few milliseconds.
  const double bandwidth = precise ? 300 : 60;
  const Spectrum series = sum.spectrum(tilt, {.centre = centre - origin_,
                                              .decay = std::min(std::abs(rho_), std::abs(1 - rho_)),
                                              .margin = margin,
                                              .nats = soft_nats,
                                              .bandwidth = bandwidth,
                                              .work = precise ? 2e6 : 4e5});

  // Noise of this variance makes every harmonic past the bandwidth negligible.
  const double variance = 2 * soft_nats / (series.bandwidth * series.bandwidth);
  const double growth = variance * std::pow(1 + std::abs(rho_), 2) / 2;
  error_ = series.neglected * std::exp(growth);
  if (growth > soft_nats) return;
  for (const auto& [omega, coefficient] : series.harmonics) {
    const Complex z(rho_, -omega);
    const Complex w = 1.0 - z;
    const Complex damped =
        coefficient * std::exp(-variance / 2 * z * w) * std::conj(z * w) / std::norm(z * w);
    const Complex lean = std::exp(variance / 2 * z);
    // The transform from above is e^{vz²/2}/z + e^{vw²/2}/w.
    const Complex raised =
        damped * (w * lean + z * std::exp(variance / 2) * std::conj(lean) / std::norm(lean));
    lower_.add({omega, modulus(damped)}, std::arg(damped));
    upper_.add({omega, modulus(raised)}, std::arg(raised));
  }
}

double SoftTail::bound(const Transform& series, double tau, double direction) const {
  const double level = tau - origin_;
  const double at_base = log_all_base_ + std::min(level, 0.0);
  if (log_rest_ == log_zero) return at_base;
  const double integral = series.moment(0) + series.excess(centre_ - tau, 1).real() + direction * error_;
  const double log_integral = log_mgf_ + rho_ * level + std::log(std::abs(integral));
  const double residue = rho_ < 0 ? log_rest_ : rho_ > 1 ? level + log_mgf_at_pole_ : log_zero;
  const double rest = integral > 0 ? log_add(residue, log_integral) : log_subtract(residue, log_integral);
  return log_add(at_base, std::min(rest, log_rest_));
}

}  // namespace antiphon::detail
