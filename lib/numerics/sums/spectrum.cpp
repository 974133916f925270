#include "numerics/sums/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/log_scale.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

/// One frequency costs as much as so many atoms, apart from its own.
constexpr double overhead = 60;
/// Enough for the central peak, whatever the number of atoms.
constexpr double fewest_frequencies = 200;
constexpr double most_frequencies = 1e6;

Complex complex_log1p(Complex z) {
  // Beyond |z| = ½, forming 1 + z loses nothing.
  if (std::norm(z) > 0.25) return {std::log(std::norm(1.0 + z)) / 2, std::arg(1.0 + z)};
  return {std::log1p(2 * z.real() + std::norm(z)) / 2, std::arg(1.0 + z)};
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

/// The characteristic function φ of one tilted copy, and from it that of the sum.
class Transform {
 public:
  Transform(const IidSum& sum, const TiltedSum& tilt, double nats)
      : n_(static_cast<double>(sum.copies())),
        nats_(nats),
        odds_(std::exp(std::clamp(tilt.log_odds, -200.0, 200.0))),
        share_(odds_ / (1 + odds_)),
        log_all_base_(-n_ * std::log1p(odds_)),
        negligible_(log_all_base_ < -nats ? std::exp(-nats / n_) : 0),
        blurred_(sum.blurred()) {
    const double least_share = std::exp(-nats) / (tilt.off_base * static_cast<double>(tilt.shares.size()));
    for (std::size_t i = 0; i < tilt.shares.size(); ++i) {
      if (tilt.shares[i] < least_share) continue;
      const Atom& atom = sum.atoms()[i];
      values_.push_back(atom.value + tilt.t * atom.variance);
      shares_.push_back(tilt.shares[i]);
      variances_.push_back(atom.variance);
      least_variance_ = std::min(least_variance_, atom.variance);
    }
    mean_size_ = mean_distance(0);
    slope_ = std::min(mean_size_, mean_distance(share_ * tilt.mean / tilt.off_base));
  }

  double cost() const { return overhead + static_cast<double>(values_.size()) * (blurred_ ? 3 : 1); }

  /// E|X| for a copy that is off the base.
  double mean_size() const { return mean_size_ / share_; }

  /// E e^{iωX} − 1 for a copy that is off the base.
  Complex excess(double omega) {
    if (!blurred_) return phasor_excess(values_, shares_, omega);
    damped_.resize(shares_.size());
    double lost = 0;
    double loss = 0;
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      if (i == 0 || variances_[i] != variances_[i - 1]) loss = std::expm1(-variances_[i] * omega * omega / 2);
      damped_[i] = shares_[i] * (1 + loss);
      lost += shares_[i] * loss;
    }
    return lost + phasor_excess(values_, damped_, omega);
  }

  /// How much further ω can go with the sum's transform staying negligible; negative if it is not so now.
  double quiet_for(Complex excess) const {
    return negligible_ == 0 ? -1 : (negligible_ - std::sqrt(std::norm(1.0 + share_ * excess))) / slope_;
  }

  /// Whether the blur alone makes it negligible from here on.
  bool faded(double omega) const {
    const double exponent = least_variance_ * omega * omega / 2;
    return exponent > 0 && (exponent > nats_ || 1 + share_ * std::expm1(-exponent) < negligible_);
  }

  /// (φⁿ − pⁿ)/(1 − pⁿ), where p is the chance of the base.
  Complex of_sum(Complex excess) const {
    // Where pⁿ is above ½, the differences would cancel.
    if (log_all_base_ > -std::numbers::ln2)
      return complex_expm1(n_ * complex_log1p(odds_ * (1.0 + excess))) / std::expm1(-log_all_base_);
    const Complex logarithm = complex_log1p(share_ * excess);
    const Complex power = std::polar(std::exp(n_ * logarithm.real()), n_ * logarithm.imag());
    const double all_base = std::exp(log_all_base_);
    return (power - all_base) / (1 - all_base);
  }

 private:
  /// A bound on E|X − centre|. For any centre it bounds the slope of |φ|.
  double mean_distance(double centre) const {
    double total = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      total += shares_[i] * (std::abs(values_[i] - centre) + std::sqrt(variances_[i]));
    }
    return share_ * total + (1 - share_) * std::abs(centre);
  }

  double n_;
  double nats_;
  double odds_;
  double share_;
  double log_all_base_;
  double negligible_;
  bool blurred_;
  std::vector<double> values_;
  std::vector<double> shares_;
  std::vector<double> variances_;
  std::vector<double> damped_;
  double least_variance_ = HUGE_VAL;
  double mean_size_;
  double slope_;
};

}  // namespace

Spectrum spectrum(const IidSum& sum, const TiltedSum& tilt, const SpectrumRequest& request) {
  double period = std::max(reach(sum, tilt, request, 1), reach(sum, tilt, request, -1)) + request.margin +
                  request.nats / request.decay;
  // An odd period has no harmonic at π, which would count only once.
  if (request.lattice) period = 2 * std::ceil(period / 2) + 1;
  const double spacing = 2 * std::numbers::pi / period;

  Transform transform(sum, tilt, request.nats);
  Spectrum result{.harmonics = {{0, 1 / period}},
                  .bandwidth = HUGE_VAL,
                  .neglected = 16 * std::exp(-request.nats),
                  .phase_scale = std::abs(request.centre) + tilt.off_base * transform.mean_size()};
  auto affordable =
      static_cast<long>(std::clamp(request.work / transform.cost(), fewest_frequencies, most_frequencies));
  for (double k = 1;; --affordable) {
    const double omega = k * spacing;
    if ((request.lattice && 2 * k > period) || transform.faded(omega)) return result;
    if (!(omega < request.bandwidth) || affordable == 0) {
      result.bandwidth = omega;
      return result;
    }
    const Complex excess = transform.excess(omega);
    const double quiet = transform.quiet_for(excess);
    if (quiet >= 0) {
      k += 1 + std::floor(std::min(quiet, request.bandwidth) / spacing);
    } else {
      const Complex phase = std::polar(2 / period, -omega * request.centre);
      result.harmonics.push_back({omega, transform.of_sum(excess) * phase});
      ++k;
    }
  }
}

}  // namespace antiphon::detail
