#pragma once

#include <span>
#include <vector>

#include "antiphon/setting.hpp"

namespace antiphon::detail {

/// What an α-node adds up for each output, and the one decision on when its sum reaches a threshold or ties
/// with another. The theory and every simulator add these scores and compare with no tolerance of their own:
///
///     a node fires if sum >= level(d),       two nodes tie if sum == other.
///
/// The scores are the output values, or log(P₁/P₀) under the separate rule, freed from rounding:
/// - Values that are multiples of one unit, such as 0.1 and 0.25, become whole numbers, whose sums are exact.
/// - Under a threshold, other values are raised by 1e-12 of their size. So a sum that equals d but for the
///   rounding of its terms reaches d, at d = 0 as anywhere else.
/// - Under the winner rule, other discrete values become whole numbers by `whole_scores`.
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

/// Whole numbers whose sums of up to `terms` are exact, and stand in the order of the sums of these finite
/// values. The order is kept exactly for multiples of one unit, and for such multiples beside values too
/// small to do more than break their ties. Other values are rounded by at most `terms`·2⁻⁵¹ of the largest.
std::vector<double> whole_scores(std::span<const double> values, Count terms);

/// The law of a β-node's input in this setting. With L links it takes θ = L/N, and with a prevalence each of
/// the M nodes is both excited and linked with one chance.
InputLaw input_law(const Setting& setting);

}  // namespace antiphon::detail
