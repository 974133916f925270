#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/setting.hpp"
#include "network/output_sampler.hpp"
#include "numerics/cancellation.hpp"

namespace antiphon::detail {

/// The thresholds at which a trial has kept its pattern so far: the levels from `first` up to before `end`.
/// They are those above every unexcited x_j and not above any excited one.
struct Safe {
  std::size_t first;
  std::size_t end;

  bool empty() const { return first >= end; }

  /// Counts the trial in tallies whose running sums are the successes at each level.
  void tally(std::span<Count> tallies) const {
    if (empty()) return;
    ++tallies[first];
    --tallies[end];
  }
};

/// What all the trials of a run share.
struct TrialSetup {
  Setting setting;
  OutputSampler sampler;
  /// The least scaled x_j that fires at each threshold, in increasing order. The rules without thresholds
  /// have the one level 0, which a rival reaches by beating an excited node.
  std::vector<double> levels;
  std::uint64_t seed;
  const Cancellation& cancellation;

  Safe all_levels() const { return {0, levels.size()}; }

  /// How many levels x reaches.
  std::size_t reached(double x) const {
    return static_cast<std::size_t>(std::upper_bound(levels.begin(), levels.end(), x) - levels.begin());
  }

  /// What an outcome adds to the score of a linked α-node. Under the efficient rule, which has such scores
  /// only at s = 1, it is infinite where the outcome demands or forbids a link.
  double weight(double outcome) const {
    if (setting.rule != Rule::efficient) return sampler.scaled_value(outcome);
    return sampler.log_likelihood(outcome, 1) - sampler.log_likelihood(outcome, 0);
  }
};

}  // namespace antiphon::detail
