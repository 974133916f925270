#pragma once

#include <span>

#include "network/bit_matrix.hpp"
#include "numerics/range.hpp"
#include "simulate/trial.hpp"

/// Trials on built networks, step by step as in the paper. Nothing here uses a formula of the theory.
namespace antiphon::detail {

/// Refuses a setting whose network or search is too large.
void require_literal_limits(const Setting& setting);

/// Runs the trials on this network.
void run_on_network(const TrialSetup& setup, const BitMatrix& links, Range trials, std::span<Count> tallies);

/// Runs each trial on the random network of its own number.
void run_on_fresh_networks(const TrialSetup& setup, Range trials, std::span<Count> tallies);

/// About how long a trial takes, with its share of building the network.
double literal_trial_seconds(const TrialSetup& setup, Count trials_per_network);

/// How many trials make a task.
Count literal_trials_per_task(const TrialSetup& setup, Count trials_per_network);

}  // namespace antiphon::detail
