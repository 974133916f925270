#include "antiphon/simulate.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "antiphon/capacity.hpp"
#include "finite/known_channel.hpp"
#include "network/built_network.hpp"
#include "network/step.hpp"
#include "numerics/require.hpp"
#include "simulate/evidence.hpp"
#include "simulate/trial.hpp"

namespace antiphon {
namespace {

using namespace detail;

Count per_network(const Experiment& experiment) {
  return experiment.network ? experiment.trials : std::min(experiment.trials_per_network, experiment.trials);
}

/// Whether every trial has a random network of its own.
bool is_fresh(const Experiment& experiment) {
  return !experiment.network && experiment.trials_per_network == 1;
}

/// The shard's trials: whole networks if there are enough of them.
Range shard_trials(const Experiment& experiment) {
  const auto [index, count] = experiment.shard;
  const Count unit =
      (experiment.trials - 1) / per_network(experiment) + 1 >= count ? per_network(experiment) : 1;
  const Count units = (experiment.trials - 1) / unit + 1;
  const auto start = [&, count = count](Count i) {
    return unit * (units / count * i + std::min(i, units % count));
  };
  return {start(index - 1), std::min(start(index), experiment.trials) - 1};
}

void require_valid(const Setting& setting, const Experiment& experiment) {
  require(experiment.trials >= 1, "trials = {} must be at least 1", experiment.trials);
  require_within_limit("trials", static_cast<double>(experiment.trials), max_trials);
  require(experiment.trials_per_network >= 1, "trials per network = {} must be at least 1",
          experiment.trials_per_network);
  const auto [index, count] = experiment.shard;
  require(index >= 1 && index <= count, "shard {}/{} must be I/K with 1 ≤ I ≤ K; shards are numbered from 1",
          index, count);
  if (const auto& network = experiment.network) {
    require(network->M() == setting.M && network->N() == setting.N,
            "the network has M = {} rows and N = {} columns, but the setting has M = {} and N = {}",
            network->M(), network->N(), setting.M, setting.N);
  }
}

void require_few_counts(const Experiment& experiment, std::size_t thresholds) {
  const Count networks =
      experiment.each_network ? (shard_trials(experiment).size() - 1) / per_network(experiment) + 1 : 1;
  require_within_limit("the number of counts, for each threshold and listed network,",
                       static_cast<double>(networks) * static_cast<double>(thresholds), max_error_counts);
}

/// Checks the request, and makes all of the set-up but its levels.
TrialSetup set_up(const Channel& channel, Setting setting, const Experiment& experiment,
                  std::size_t thresholds, const Cancellation& cancellation) {
  const std::optional<Network>& network = experiment.network;
  require(!network || !setting.links, "give a network or a number of links, not both");
  if (network) setting.theta = network->density();
  validate(channel, setting);
  require_known_size_for_winner(setting);
  require_valid(setting, experiment);
  require_few_counts(experiment, thresholds);
  TrialSetup setup{setting,     OutputSampler(channel, most_excited(setting)), {}, {}, {}, experiment.seed,
                   cancellation};
  if (setting.rule != Rule::efficient) {
    setup.scores.emplace(channel, setting);
  } else if (setting.s > 1 || setting.prevalence) {
    const Count pool = network ? largest_pool(NetworkAccess::links(*network)) : largest_pool(setting);
    setup.decoder.emplace(setup.sampler, setting, std::min(pool, most_excited(setting)));
  }
  return setup;
}

Method choose_method(const TrialSetup& setup, const Experiment& experiment) {
  if (is_fresh(experiment) && !experiment.literal && !setup.decoder && !setup.setting.prevalence) {
    if (std::optional<Method> counted = counted_trials(setup)) return std::move(*counted);
    if (std::optional<Method> drawn = drawn_trials(setup)) return std::move(*drawn);
  }
  return literal_trials(setup, experiment.network, per_network(experiment));
}

/// That of the theory where it covers the experiment, and otherwise that of a pilot run.
double default_threshold(const TrialSetup& setup, const Scores& scores, const Experiment& experiment,
                         const Execution& execution) {
  const Setting& setting = setup.setting;
  const Channel& channel = setup.sampler.channel();
  try {
    if (!experiment.network) return known_error(channel, setting, execution).threshold.value_or(0);
  } catch (const InvalidInput&) {
    if (!setting.links && !setting.prevalence) throw;
  }
  literal_trials(setup, experiment.network, 1);  // refuses a network that the pilot could not build
  const BitMatrix* const network = experiment.network ? &NetworkAccess::links(*experiment.network) : nullptr;
  return best_threshold(setup.sampler, scores, setting, network, setup.cancellation);
}

/// The thresholds to run, which for the rules without any is the 0 of `TrialSetup::levels`.
std::vector<double> thresholds_to_run(const TrialSetup& setup, std::span<const double> given,
                                      const Experiment& experiment, const Execution& execution) {
  Setting setting = setup.setting;
  for (const double threshold : given) {
    setting.threshold = threshold;
    validate(setup.sampler.channel(), setting);
  }
  if (!given.empty()) return {given.begin(), given.end()};
  if (setting.threshold) return {*setting.threshold};
  if (!setup.scores || !has_threshold(setting.rule)) return {0};
  // The search can take a while, so a refusal comes before it.
  choose_method(setup, experiment);
  return {default_threshold(setup, *setup.scores, experiment, part_of(execution, 0, 0))};
}

/// Gathers the cells of `Tallies`, network by network, into the errors at each level.
class ErrorCounts {
 public:
  ErrorCounts(const TrialSetup& setup, const Experiment& experiment, bool literal)
      : blank_{.literal = literal, .first_trial = shard_trials(experiment).first},
        alpha_nodes_(static_cast<double>(setup.setting.M)),
        each_network_(experiment.each_network),
        levels_(setup.levels.size()) {}

  void add(Count network, Range trials, std::span<const Count> tallies) {
    Totals totals{};
    for (Level& level : levels_) {
      for (std::size_t i = 0; i < totals.size(); ++i) {
        totals[i] += tallies[i];
        level.totals[i] += totals[i];
      }
      tallies = tallies.subspan(totals.size());
      ErrorCount count = count_of(trials.size(), totals);
      count.network = network;
      count.first_trial = trials.first;
      level.upper.add(count.trials, count.errors);
      level.lower.add(count.trials, count.errors_lower);
      if (each_network_) level.networks.push_back(count);
    }
  }

  /// One count, or one for each network, with its interval.
  std::vector<ErrorCount> at(std::size_t level) {
    auto& [totals, upper, lower, networks] = levels_[level];
    for (ErrorCount& count : networks)
      count.interval = {interval(count.errors_lower, count.trials).lower,
                        interval(count.errors, count.trials).upper};
    if (each_network_) return networks;
    ErrorCount count = count_of(upper.trials, totals);
    count.interval = pooled_interval(upper);
    if (lower.errors < upper.errors) count.interval.lower = pooled_interval(lower).lower;
    return {count};
  }

 private:
  using Totals = std::array<Count, Tallies::quantities>;

  struct Level {
    Totals totals{};
    NetworkCounts upper;
    NetworkCounts lower;
    std::vector<ErrorCount> networks;
  };

  ErrorCount count_of(Count trials, const Totals& totals) const {
    ErrorCount count = blank_;
    count.trials = trials;
    count.errors = trials - totals[Tallies::kept];
    count.errors_lower = count.errors - totals[Tallies::unproved];
    if (!count.literal) return count;
    count.lost_ties = totals[Tallies::lost_ties];
    const auto excited = static_cast<double>(totals[Tallies::excited]);
    const double unexcited = static_cast<double>(trials) * alpha_nodes_ - excited;
    if (excited > 0) count.miss = (excited - static_cast<double>(totals[Tallies::found])) / excited;
    if (unexcited > 0) count.false_alarm = static_cast<double>(totals[Tallies::false_alarms]) / unexcited;
    return count;
  }

  /// Many networks have the same counts, and an interval takes longer than their trials.
  Bracket interval(Count errors, Count trials) {
    const auto [known, is_new] = intervals_.try_emplace({errors, trials});
    if (is_new) known->second = exact_interval(errors, trials);
    return known->second;
  }

  ErrorCount blank_;
  double alpha_nodes_;
  bool each_network_;
  std::vector<Level> levels_;
  std::map<std::pair<Count, Count>, Bracket> intervals_;
};

void run(const TrialSetup& setup, const Experiment& experiment, const Method& method, ErrorCounts& counts) {
  TrialPlan plan{.trials = shard_trials(experiment),
                 .tallies = Tallies::size(setup.levels.size()),
                 .per_task = method.per_task};
  if (!is_fresh(experiment) || experiment.each_network) plan.per_network = per_network(experiment);
  // A task holds the tallies of all its networks.
  constexpr std::size_t most_held_tallies = 1'000'000;
  const auto networks = static_cast<Count>(std::max<std::size_t>(most_held_tallies / plan.tallies, 1));
  if (plan.per_network < plan.per_task / networks) plan.per_task = plan.per_network * networks;
  const bool shares_network = per_network(experiment) == experiment.trials;
  const double bytes = method.trial_bytes + (shares_network ? 0 : method.network_bytes);
  const Execution execution = within_memory(setup.cancellation.execution(), bytes, max_network_bytes);
  run_trials(plan, method.make, [&](auto... of_network) { counts.add(of_network...); }, execution);
}

}  // namespace

double capacity(const Channel& channel, const Setting& setting) {
  validate(channel, setting);
  if (setting.links && (setting.rule == Rule::neuronal || setting.rule == Rule::winner)) return no_value;
  return capacity(channel, input_law(setting), setting.rule);
}

double trial_seconds(const Channel& channel, const Setting& setting, const Experiment& experiment) {
  const Execution unwatched;
  const Cancellation cancellation(unwatched);
  return choose_method(set_up(channel, setting, experiment, 1, cancellation), experiment).trial_seconds;
}

std::vector<ErrorCount> simulate(const Channel& channel, const Setting& setting,
                                 std::span<const double> thresholds, const Experiment& experiment,
                                 const Execution& execution) {
  const Cancellation cancellation(execution);
  TrialSetup setup =
      set_up(channel, setting, experiment, std::max<std::size_t>(thresholds.size(), 1), cancellation);
  const std::vector<double> asked = thresholds_to_run(setup, thresholds, experiment, execution);
  const auto level_of = [&](double threshold) { return setup.scores ? setup.scores->level(threshold) : 0; };
  for (const double threshold : asked) setup.levels.push_back(level_of(threshold));
  std::ranges::sort(setup.levels);
  const Method method = choose_method(setup, experiment);

  ErrorCounts counts(setup, experiment, method.literal);
  const auto results = [&] {
    std::vector<ErrorCount> all;
    for (const double threshold : asked) {
      for (ErrorCount& count : counts.at(setup.reached(level_of(threshold)) - 1)) {
        if (has_threshold(setting.rule)) count.threshold = threshold;
        all.push_back(count);
      }
    }
    return all;
  };
  try {
    run(setup, experiment, method, counts);
  } catch (const Interrupted&) {
    throw SimulationInterrupted(results());
  }
  return results();
}

ErrorCount simulate(const Channel& channel, const Setting& setting, const Experiment& experiment,
                    const Execution& execution) {
  Experiment pooled = experiment;
  pooled.each_network = false;
  return simulate(channel, setting, {}, pooled, execution).front();
}

}  // namespace antiphon
