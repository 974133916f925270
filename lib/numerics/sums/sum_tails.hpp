#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "numerics/effort.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// A normal density has underflowed so many standard deviations out.
inline constexpr double underflow_deviations = 40;

/// The logarithms of a probability's best estimate and of two bounds on it.
struct LogProbability {
  double lower;
  double estimate;
  double upper;
};

struct Tails {
  LogProbability below;
  LogProbability at_least;
  /// If many terms make up the sums near the threshold, their standard deviation under the tilt; otherwise 0.
  /// It is the same at every precision from `rough` up.
  double smooth_width = 0;
};

/// How closely the bounds on a tail agree, where they are not exact at once: to about 10%, 2%, 0.1% and 1e-5.
enum class Precision { coarse, rough, fine, full };

/// The tails of a sum of n independent copies, however far out. A copy may be infinite, and a sum that holds
/// −∞ is −∞ whatever else it holds.
///
/// At full precision the bounds agree to about 1e-9 for whole values, for normal atoms, and for a few
/// values of any kind. Otherwise they come from band-limited functions above and below the step, and differ
/// by about 1e-5, or by the probability of the sums that lie very near the threshold.
class SumTails {
 public:
  /// If the atoms are the nodes of a quadrature rule, `resolved` is the highest frequency that it integrates.
  /// The bounds then hold for the density that it stands for.
  SumTails(const std::vector<Atom>& atoms, std::int64_t n, double resolved = HUGE_VAL);

  /// The spacing of the sum's values, if they are whole.
  std::optional<double> unit() const { return unit_; }

  /// P(sum < threshold) and P(sum ≥ threshold). Unless the values are whole, a sum that misses the threshold
  /// by no more than the rounding of its own terms may be counted on either side.
  Tails at(double threshold, Precision precision) const;

  /// log P(sum = +∞).
  double log_infinite() const { return log_plus_infinity_; }

 private:
  double level_of(double threshold) const;
  Tails finite_tails(double level, Precision precision) const;

  double resolved_;
  std::optional<double> unit_;
  double widening_;
  IidSum sum_;
  double log_minus_infinity_;
  double log_plus_infinity_;
  double log_finite_;
};

/// Bounds on F(τ) = E min(1, e^{τ−S}) for a sum S without blur, for τ within `margin` of `centre`.
///
/// The kink at S = τ is smoothed, so that few harmonics are needed, by normal noise n of variance v.
/// From below, min(1, e^{τ−S−v/2−n}) has a smaller mean by Jensen's inequality. From above, 1 or e^{τ−S} is
/// chosen by the sign of S + n − τ, and either is at least their minimum. The two differ by about 1e-4 of F.
class SoftTail {
 public:
  SoftTail(const IidSum& sum, double centre, double margin, Effort effort);

  double log_lower(double tau) const { return bound(lower_, tau, -1); }
  double log_upper(double tau) const { return bound(upper_, tau, 1); }

 private:
  double bound(const Transform& series, double tau, double direction) const;

  double origin_;
  double centre_;
  double log_all_base_;
  double log_rest_;
  double log_mgf_at_pole_ = 0;
  double rho_ = 0;
  double log_mgf_ = 0;
  double error_ = 0;
  /// The harmonics times the transform of each smoothed function, as atoms at their frequencies whose
  /// companions are their phases.
  Transform lower_;
  Transform upper_;
};

/// At one frequency, the transforms of two functions of x whose sum lies above, and whose difference lies
/// below, the function that is e^{−tx} where tx ≥ 0 and 0 elsewhere. Under the tilt t, its mean is a tail.
struct StepTransform {
  Complex middle;
  Complex slack;
};

/// The functions hold no frequency above `bandwidth` ≥ |ω|, and the slack adds about π|t|/bandwidth to a mean
/// (Vaaler 1985). An infinite bandwidth gives the step itself: over half-integer x if `on_lattice`.
StepTransform step_transform(double t, double omega, double bandwidth, bool on_lattice);

}  // namespace antiphon::detail
