#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "antiphon/bracket.hpp"
#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/rule.hpp"

/// Experiments on the associative memories: store M random traces of length N, pass one of them through the
/// channel, and see whether the memory gives it back.
namespace antiphon {

enum class Memory { two_phase, hopfield, kanerva };

/// "two-phase", "hopfield" or "kanerva".
ANTIPHON_API std::string_view name(Memory memory) noexcept;

/// The memory of that name, in any letter case. Throws InvalidInput, with a suggestion, for any other text.
ANTIPHON_API Memory parse_memory(std::string_view text);

/// An empty field takes its default, and a field that belongs to another memory must be empty. The limits on
/// size are in each memory's header.
struct RecallSetting {
  Memory memory = Memory::two_phase;
  Count N = 1;
  Count M = 1;
  Count trials = 1000;
  std::uint64_t seed = default_seed;
  /// By default 1 for two-phase, and otherwise a tenth of the trials: for Hopfield, at most 25.
  std::optional<Count> trials_per_network{};
  /// The most passes: by default 1 for two-phase, `max_passes` for Hopfield and 10 for Kanerva.
  std::optional<Count> passes{};

  std::optional<Rule> rule{};         ///< two-phase: neuronal by default
  std::optional<double> theta{};      ///< two-phase: the chance of a 1 in a trace, ½ by default
  std::optional<double> threshold{};  ///< two-phase, neuronal rule: by default the best for the first pass

  std::optional<Count> locations{};  ///< Kanerva: `default_kanerva_locations` by default
  std::optional<Count> radius{};     ///< Kanerva: `kanerva_radius` by default
};

struct RecallResult {
  RecallSetting setting{};  ///< with its defaults filled in
  Count errors = 0;         ///< trials whose final output is not the trace
  double error = 0;         ///< their share
  /// For the average network: exact if each trial has its own, and otherwise widened for the spread between
  /// networks. If there is only one, it is that network's own.
  Bracket interval{};
  /// The mean share of right components less that of wrong ones. One that stays missing is neither.
  double overlap = 0;
  /// Student's 95% interval from the spread between networks, if there are several. It is approximate, and
  /// too narrow where the trials have missed a rare collapse.
  std::optional<Bracket> overlap_interval{};
  std::optional<Count> unsettled{};  ///< trials that ran out of passes, if more than one was allowed

  /// Two-phase: the exact chance that the first pass does not evoke that trace alone, where one is known.
  std::optional<double> predicted_error{};
  std::optional<double> predicted_overlap{};  ///< Hopfield: `hopfield_overlap` at load M/N
  std::optional<double> critical_load{};      ///< Hopfield: `hopfield_critical_load`
  std::optional<double> bit_error{};          ///< Hopfield: `hopfield_bit_error`
  std::optional<double> activation{};         ///< Kanerva: `kanerva_activation`
};

/// A rough estimate of the seconds that one trial takes on one core, with its share of the storing. It runs
/// no trial, and refuses whatever `simulate_recall` would refuse of the sizes and the channel.
ANTIPHON_API double trial_seconds(const Channel& channel, const RecallSetting& setting);

/// Runs the trials. A component of the trace is the channel's input: u = 1 for 1, and u = 0 for 0 or −1.
/// The two-phase memory takes any channel. The others need one with two outputs, of which the larger stands
/// for 1 and the smaller for −1; Hopfield also allows a missing observation.
ANTIPHON_API RecallResult simulate_recall(const Channel& channel, const RecallSetting& setting,
                                          const Execution& execution = {});

}  // namespace antiphon
