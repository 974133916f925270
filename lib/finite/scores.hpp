#pragma once

#include <cstddef>
#include <vector>

#include "antiphon/separate.hpp"
#include "antiphon/setting.hpp"

namespace antiphon::detail {

/// What an α-node adds up for each output, and the one decision on when its sum reaches a threshold or ties
/// with another. The theory and every simulator add these scores and compare with no tolerance of their own:
///
///     a node fires if sum >= level(d),       two nodes tie if sum == other.
///
/// The scores are the output values, or `separate_scores` under the separate rule, freed from rounding:
/// - Values that are multiples of one unit, such as 0.1 and 0.25, become whole numbers, whose sums are exact.
/// - Under a threshold, other values are raised by 1e-12 of their size. So a sum that equals d but for the
///   rounding of its terms reaches d, at d = 0 as anywhere else.
/// - Under the winner rule, other discrete values are rounded to whole numbers, by at most N·2⁻⁵¹ of the
///   largest. Values too small to do more than break ties still do so.
class Scores {
 public:
  /// What stands for log(P₁/P₀) = +∞ and −∞. The first outweighs any sum of finite scores and any level, and
  /// the second, which an excited node never meets, outweighs any sum of the first.
  static constexpr double certain = 1e30;
  static constexpr double impossible = -1e60;

  /// For a valid setting under any rule but the efficient one. Only the separate rule reads more than N.
  Scores(const Channel& channel, const Setting& setting);

  /// For outcomes 0, 1, 2, … with these finite values, of which a sum has at most `terms`.
  Scores(std::vector<double> values, Rule rule, Count terms);

  /// The score of an outcome, which is the number of an output, or y itself for Poisson and normal rows.
  double operator()(double outcome) const;

  /// The score of output number j of a law of this channel, whose value is y.
  double of_output(std::size_t j, double y) const {
    return (*this)(scores_.empty() || !outcomes_.empty() ? y : static_cast<double>(j));
  }

  /// Whether every score is a whole number, and every sum of N of them exact.
  bool are_whole() const { return on_lattice_ && !has_infinite_; }

  /// The least sum that fires at this threshold. It is whole if the finite scores are.
  double level(double threshold) const;

  /// The value that a score of 1 stands for, under a rule with a threshold.
  double unit() const { return unit_; }

 private:
  void remove_rounding(Rule rule, Count terms);

  /// Empty where the score is the outcome itself.
  std::vector<double> scores_;
  /// The outcome of each score in increasing order, unless they are 0, 1, 2, …
  std::vector<double> outcomes_;
  double unit_ = 1;
  bool on_lattice_ = false;
  bool has_infinite_ = false;
};

/// The values log(P₁/P₀). With +∞ among them and no −∞, any fixed threshold lets almost every node fire. So
/// if the outputs of value +∞ hold most of the evidence for a link, the threshold grows with their value:
/// they score 1, and the others 0.
std::vector<double> separate_scores(SeparateValues found);

/// θ, or L/N for L links.
double link_density(const Setting& setting);

/// The law of a β-node's input at that density. With a prevalence, each of the M nodes is both excited and
/// linked with one chance.
InputLaw input_law(const Setting& setting);

}  // namespace antiphon::detail
