#pragma once

#include <vector>

#include "channel/model.hpp"

namespace antiphon::detail {

/// ψ(t) = E e^{ty} − 1 at one tilt t. In the Poisson limit a node's input x is a compound Poisson sum of
/// outputs y, and ψ is its cumulant function for each link. No part is a difference of large terms.
struct Tilted {
  double excess = 0;  ///< ψ(t) − t E y
  double rate = 0;    ///< tψ′ − ψ: the large-deviation rate of the level ψ′(t)
  double growth = 0;  ///< t²ψ″, which is t times the slope of the rate
};

/// A law of y, as a mixture of single values or of Poisson or normal laws.
class OutputMixture {
 public:
  OutputMixture(RowKind kind, double sigma) : kind_(kind), sigma_(sigma) {}

  /// The weight may lie far below the range of a double, since a tilt can raise it as far.
  void add(long double weight, double mean);

  double mean() const;

  /// E y².
  double second_moment() const;

  /// log E e^{ty} for a part with this mean.
  double cumulant(double mean, double t) const;

  /// The parts are infinite if they overflow.
  Tilted at(double t) const;

 private:
  struct Part {
    double weight;
    double log_weight;
    double mean;
  };

  double variance(double mean) const { return kind_ == RowKind::poisson ? mean : sigma_ * sigma_; }

  RowKind kind_;
  double sigma_;
  std::vector<Part> parts_;
};

/// The t of the sign of `guess` at which the rate is `rate` > 0, or ±`largest_tilt` if it never gets there.
double tilt_for_rate(const OutputMixture& law, double rate, double guess);

/// Output values are at least 1e-100 in size, so this tilt is as good as infinite.
inline constexpr double largest_tilt = 1e130;

}  // namespace antiphon::detail
