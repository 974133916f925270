#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "antiphon/setting.hpp"
#include "finite/scores.hpp"
#include "numerics/sums/atoms.hpp"

namespace antiphon::detail {

/// The law of the score of one β-node's output, jointly with its links to two chosen excited nodes (or to the
/// only one). A normal output is kept as such, and an infinite score is infinite.
class NodeOutputs {
 public:
  NodeOutputs(const Channel& channel, const Setting& setting, const Scores& scores);

  /// The law given the presence or absence of a link to one chosen excited node: P₁ and P₀.
  std::vector<Atom> given_link(bool linked) const;

  /// The law given links to 0, 1 or 2 of two chosen excited nodes, for s ≥ 2.
  std::vector<Atom> given_links(int links) const;

  /// The law P of any β-node.
  std::vector<Atom> marginal() const;

  /// A bound on the probability of the outputs that these laws leave out.
  double left_out() const;

  /// For a density, the highest frequency that its nodes integrate; otherwise infinite.
  double resolved() const { return resolved_; }

 private:
  void read_normal(const Channel& channel, Binomial law, Count chosen);
  void read_density();
  bool matters(std::size_t node) const;
  std::vector<Atom> mixture(std::array<double, 3> weights) const;

  double theta_;
  double second_link_;  ///< θ, or 0 if there is no second excited node
  std::vector<double> scores_;
  std::vector<std::vector<double>> given_;  ///< the probability of each score, for each number of links
  double variance_ = 0;
  double resolved_ = HUGE_VAL;
};

struct Moments {
  double mean;
  double deviation;
};

/// The mean and standard deviation of a sum of so many copies, given that each is finite.
Moments moments(const std::vector<Atom>& law, double copies = 1);

/// Neighbouring atoms merged into a few dozen normal ones with the same mass, mean and variance.
std::vector<Atom> coarsened(std::vector<Atom> law);

/// The finite sums of up to n of these scores, in increasing order, unless they have over a few dozen forms.
std::vector<double> few_sums(std::vector<Atom> law, Count n);

}  // namespace antiphon::detail
