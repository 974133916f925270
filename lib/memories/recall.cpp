#include "antiphon/recall.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

#include "antiphon/error.hpp"
#include "antiphon/hopfield.hpp"
#include "channel/state.hpp"
#include "finite/known_channel.hpp"
#include "finite/scores.hpp"
#include "memories/hopfield.hpp"
#include "memories/kanerva.hpp"
#include "memories/two_phase.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "numerics/require.hpp"
#include "simulate/evidence.hpp"
#include "simulate/runner.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

using namespace detail;

constexpr std::array<std::string_view, 3> memory_names{"two-phase", "hopfield", "kanerva"};

/// More networks narrow the interval, and a Hopfield net costs only a few trials to make.
constexpr Count most_hopfield_trials_per_network = 25;

/// A field of a setting whose defaults have been filled in.
template <class Value>
Value filled(const std::optional<Value>& field) {
  if (!field) throw InvalidInput("a setting lacks a value that its memory needs");
  return *field;
}

template <class Value>
void require_owner(std::string_view field, const std::optional<Value>& value, Memory owner, Memory memory) {
  require(!value || memory == owner, "{} is a setting of the {} memory, but the memory is {}", field,
          name(owner), name(memory));
}

void require_sign_channel(const Channel& channel, Memory memory) {
  const std::vector<double> values = channel.values();
  const bool erases = state_of(channel).shape().has_missing;
  require(values.size() == (erases ? 3 : 2) && values[0] != values[1],
          "the {} memory takes binary cues, so it needs a channel with two distinct outputs, and '{}' is not "
          "one; the two-phase memory takes any channel",
          name(memory), channel.name());
  require(!erases || memory == Memory::hopfield,
          "the {} memory takes binary cues with no missing components, so it cannot take channel '{}'; the "
          "two-phase and hopfield memories can",
          name(memory), channel.name());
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
  // Only an exact error is shown, and on continuous outputs the efficient rule has only trivial ones.
  const bool trivial = first.M == 1 || first.theta == 0 || first.theta == 1;
  if (first.rule == Rule::efficient && channel.is_continuous() && !trivial) return;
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

/// What the trials of a network count. Agreement is right components less wrong ones.
enum RecallTally : std::size_t { tally_errors, tally_agreement, tally_unsettled, recall_tallies };

/// The trials of a complete setting. They refer to this object.
class RecallTrials {
 public:
  RecallTrials(const Channel& channel, const RecallSetting& setting, const Cancellation& cancellation)
      : setting_(setting),
        cancellation_(cancellation),
        sampler_(channel, 1),
        trace_bits_(setting.theta.value_or(0.5)),
        test_{.rule = setting.rule.value_or(Rule::winner),
              .threshold = setting.threshold,
              .passes = filled(setting.passes)},
        scores_(channel, {.N = setting.N, .rule = setting.threshold ? Rule::neuronal : Rule::winner}) {}

  /// Stores the random traces of a network, and returns the way to run its trials.
  RunTrials on_network(Count network, const Execution& execution) const {
    BitMatrix traces(setting_.M, setting_.N);
    Random random = stream(setting_.seed, Stream::stored_traces, network);
    traces.randomize(trace_bits_, random);
    if (setting_.memory == Memory::two_phase) {
      return [this, stored = std::make_shared<BitMatrix>(std::move(traces))](Range trials,
                                                                             std::span<Count> tallies) {
        for (Count trial = trials.first; trial <= trials.last; ++trial)
          try_two_phase(*stored, trial, tallies);
      };
    }
    std::shared_ptr<const SignMemory> memory;
    if (setting_.memory == Memory::hopfield) {
      memory = std::make_shared<Hopfield>(std::move(traces));
    } else {
      memory =
          std::make_shared<Kanerva>(std::move(traces), filled(setting_.locations), filled(setting_.radius),
                                    stream(setting_.seed, Stream::network, network), execution);
    }
    return [this, memory](Range trials, std::span<Count> tallies) {
      for (Count first = trials.first; first <= trials.last; first += cues_at_once) {
        try_signs(*memory, {first, std::min(first + cues_at_once - 1, trials.last)}, tallies);
      }
    };
  }

 private:
  void tally(Count agreement, Ending ending, std::span<Count> tallies) const {
    tallies[tally_errors] += agreement < setting_.N ? 1 : 0;
    tallies[tally_agreement] += agreement;
    tallies[tally_unsettled] += ending.settled ? 0 : 1;
  }

  /// Passes a trace through the channel, and scores what comes out against every trace.
  Match match_noisy_trace(const BitMatrix& traces, Count trace, Random& random) const {
    const double level = scores_.level(test_.threshold.value_or(0));
    if (sampler_.draws_bits() && test_.rule != Rule::efficient) {
      BitRow cue(traces.row_words());
      sampler_.draw_bits(traces, {&trace, 1}, random, cue);
      return {fields(traces, cue, scores_(0), scores_(1)), level};
    }
    std::vector<double> cue = sampler_.draw(inputs(traces, {&trace, 1}), random);
    if (test_.rule == Rule::efficient) return {single_likelihoods(traces, sampler_, cue)};
    for (double& y : cue) y = scores_(y);
    return {fields(traces, cue), level};
  }

  void try_two_phase(const BitMatrix& traces, Count trial, std::span<Count> tallies) const {
    Random random = stream(setting_.seed, Stream::cue, trial);
    const Count trace = random.below(setting_.M);
    const Match match = match_noisy_trace(traces, trace, random);
    std::vector<Count> evoked;
    const Ending ending = evoke(traces, match, test_, random, cancellation_, evoked);
    Count agreement = setting_.N;
    if (evoked.size() != 1 || evoked.front() != trace) {
      Count k = 0;
      for (const Count output : inputs(traces, evoked))
        agreement -= output != Count{traces.at(trace, k++)} ? 2 : 0;
    }
    tally(agreement, ending, tallies);
  }

  /// Passes a trace through the channel. The larger output stands for 1, and output 2 is the missing one.
  void draw_signs(const BitMatrix& traces, Count trace, Random& random, std::span<std::int8_t> cue) const {
    const bool reversed = sampler_.value(1) < sampler_.value(0);
    if (sampler_.draws_bits()) {
      BitRow bits(traces.row_words());
      sampler_.draw_bits(traces, {&trace, 1}, random, bits);
      for (Word& word : bits) word = reversed ? ~word : word;
      return unpack_signs(bits, cue);
    }
    const std::int8_t one = reversed ? -1 : 1;
    const std::array<std::int8_t, 3> signs{static_cast<std::int8_t>(-one), one, 0};
    std::ranges::transform(sampler_.draw(inputs(traces, {&trace, 1}), random), cue.begin(),
                           [&](double outcome) { return signs[static_cast<std::uint8_t>(outcome)]; });
  }

  void try_signs(const SignMemory& memory, Range trials, std::span<Count> tallies) const {
    const auto N = static_cast<std::size_t>(setting_.N);
    std::vector<Ending> endings(static_cast<std::size_t>(trials.size()));
    std::vector<std::int8_t> wanted(endings.size() * N);
    std::vector<std::int8_t> states(wanted.size());
    for (std::size_t i = 0; i < endings.size(); ++i) {
      Random random = stream(setting_.seed, Stream::cue, trials.first + static_cast<Count>(i));
      const Count trace = random.below(setting_.M);
      unpack_signs(memory.traces().row(trace), {&wanted[i * N], N});
      draw_signs(memory.traces(), trace, random, {&states[i * N], N});
    }
    memory.settle(states.data(), endings, test_.passes, cancellation_);
    for (std::size_t i = 0; i < endings.size(); ++i) {
      const std::int8_t* const state = &states[i * N];
      tally(std::inner_product(state, state + N, &wanted[i * N], 0), endings[i], tallies);
    }
  }

  const RecallSetting& setting_;
  const Cancellation& cancellation_;
  OutputSampler sampler_;
  BernoulliBits trace_bits_;
  TwoPhaseTest test_;
  Scores scores_;
};

/// What a network takes. The times are rough measurements, and no result depends on them.
struct RecallCosts {
  double bytes = 0;
  double trial_seconds = 0;
  double storing_seconds = 0;  ///< the part that threads can share, for each trial
  Count least_per_task = 1;
  double bytes_per_thread = 0;
};

RecallCosts costs_of(const RecallSetting& setting) {
  const Count N = setting.N;
  const Count M = setting.M;
  if (setting.memory == Memory::hopfield) return {Hopfield::bytes(N, M), Hopfield::recall_seconds(N, M)};
  if (setting.memory == Memory::two_phase) {
    const double bytes = two_phase_bytes(N, M);
    return {bytes, 1e-6 + 1e-8 * static_cast<double>(N) + 5e-10 * bytes};
  }
  const Count locations = filled(setting.locations);
  const Count radius = filled(setting.radius);
  const double scan_seconds = 2e-7 + 5e-12 * BitMatrix::bytes(locations, N + 256);
  const double bytes = Kanerva::bytes(N, M, locations, radius);
  const double read_seconds = 1e-10 * (static_cast<double>(M) + bytes * kanerva_activation(N, radius));
  return {bytes, 3 * (scan_seconds + read_seconds),
          scan_seconds * static_cast<double>(M) / static_cast<double>(filled(setting.trials_per_network)),
          cues_at_once, Kanerva::bytes_per_thread(M, locations)};
}

/// Threads take a network each where those are quick to make. Otherwise they make one together and share it.
void run_recalls(const Channel& channel, const RecallSetting& setting, const Collect& collect,
                 const Execution& execution) {
  constexpr double small_bytes = 1e8;
  const RecallCosts costs = costs_of(setting);
  const Execution affordable = within_memory(execution, costs.bytes_per_thread, max_kanerva_bytes);
  const Cancellation cancellation(affordable);
  const RecallTrials trials(channel, setting, cancellation);
  const Count per_network = filled(setting.trials_per_network);
  const double seconds = costs.trial_seconds + costs.storing_seconds;
  const bool quick =
      costs.storing_seconds * static_cast<double>(per_network) < task_seconds && costs.bytes < small_bytes;
  TrialPlan plan{{0, setting.trials - 1},
                 per_network,
                 recall_tallies,
                 std::max(trials_per_task(quick ? seconds : costs.trial_seconds), costs.least_per_task)};
  if (quick) {
    return run_trials(
        plan, [&](Count network) { return trials.on_network(network, {}); }, collect,
        cancellation.execution());
  }
  const auto share = [&](Count done) {
    return static_cast<double>(done) / static_cast<double>(setting.trials);
  };
  const double stored = costs.storing_seconds / seconds;
  for (Count first = 0; first < setting.trials; first += per_network) {
    plan.trials = {first, std::min(first + per_network, setting.trials) - 1};
    const Execution part = part_of(cancellation.execution(), share(first), share(plan.trials.last + 1));
    RunTrials network = trials.on_network(first / per_network, part_of(part, 0, stored));
    run_trials(plan, [&](Count) { return network; }, collect, part_of(part, stored, 1));
  }
}

}  // namespace

std::string_view name(Memory memory) noexcept { return memory_names[static_cast<std::size_t>(memory)]; }

Memory parse_memory(std::string_view text) {
  return static_cast<Memory>(text::place_of(text, memory_names, "unknown memory"));
}

double trial_seconds(const Channel& channel, const RecallSetting& setting) {
  const RecallCosts costs = costs_of(completed(channel, setting));
  return costs.trial_seconds + costs.storing_seconds;
}

RecallResult simulate_recall(const Channel& channel, const RecallSetting& setting,
                             const Execution& execution) {
  RecallResult result{.setting = completed(channel, setting)};
  predict(channel, result);
  NetworkCounts counts;
  NetworkSpread agreement;
  Count unsettled = 0;
  const auto collect = [&](Count, Range trials, std::span<const Count> tallies) {
    counts.add(trials.size(), tallies[tally_errors]);
    agreement.add(static_cast<double>(trials.size()), static_cast<double>(tallies[tally_agreement]));
    unsettled += tallies[tally_unsettled];
  };
  run_recalls(channel, result.setting, collect, execution);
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
