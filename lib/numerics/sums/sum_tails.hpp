#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "numerics/effort.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {

/// The logarithms of a probability's best estimate and of two bounds on it.
struct LogProbability {
  double lower;
  double estimate;
  double upper;
};

struct Tails {
  LogProbability below;
  LogProbability at_least;
};

/// The tails of a sum of n independent copies, however far out.
///
/// With precise effort the bounds agree to about 1e-9 on a lattice, for normal atoms, and for a few values of
/// any kind. Otherwise they come from band-limited functions above and below the step, and differ by about
/// 1e-5, or by the probability of the sums that lie very near the threshold.
class SumTails {
 public:
  SumTails(const std::vector<Atom>& atoms, std::int64_t n);

  /// The spacing of the sum's values, if they lie on a lattice.
  std::optional<double> unit() const { return unit_; }

  /// P(sum < threshold) and P(sum ≥ threshold), where a sum within 1e-12 of the threshold reaches it.
  Tails at(double threshold, Effort effort) const;

 private:
  double level_of(double threshold) const;

  std::optional<double> unit_;
  double widening_;
  IidSum sum_;
};

}  // namespace antiphon::detail
