#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "antiphon/bracket.hpp"
#include "numerics/effort.hpp"
#include "numerics/sums/atoms.hpp"

/// The chances that two α-nodes both go wrong, and that they do so given how active the β-nodes are.
///
/// Each is the mean of a product of band-limited steps (see `step_transform`) under a tilt. The level enters
/// its Fourier series only as a phase, so one series serves all the levels nearby.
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
  double infinite_score;
  Effort effort;
};

/// Given the outputs, an unexcited node fires with a chance of about e^{Z − t·level}, where Z is the activity
/// Σ log(φ + θe^{ty}) of the β-nodes. Any function of the outputs and of independent noise leaves those nodes
/// independent, so Z is blurred, wrapped round a circle and cut into cells, with no loss of rigour.
struct Activity {
  double tilt = 0;
  /// An estimate of P(both fire)/P(one fires)², which tends to be too high.
  double dependence = 1;
  double period = 1;
  double blur = 0;
  int cells = 1;
};

/// For each of two sums, a number that is positive if it has to reach the level, negative if it has to stay
/// below, and 0 if it is free. Two sums on the same side must be those of nodes that are alike.
using Tilts = std::array<double, 2>;

class JointSeries;

/// The event that the sums of two α-nodes over the same β-nodes are each on a given side of the level.
class JointTail {
 public:
  /// The laws are those of a β-node's score given links to neither node, the first alone, the second alone,
  /// and both. The last two are empty if the second sum is free. A node that may be linked to a score of −∞
  /// cannot be asked to stay below. Only unexcited nodes take an activity.
  JointTail(const NodeSums& sums, std::array<std::span<const Atom>, 4> by_links, Tilts sides,
            const Activity& activity = {});

  /// The activity of β-nodes whose scores have this law.
  static Activity activity_of(const NodeSums& sums, std::span<const Atom> scores);

  /// Chernoff's bound on its chance.
  double chernoff(double level) const;

  /// For each cell of the activity, bounds on the chance that it comes up with the event. They are some 10%
  /// from the truth for two sums of many terms. The lower bounds are 0 unless the first sum has a side, and
  /// the second has the same or none.
  std::vector<Bracket> at(double level);

 private:
  friend JointSeries;

  /// log E e^{t₁S₁ + t₂S₂}, for one β-node.
  double log_mgf(Tilts tilts) const;
  Tilts saddle(Tilts direction, double from, double to) const;
  double single_tilt(std::size_t node, double side) const;
  /// On a lattice, a level is moved to halfway between two values.
  double centred(double level) const;

  NodeSums sums_;
  Activity activity_;
  std::array<AtomLaw, 4> by_links_;
  /// For each node, the mean square of what one β-node adds to its sum, and the most that it adds.
  std::array<double, 2> squares_{};
  std::array<double, 2> largest_{};
  Tilts tilts_{};
  double log_mgf_;
  std::shared_ptr<const JointSeries> series_;
};

}  // namespace antiphon::detail
