#pragma once

#include <vector>

#include "antiphon/bracket.hpp"
#include "finite/node_pair.hpp"
#include "numerics/effort.hpp"

/// The chances that two α-nodes both go wrong, and that they do so given how active the β-nodes are.
///
/// Each is the mean of a product of band-limited steps (see `step_transform`) under a tilt, which is a sum
/// over the few harmonics at which the N-th power of one β-node's characteristic function is not negligible.
namespace antiphon::detail {

/// Bounds on the chance that both sums are on their sides, some 10% from it where each sum has many terms.
/// For one and the same side the two nodes must be alike; otherwise the lower bound is 0.
Bracket both_happen(const NodePair& pair, Side first, Side second);

/// For two unexcited nodes, whose links are independent of each other and of the scores.
///
/// Given the outputs, such a node fires with a chance of about e^{Z − t·level}, where Z = Σ log(φ + θe^{ty})
/// is the activity of the β-nodes. Any function of the outputs and of independent noise leaves these nodes
/// independent, so Z is blurred, wrapped round a circle and cut into cells, with no loss of rigour.
class ActivityCells {
 public:
  /// It refers to `pair`.
  ActivityCells(const NodePair& pair, double theta);

  /// An estimate of P(both fire)/P(one fires)², which tends to be too high.
  double dependence() const;

  /// For each cell, an upper bound on its probability.
  std::vector<double> probabilities() const;

  /// For each cell, bounds on the chance that it comes up and the first node fires.
  std::vector<Bracket> one_fires(Effort effort) const;

  /// For each cell, an upper bound on the chance that it comes up and both nodes fire.
  std::vector<double> both_fire() const;

  /// What the harmonics of the activity are taken of.
  struct Circle {
    double theta = 0;
    double tilt = 0;
    double period = 1;
    double blur = 0;
    int cells = 1;
  };

 private:
  const NodePair& pair_;
  Circle circle_;
  double log_dependence_;
};

}  // namespace antiphon::detail
