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
  TiltedLinks(std::span<const Group> groups, double theta, double rarity);

  /// The chance of a link into each group.
  const std::vector<Chance>& chances() const { return chances_; }

  /// The highest score that can occur.
  double top() const { return top_; }

  /// The logarithm of the true law over the tilted one at a finite score, which is also Chernoff's bound on
  /// the probability of reaching it.
  double log_ratio(double score) const { return log_scale_ + t_ * (top_ - score); }

  /// The least score from which `log_ratio` is at most `limit`.
  double score_at(double limit) const;

 private:
  struct Moments {
    double divergence;  ///< of the tilted law from the true one
    double variance;
  };

  Moments set(double t, std::span<const Group> groups, Chance link);

  double t_ = 0;
  double top_ = 0;
  double log_scale_ = 0;
  std::vector<Chance> chances_;
};

}  // namespace antiphon::detail
