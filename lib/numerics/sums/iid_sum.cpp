#include "numerics/sums/iid_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {
namespace {

/// Beyond odds of e^±200 on leaving the base, one copy more or fewer that does so is negligible.
constexpr double greatest_log_odds = 200;

Complex complex_log1p(Complex z) {
  // Beyond |z| = ½, forming 1 + z loses nothing.
  if (std::norm(z) > 0.25) return {std::log(std::norm(1.0 + z)) / 2, std::arg(1.0 + z)};
  return {std::log1p(2 * z.real() + std::norm(z)) / 2, std::atan(z.imag() / (1 + z.real()))};
}

Complex complex_expm1(Complex z) {
  const double half = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half * half,
          std::exp(z.real()) * std::sin(z.imag())};
}

/// How far past the centre the tilted sum reaches on one side (±1), but for e^−nats, by Chernoff's bound.
double reach(const IidSum& sum, const TiltedSum& tilt, const SpectrumRequest& request, double side) {
  double shortest = HUGE_VAL;
  // Every push gives a bound. The first is the best for a normal law, and heavier tails need a smaller one.
  double push = std::min(std::sqrt(2 * request.nats) / tilt.spread, 10 * request.decay);
  constexpr int most_halvings = 100;
  for (int halving = 0; halving < most_halvings; ++halving, push /= 2) {
    const double distance = (sum.tilt(tilt.t + side * push).log_mgf - tilt.log_mgf + request.nats) / push;
    if (distance >= shortest) break;
    shortest = std::min(shortest, distance);
  }
  return std::max(shortest - side * request.centre, 0.0);
}

}  // namespace

IidSum::IidSum(std::vector<Atom> atoms, std::int64_t n, Base base) : n_(n), atoms_(merged(std::move(atoms))) {
  const auto merit = [&](const Atom& atom) {
    return atom.variance == 0 && (base == Base::likeliest || atom.value == 0) ? atom.mass : 0;
  };
  const auto likeliest = std::ranges::max_element(atoms_, {}, merit);
  if (merit(*likeliest) > 0) {
    base_ = *likeliest;
    atoms_.erase(likeliest);
  }
  double others = 0;
  for (Atom& atom : atoms_) {
    atom.value -= base_.value;
    others += atom.mass;
    blurred_ = blurred_ || atom.variance > 0;
  }
  log_base_ = Chance::share(base_.mass, others).log();
  log_rest_ = log_subtract(0, log_all_base());
  others_ = AtomLaw(atoms_, base_.mass + others);
}

TiltedSum IidSum::tilt(double t) const {
  const Cumulants others = others_.at(t);
  const auto n = static_cast<double>(n_);
  const double log_odds = others.log_mgf - log_base_;
  const double odds = std::exp(std::clamp(log_odds, -greatest_log_odds, greatest_log_odds));
  const double share = odds / (1 + odds);
  const double log_step_mgf =
      log_odds > 0 ? others.log_mgf + std::log1p(1 / odds) : log_base_ + std::log1p(odds);
  const double some = -std::expm1(-n * std::log1p(odds));
  const double off_base = n * share / some;
  return {.t = t,
          .log_mgf = n * log_step_mgf + std::log(some) + std::min(log_odds + greatest_log_odds, 0.0),
          .mean = off_base * others.mean,
          .spread = std::sqrt(off_base) *
                    std::sqrt(std::max(others.square - share * others.mean * others.mean, 0.0)),
          .of_others = others,
          .log_step_mgf = log_step_mgf,
          .odds = odds,
          .off_base = off_base};
}

Spectrum IidSum::spectrum(const TiltedSum& tilt, const SpectrumRequest& request) const {
  double period = std::max(reach(*this, tilt, request, 1), reach(*this, tilt, request, -1)) + request.margin +
                  request.nats / request.decay;
  if (request.lattice) period = odd_period(period);
  const double spacing = 2 * std::numbers::pi / period;

  // This is φ for a copy that is off the base. Any copy has (1 + odds·φ)/(1 + odds).
  const std::vector<Atom> atoms = others_.tilted(tilt.t, tilt.of_others.log_mgf);
  double total = 0;
  for (const Atom& atom : atoms) total += atom.mass;
  const double least_mass = std::exp(-request.nats) / (tilt.off_base * static_cast<double>(atoms.size()));
  Transform transform;
  for (const Atom& atom : atoms) {
    if (atom.mass >= least_mass * total) transform.add({atom.value, atom.mass / total, atom.variance});
  }
  const auto n = static_cast<double>(n_);
  const double odds = tilt.odds;
  const double share = odds / (1 + odds);
  const double log_all_base = -n * std::log1p(odds);

  // The central peak has fewer than 200 harmonics, whatever the number of atoms.
  const double affordable = std::floor(std::clamp(request.work / transform.cost(), 200.0, 1e6));
  const double floor = log_all_base < -request.nats ? std::exp(-request.nats / n) / share : 0;
  const double end = std::min(transform.fades_at(std::max(floor - 1 / odds, std::exp(-request.nats))),
                              request.lattice ? std::numbers::pi : HUGE_VAL);
  HarmonicSearch search{1,     std::min(end, request.bandwidth) / spacing, spacing, 0, 1 / odds,
                        floor, (affordable - 1) * transform.cost()};
  const auto found = transform.find(search);
  // Wrapping on either side, the light atoms and the harmonics left out each cost a few times e^−nats.
  Spectrum result{.harmonics = {{0, 1 / period}},
                  .bandwidth = search.next * spacing > end ? HUGE_VAL : search.next * spacing,
                  .neglected = 16 * std::exp(-request.nats),
                  .phase_scale = std::abs(request.centre) + tilt.off_base * transform.mean_size()};
  result.harmonics.reserve(found.size() + 1);

  // The transform of the sum is (φⁿ − pⁿ)/(1 − pⁿ) for the φ of any copy, where p is the chance of the base.
  const double all_base = std::exp(log_all_base);
  for (const auto& [k, excess] : found) {
    const double omega = k * spacing;
    const double shift = -omega * request.centre;
    Complex value;
    if (all_base > 0.5) {
      // Here the differences would cancel.
      value = complex_expm1(n * complex_log1p(odds * (1.0 + excess))) *
              std::polar(1 / std::expm1(-log_all_base), shift);
    } else {
      const Complex logarithm = n * complex_log1p(share * excess);
      value = std::polar(std::exp(logarithm.real()), logarithm.imag() + shift);
      if (log_all_base > -2 * request.nats) value = (value - std::polar(all_base, shift)) / (1 - all_base);
    }
    result.harmonics.push_back({omega, 2 / period * value});
  }
  return result;
}

}  // namespace antiphon::detail
