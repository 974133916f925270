#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "antiphon/recall.hpp"
#include "numerics/cancellation.hpp"
#include "simulate/runner.hpp"

namespace antiphon::detail {

/// What the trials of a network count. Agreement is right components less wrong ones.
enum RecallTally : std::size_t { tally_errors, tally_agreement, tally_unsettled, recall_tallies };

/// One memory's part in an experiment. Its times are rough, and no result depends on them.
struct RecallTrials {
  double bytes = 0;
  /// The part of making a network that threads can share.
  double storing_seconds = 0;
  double trial_seconds = 0;
  Count least_per_task = 1;
  /// Stores the random traces of a network, and returns the way to run its trials.
  std::function<RunTrials(Count network, const Execution&, const Cancellation&)> make;
};

/// A field of a setting whose defaults have been filled in.
template <class Value>
Value filled(const std::optional<Value>& field) {
  if (!field) throw InvalidInput("a setting lacks a value that its memory needs");
  return *field;
}

/// These take a valid setting with its defaults filled in.
RecallTrials two_phase_trials(const Channel& channel, const RecallSetting& setting);
RecallTrials hopfield_trials(const Channel& channel, const RecallSetting& setting);
RecallTrials kanerva_trials(const Channel& channel, const RecallSetting& setting);

/// Refuses a channel whose outputs a memory of ±1 cannot take.
void require_sign_channel(const Channel& channel, Memory memory);

}  // namespace antiphon::detail
