#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "numerics/binomial.hpp"

namespace antiphon::detail {

/// β-nodes whose outputs add the same weight to the score of a linked α-node.
struct Group {
  double weight;
  double size;

  /// What `links` links into the group add. An infinite weight demands all of them, or forbids any.
  double score(double links) const {
    if (std::isfinite(weight)) return weight * links;
    return links == (weight > 0 ? size : 0) ? 0 : -HUGE_VAL;
  }
};

/// The law Q of an unexcited node's links that is the true law P reweighted by e^{tx}, where x is its score.
///
/// Links stay independent under it, and P/Q = e^{−tx}·E e^{tx}, which is also Chernoff's bound on the chance
/// of reaching x. Every t ≥ 0 gives an exact sampler, and the choice of t sets only its speed.
class TiltedLinks {
 public:
  /// Makes typical those scores that have a probability of about e^{−rarity}, or else the top score.
  /// It refers to the groups.
  TiltedLinks(std::span<const Group> groups, double theta, double rarity);

  /// The chance of a link into each group. Most trials never ask for it.
  const std::vector<Chance>& chances();

  /// The highest score that can occur.
  double top() const { return top_; }

  /// log(P/Q) at a finite score. Until `chances` is called it may be too high, by up to about one nat.
  double log_ratio(double score) const { return log_scale_ + t_ * (top_ - score); }

  /// The least score from which `log_ratio` is at most `limit`.
  double score_at(double limit) const;

  /// How many β-nodes would raise a score if their link were not as it usually is.
  double improvable() const { return improvable_; }

  /// Sums over the β-nodes at one t. Those after the variance are made only at t = 0.
  struct Sums {
    double log_scale;  ///< log E e^{t(x − top)} under P
    double shortfall;  ///< E(top − x) under Q
    double variance;   ///< of x under Q
    double rising;     ///< β-nodes with a positive weight
    double falling;    ///< and with a negative one
    double heaviest;   ///< the largest size of a finite weight
    double cubes;      ///< of the weights
    double fourth_powers;
  };

 private:
  Sums sums_at(double t) const;

  std::span<const Group> groups_;
  double theta_;
  double t_ = 0;
  double top_ = 0;
  double log_scale_ = 0;
  bool is_bound_ = false;  ///< whether `log_scale_` began as an upper bound
  double improvable_ = 0;
  std::vector<Chance> chances_;
};

}  // namespace antiphon::detail
