#include "antiphon/recall.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "antiphon/error.hpp"
#include "antiphon/hopfield.hpp"
#include "channel/state.hpp"
#include "finite/known_channel.hpp"
#include "memories/hopfield.hpp"
#include "memories/kanerva.hpp"
#include "memories/recall_trials.hpp"
#include "memories/two_phase.hpp"
#include "simulate/evidence.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

using namespace detail;

constexpr std::array<std::string_view, 3> memory_names{"two-phase", "hopfield", "kanerva"};

/// More networks narrow the interval, and a Hopfield net costs only a few trials to make.
constexpr Count most_hopfield_trials_per_network = 25;

template <class Value>
void require_owner(std::string_view field, const std::optional<Value>& value, Memory owner, Memory memory) {
  require(!value || memory == owner, "{} is a setting of the {} memory, but the memory is {}", field,
          name(owner), name(memory));
}

Setting first_pass(const RecallSetting& setting) {
  return {.N = setting.N,
          .M = setting.M,
          .theta = setting.theta.value_or(0.5),
          .threshold = setting.threshold,
          .rule = setting.rule.value_or(Rule::neuronal)};
}

/// The setting, checked, with every default but the threshold filled in.
RecallSetting completed(const Channel& channel, RecallSetting setting) {
  require_owner("rule", setting.rule, Memory::two_phase, setting.memory);
  require_owner("theta", setting.theta, Memory::two_phase, setting.memory);
  require_owner("threshold", setting.threshold, Memory::two_phase, setting.memory);
  require_owner("locations", setting.locations, Memory::kanerva, setting.memory);
  require_owner("radius", setting.radius, Memory::kanerva, setting.memory);
  require(setting.trials >= 1, "trials = {} is less than 1", setting.trials);
  require_within_limit("the number of trials", static_cast<double>(setting.trials), max_trials);
  state_of(channel).require_rows_up_to(1);
  Count per_network = std::max(Count{1}, setting.trials / 10);
  Count passes = 1;
  if (setting.memory == Memory::two_phase) {
    two_phase_bytes(setting.N, setting.M);
    const Setting first = first_pass(setting);
    require_two_phase_rule(first.rule);
    validate(channel, first);
    setting.rule = first.rule;
    setting.theta = first.theta;
    per_network = 1;
  } else if (setting.memory == Memory::hopfield) {
    require_sign_channel(channel, setting.memory);
    Hopfield::require_size(setting.N, setting.M);
    per_network = std::min(per_network, most_hopfield_trials_per_network);
    passes = max_passes;
  } else {
    require_sign_channel(channel, setting.memory);
    setting.locations = setting.locations.value_or(default_kanerva_locations);
    setting.radius =
        Kanerva::checked_radius(setting.N, setting.M, {filled(setting.locations), setting.radius});
    passes = default_kanerva_passes;
  }
  per_network = setting.trials_per_network.value_or(per_network);
  require(per_network >= 1, "trials per network = {} is less than 1", per_network);
  setting.trials_per_network = std::min(per_network, setting.trials);
  setting.passes = setting.passes.value_or(passes);
  require_passes(filled(setting.passes));
  return setting;
}

void predict_first_pass(const Channel& channel, RecallResult& result) {
  const Setting first = first_pass(result.setting);
  try {
    const ErrorProbability theory = known_error(channel, first);
    result.setting.threshold = theory.threshold;
    if (theory.error.lower == theory.error.upper) result.predicted_error = theory.error.upper;
  } catch (const LimitExceeded&) {
    // The trials need no theory, unless it was to choose their threshold.
    if (first.rule == Rule::neuronal && !first.threshold) throw;
  }
}

void predict(const Channel& channel, RecallResult& result) {
  const RecallSetting& setting = result.setting;
  if (setting.memory == Memory::two_phase) {
    predict_first_pass(channel, result);
  } else if (setting.memory == Memory::hopfield) {
    result.predicted_overlap =
        hopfield_overlap(static_cast<double>(setting.M) / static_cast<double>(setting.N));
    result.critical_load = hopfield_critical_load();
    result.bit_error = hopfield_bit_error(setting.N, setting.M);
  } else {
    result.activation = kanerva_activation(setting.N, filled(setting.radius));
  }
}

RecallTrials trials_of(const Channel& channel, const RecallSetting& setting) {
  if (setting.memory == Memory::two_phase) return two_phase_trials(channel, setting);
  return (setting.memory == Memory::hopfield ? hopfield_trials : kanerva_trials)(channel, setting);
}

double seconds_with_storing(const RecallTrials& memory, Count per_network) {
  return memory.trial_seconds + memory.storing_seconds / static_cast<double>(per_network);
}

/// Threads take a network each where those are quick to make. Otherwise they make one together and share it.
void run(const RecallTrials& memory, Count trials, Count per_network, const Collect& collect,
         const Execution& execution) {
  const Cancellation cancellation(execution);
  const double seconds = seconds_with_storing(memory, per_network);
  TrialPlan plan{{0, trials - 1}, per_network, recall_tallies, trials_per_task(seconds)};
  if (memory.storing_seconds < 0.005 && memory.bytes < 1e8) {
    plan.per_task = std::max(plan.per_task, memory.least_per_task);
    run_trials(
        plan, [&](Count network) { return memory.make(network, {}, cancellation); }, collect,
        cancellation.execution());
    return;
  }
  plan.per_task = std::max(trials_per_task(memory.trial_seconds), memory.least_per_task);
  const auto share = [&](Count done) { return static_cast<double>(done) / static_cast<double>(trials); };
  for (Count first = 0; first < trials; first += per_network) {
    plan.trials = {first, std::min(first + per_network, trials) - 1};
    const Execution part = part_of(cancellation.execution(), share(first), share(plan.trials.last + 1));
    const double stored = 1 - memory.trial_seconds / seconds;
    RunTrials network = memory.make(first / per_network, part_of(part, 0, stored), cancellation);
    run_trials(plan, [&](Count) { return network; }, collect, part_of(part, stored, 1));
  }
}

}  // namespace

std::string_view name(Memory memory) noexcept { return memory_names[static_cast<std::size_t>(memory)]; }

Memory parse_memory(std::string_view text) {
  const auto* const found = std::ranges::find(memory_names, text::lower_case(text::trim(text)));
  require(found != memory_names.end(), "unknown memory '{}': {}", text, text::suggest(text, memory_names));
  return static_cast<Memory>(found - memory_names.begin());
}

double trial_seconds(const Channel& channel, const RecallSetting& setting) {
  const RecallSetting full = completed(channel, setting);
  return seconds_with_storing(trials_of(channel, full), filled(full.trials_per_network));
}

RecallResult simulate_recall(const Channel& channel, const RecallSetting& setting,
                             const Execution& execution) {
  RecallResult result{.setting = completed(channel, setting)};
  predict(channel, result);
  const RecallTrials memory = trials_of(channel, result.setting);
  NetworkCounts counts;
  NetworkSpread agreement;
  Count unsettled = 0;
  const auto collect = [&](Count, Range trials, std::span<const Count> tallies) {
    counts.add(trials.size(), tallies[tally_errors]);
    agreement.add(static_cast<double>(trials.size()), static_cast<double>(tallies[tally_agreement]));
    unsettled += tallies[tally_unsettled];
  };
  run(memory, setting.trials, filled(result.setting.trials_per_network), collect, execution);
  result.errors = counts.errors;
  result.error = static_cast<double>(counts.errors) / static_cast<double>(counts.trials);
  result.interval = pooled_interval(counts);
  const auto N = static_cast<double>(setting.N);
  result.overlap = agreement.mean() / N;
  if (counts.networks > 1) {
    const double margin = agreement.margin() / N;
    result.overlap_interval = {std::max(result.overlap - margin, -1.0),
                               std::min(result.overlap + margin, 1.0)};
  }
  if (result.setting.passes > 1) result.unsettled = unsettled;
  return result;
}

}  // namespace antiphon
