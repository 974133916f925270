#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "simulate/in_law/tilted_links.hpp"
#include "simulate/trial.hpp"

/// The unexcited nodes, or *rivals*, of a trial whose network is never built.
namespace antiphon::detail {

/// The lowest score among the excited nodes, and how many have it.
struct Weakest {
  double score = HUGE_VAL;
  Count ties = 0;

  void add(double other) {
    if (other < score) *this = {other, 0};
    if (other == score) ++ties;
  }
};

/// The outputs of one step, as far as scores depend on them. Scores are always summed group by group, so that
/// α-nodes with the same numbers of links tie exactly.
struct StepWeights {
  std::vector<Group> groups{};
  /// The group of each β-node. It is empty if each is a group of its own, or if only their counts are known.
  std::vector<Node> group_of{};
  /// A rival's *height* is its score less this.
  double score_to_beat = 0;
  /// The chance that a rival of height 0 wins its tie.
  double tie_chance = 1;

  /// The score of an α-node linked to these β-nodes, in increasing order.
  double score(std::span<const Node> linked) const;

  /// Applies the step's weakest excited node: to the safe levels, or without thresholds as the score to beat.
  void set_weakest(Weakest weakest, const TrialSetup& setup, LevelRange& safe, Random& random);
};

/// The part of the safe levels, which start at 0, that no rival reaches in any of the steps.
///
/// Given the outputs the rivals are independent, and only the few that could be highest are drawn, so the
/// time does not grow with their number. The answer is exact in law, and at each level it does not depend on
/// the other levels. Several steps need weights that tell the β-nodes apart.
LevelRange levels_above_rivals(const TrialSetup& setup, std::span<const StepWeights> steps, LevelRange safe,
                               Random& random);

}  // namespace antiphon::detail
