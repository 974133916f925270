#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "antiphon/execution.hpp"
#include "antiphon/input_law.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// Runs these trials of one network and adds to the tallies. Several threads may call it at once.
using RunTrials = std::function<void(Range trials, std::span<Count> tallies)>;

/// Trials are numbered from 0, and trial t runs on network t / `per_network`.
struct TrialPlan {
  Range trials;
  /// Trials that need nothing built beforehand all count as one network's, which is the default.
  Count per_network = infinite;
  /// How many numbers the trials count.
  std::size_t tallies = 1;
  /// How many trials a thread takes at a time. No result depends on it.
  Count per_task = 1;
};

/// Makes a network, from its number alone, and returns the way to run its trials.
using MakeNetwork = std::function<RunTrials(Count network)>;

/// Receives the totals of one network.
using Collect = std::function<void(Count network, Range trials, std::span<const Count> tallies)>;

/// Runs the plan and passes each network's totals to `collect`, one at a time and in order. Each thread keeps
/// at most one network alive, and threads share one that has many trials. On an interruption, `collect` still
/// receives the finished trials, which are the first ones, before Interrupted is thrown.
void run_trials(const TrialPlan& plan, const MakeNetwork& make_network, const Collect& collect,
                const Execution& execution);

/// A task is long enough to repay handing it out, and short enough to share the work evenly.
inline constexpr double task_seconds = 0.005;

/// A value for `per_task`, given roughly how long a trial takes.
Count trials_per_task(double trial_seconds);

}  // namespace antiphon::detail
