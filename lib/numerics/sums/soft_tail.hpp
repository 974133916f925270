#pragma once

#include "numerics/effort.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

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
  /// The harmonics times the transform of each smoothed function.
  Transform lower_;
  Transform upper_;
};

}  // namespace antiphon::detail
