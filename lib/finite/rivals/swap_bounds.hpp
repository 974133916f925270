#pragma once

#include "antiphon/setting.hpp"
#include "capacity/information_density.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// The efficient rule's contest between the excited set and the rivals that swap one given set of r nodes.
class SwapBounds {
 public:
  SwapBounds(const Channel& channel, const Setting& setting, Count r);

  std::size_t atoms() const { return density_.values.size(); }

  /// The logarithms of two upper bounds on the chance that some such rival does as well, for r ≤ M − s.
  double log_gallager() const;
  double log_threshold_bound(Effort effort) const;

  /// A lower bound on the error even when the other s − r nodes are known. If it is clearly below `to_beat`,
  /// the answer may be 0.
  double meta_converse(double to_beat) const;

 private:
  double log_gallager_factor(double rho, std::vector<double>& scratch) const;

  Count n_;
  double log_rivals_;
  double log_candidates_;
  Depth depth_;
  InformationDensity density_;
};

}  // namespace antiphon::detail
