#pragma once

#include <array>
#include <optional>

#include "finite/rivals/tilts.hpp"

namespace antiphon::detail {

/// Two rivals that swap r₁ and r₂ nodes, and have some dropped and some added nodes in common.
class TwoRivals {
 public:
  using Tilts = std::array<Tilt, 2>;

  TwoRivals(const ScoredOutputs& outputs, Count beta_nodes, std::array<Count, 2> r, Count both_drop,
            Count both_add);

  /// Chernoff's bound on log E[e^{γ₁Z₁ + γ₂Z₂}; both win].
  double log_chernoff(const Tilts& tilts) const;

  /// A sharper bound on the same, from the joint law of the two leads, unless that is too much work.
  std::optional<double> log_both_win(const Tilts& tilts) const;

  /// About how long those two take, in terms of a sum. A term takes a quarter of a nanosecond.
  double chernoff_work() const;
  double joint_work() const;

 private:
  /// For each split of the links among the nodes that some rival keeps, calls visit(its chance, the rows for
  /// u, the kept links of each rival, the factors of both that depend on those).
  template <class Visit>
  void for_each_split(const Tilts& tilts, Visit visit) const;

  const ScoredOutputs& outputs_;
  Count beta_nodes_;
  /// The laws of the links from each group of nodes.
  Weights kept_by_both_;
  std::array<Weights, 2> dropped_by_one_;
  Weights dropped_by_both_;
  std::array<Weights, 2> added_by_one_;
  Weights added_by_both_;
  double cases_;
};

}  // namespace antiphon::detail
