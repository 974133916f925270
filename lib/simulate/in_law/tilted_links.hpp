#pragma once

#include <span>
#include <vector>

#include "numerics/binomial.hpp"
#include "simulate/in_law/response.hpp"

namespace antiphon::detail {

/// The law of an unexcited node's links, reweighted by e^{tx}, where x is its score.
///
/// Links stay independent under it. Every t ≥ 0 gives an exact sampler, and the choice of t sets only its
/// speed.
class TiltedLinks {
 public:
  /// Makes typical those scores that have a probability of about e^{−rarity}, or else the top score.
  /// It refers to the groups.
  TiltedLinks(std::span<const Group> groups, double theta, double rarity);

  /// The chance of a link into each group. Most trials never ask for it.
  const std::vector<Chance>& chances();

  /// The highest score that can occur.
  double top() const { return top_; }

  /// The logarithm of the true law over the tilted one at a finite score, which is also Chernoff's bound on
  /// the probability of reaching it.
  double log_ratio(double score);

  /// At least `log_ratio`, within one nat of it, and quick.
  double log_ratio_bound(double score) const { return log_scale_ + t_ * (top_ - score); }

  /// The least score from which `log_ratio_bound` is at most `limit`.
  double score_at(double limit) const;

  /// How many β-nodes would raise a score if their link were not as it usually is.
  double gainful() const { return gainful_; }

  /// Sums over the β-nodes at one t.
  struct Sums {
    double log_scale;  ///< log E e^{t(x − top)} under the true law
    double shortfall;  ///< E(top − x) under the tilted law
    double variance;   ///< of x under the tilted law
    double rising;     ///< β-nodes with a positive weight
    double falling;    ///< and with a negative one
    double heaviest;   ///< the largest size of a finite weight
    double cubes;      ///< of the weights
    double fourth_powers;
  };

 private:
  bool tilt_by_cumulants(const Sums& untilted, double divergence);

  std::span<const Group> groups_;
  double theta_;
  double t_ = 0;
  double top_ = 0;
  double log_scale_ = 0;
  bool is_bound_ = false;  ///< whether `log_scale_` is too high by an `excess_` that is not yet known
  double excess_ = 0;
  double gainful_ = 0;
  std::vector<Chance> chances_;
};

}  // namespace antiphon::detail
