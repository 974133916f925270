#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "antiphon/bracket.hpp"
#include "numerics/effort.hpp"
#include "numerics/sums/sum_tails.hpp"

/// The chances that two α-nodes both go wrong, and that they do so given how active the β-nodes are.
///
/// Each is the mean of a product of band-limited steps (see `step_transform`) under a tilt, which is a sum
/// over the few harmonics at which the N-th power of one β-node's characteristic function is not negligible.
/// The level enters only as a phase, so one series serves all the levels nearby.
namespace antiphon::detail {

/// What the sums of all α-nodes have in common. They are held against levels within `margin` of `level`.
struct NodeSums {
  Count beta_nodes;
  double theta;
  double level;
  double margin;
  /// The spacing of the sums, if they are whole.
  std::optional<double> unit;
  /// The highest frequency at which the atoms stand for the true law.
  double resolved;
  /// What stands for a score of +∞. It nearly always reaches the level, so a node can only fire less often.
  double certain;

  /// On a lattice, a level is moved to halfway between two values.
  double centred(double x) const { return unit ? (std::ceil(std::ceil(x) / *unit) - 0.5) * *unit : x; }
};

/// The tilt on each of two sums. It is positive for a sum that has to reach the level, negative for one that
/// has to stay below, and 0 for one that is free. Two sums with the same tilt must be of nodes that are
/// alike.
using Tilts = std::array<double, 2>;

/// The sums of two α-nodes over the same β-nodes.
class NodePair {
 public:
  /// The laws of a β-node's score given links to neither node, the first alone, the second alone, and both.
  /// If the last two are empty, the second node has no links. A score may be −∞ only where the tilt is not
  /// negative.
  NodePair(const NodeSums& sums, std::array<std::span<const Atom>, 4> by_links);

  const NodeSums& sums() const { return sums_; }

  /// log E e^{t₁S₁ + t₂S₂}.
  double log_mgf(Tilts tilts) const;

  /// For each kind of links, the atoms under these tilts. Their masses add up to 1 over all kinds.
  std::array<std::vector<Atom>, 4> tilted(Tilts tilts) const;

  /// The best tilt for node 0 or 1 alone, whose sum has to reach the level (side 1) or stay below it (−1).
  double single_tilt(std::size_t node, double side) const;

  /// The best tilts for both nodes together, from those for each alone.
  Tilts joint_tilts(Tilts single) const;

 private:
  double log_step_mgf(Tilts tilts) const;
  Tilts saddle(Tilts direction, double from, double to) const;

  NodeSums sums_;
  std::array<AtomLaw, 4> by_links_;
  /// For each node, the mean square of what one β-node adds to its sum, and the most that it adds.
  std::array<double, 2> squares_{};
  std::array<double, 2> largest_{};
};

/// Given the outputs, an unexcited node fires with a chance of about e^{Z − t·level}, where
/// Z = Σ log(φ + θe^{ty}) is the activity of the β-nodes. Any function of the outputs and of independent
/// noise leaves those nodes independent, so Z is blurred, wrapped round a circle and cut into cells, with no
/// loss of rigour.
struct Activity {
  /// One cell, which tells nothing.
  Activity() = default;
  /// For two unexcited nodes.
  explicit Activity(const NodePair& pair);

  double tilt = 0;
  /// An estimate of P(both fire)/P(one fires)², which tends to be too high.
  double dependence = 1;
  double period = 1;
  double blur = 0;
  int cells = 1;
};

/// The chance that each sum is on the side of its tilt, jointly with each cell of the activity.
class JointTail {
 public:
  /// The terms with one harmonic of the activity and one of ω₁ + ω₂, at a level of 0.
  struct Term {
    int of_activity;
    int of_level;
    StepTransform sum;
  };

  /// Rough effort only makes a difference where just one sum is tilted.
  JointTail(const NodePair& pair, Tilts tilts, const Activity& activity = {},
            Effort effort = Effort::precise);

  /// Bounds for each cell, some 10% from the truth for two sums of many terms. The lower bounds are 0 unless
  /// the first sum is tilted, and the second is free or alike with it.
  std::vector<Bracket> at(double level) const;

 private:
  NodeSums sums_;
  Tilts tilts_;
  int cells_;
  double log_mgf_;
  double spacing_ = 0;
  std::vector<Term> terms_;
  double neglected_ = HUGE_VAL;
  /// What the other periods add is at most e^{log_overlaps_[0] + push_·level} + e^{log_overlaps_[1] −
  /// push_·level}.
  double push_ = 0;
  std::array<double, 2> log_overlaps_{HUGE_VAL, HUGE_VAL};
};

}  // namespace antiphon::detail
