#include "antiphon/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/error.hpp"
#include "network/network_size.hpp"
#include "network/step.hpp"
#include "numerics/require.hpp"
#include "simulate/counts.hpp"
#include "simulate/in_law/in_law.hpp"
#include "simulate/literal.hpp"
#include "simulate/runner.hpp"

namespace antiphon {
namespace {

/// A given network needs no θ.
Setting with_density(Setting setting, const Experiment& experiment) {
  if (experiment.network && std::isnan(setting.theta)) setting.theta = experiment.network->density();
  return setting;
}

using detail::Range;
using detail::require;
using detail::TrialSetup;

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

void require_valid(const Channel& channel, const Setting& setting, const Experiment& experiment) {
  validate(channel, setting);
  require(experiment.trials >= 1, "trials = {} must be at least 1", experiment.trials);
  detail::require_within_limit("trials", static_cast<double>(experiment.trials), max_trials);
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
  detail::require_within_limit("the number of counts, for each threshold and listed network,",
                               static_cast<double>(networks) * static_cast<double>(thresholds),
                               max_error_counts);
}

/// The way to run the trials without building networks, if there is one and it is wanted.
std::optional<detail::TrialsInLaw> choose_method(const TrialSetup& setup, const Experiment& experiment) {
  std::optional<detail::TrialsInLaw> in_law;
  if (is_fresh(experiment) && !experiment.literal) in_law = detail::trials_in_law(setup);
  if (!in_law) detail::require_literal_limits(setup.setting);
  return in_law;
}

/// The thresholds to run, which for the rules without any is the 0 of `TrialSetup::levels`.
std::vector<double> thresholds_to_run(const Channel& channel, Setting setting, std::span<const double> given,
                                      const Execution& execution) {
  if (given.empty() && setting.rule != Rule::neuronal) return {0};
  if (given.empty() && setting.threshold) return {*setting.threshold};
  if (given.empty())
    return {
        error_probability(channel, {&setting, 1}, part_of(execution, 0, 0)).front().threshold.value_or(0)};
  for (const double threshold : given) {
    setting.threshold = threshold;
    validate(channel, setting);
  }
  return {given.begin(), given.end()};
}

double level_of(const TrialSetup& setup, double threshold) {
  const double level = detail::firing_level(std::clamp(threshold, -1e200, 1e200) * setup.sampler.scale());
  return setup.sampler.has_whole_values() ? std::ceil(level) : level;
}

detail::MakeNetwork network_maker(const TrialSetup& setup, const Experiment& experiment) {
  return [&](Count index) -> detail::RunTrials {
    if (is_fresh(experiment)) return std::bind_front(detail::run_on_fresh_networks, std::cref(setup));
    const Setting& setting = setup.setting;
    const Network network =
        experiment.network ? *experiment.network : Network::random(setting, setup.seed, index);
    return [&setup, network](Range trials, std::span<Count> tallies) {
      detail::run_on_network(setup, detail::NetworkAccess::links(network), trials, tallies);
    };
  };
}

void run(const TrialSetup& setup, const Experiment& experiment,
         const std::optional<detail::TrialsInLaw>& in_law, detail::Counts& counts,
         const Execution& execution) {
  detail::TrialPlan plan{.trials = shard_trials(experiment), .tallies = setup.levels.size() + 1};
  if (!is_fresh(experiment) || experiment.each_network) plan.per_network = per_network(experiment);
  const detail::Collect collect = std::bind_front(&detail::Counts::add, &counts);
  if (in_law) {
    plan.per_task = detail::trials_per_task(in_law->trial_seconds);
    detail::run_trials(
        plan, [&](Count) { return in_law->run; }, collect,
        detail::within_memory(execution, in_law->bytes, max_network_bytes));
    return;
  }
  const Setting& setting = setup.setting;
  plan.per_task = detail::literal_trials_per_task(setup, per_network(experiment));
  const bool one_network = per_network(experiment) == experiment.trials;
  const double bytes = (one_network ? 0 : detail::BitMatrix::bytes(setting.M, setting.N)) +
                       40 * static_cast<double>(setting.M + setting.N);
  detail::run_trials(plan, network_maker(setup, experiment), collect,
                     detail::within_memory(execution, bytes, max_network_bytes));
}

}  // namespace

double trial_seconds(const Channel& channel, const Setting& given, const Experiment& experiment) {
  const Setting setting = with_density(given, experiment);
  require_valid(channel, setting, experiment);
  require_few_counts(experiment, 1);
  const Execution unwatched;
  const detail::Cancellation cancellation(unwatched);
  const TrialSetup setup{
      setting, detail::OutputSampler(channel, setting.s), {}, experiment.seed, cancellation};
  const auto in_law = choose_method(setup, experiment);
  return in_law ? in_law->trial_seconds : detail::literal_trial_seconds(setup, per_network(experiment));
}

std::vector<ErrorCount> simulate(const Channel& channel, const Setting& given,
                                 std::span<const double> thresholds, const Experiment& experiment,
                                 const Execution& execution) {
  const Setting setting = with_density(given, experiment);
  require_valid(channel, setting, experiment);
  require_few_counts(experiment, std::max<std::size_t>(thresholds.size(), 1));
  // The search for the best threshold can take a while, so a refusal comes before it.
  if (thresholds.empty() && !setting.threshold && setting.rule == Rule::neuronal)
    trial_seconds(channel, setting, experiment);
  const std::vector<double> asked = thresholds_to_run(channel, setting, thresholds, execution);

  const detail::Cancellation cancellation(execution);
  TrialSetup setup{setting, detail::OutputSampler(channel, setting.s), {}, experiment.seed, cancellation};
  for (const double threshold : asked) setup.levels.push_back(level_of(setup, threshold));
  std::sort(setup.levels.begin(), setup.levels.end());
  const auto in_law = choose_method(setup, experiment);

  detail::Counts counts({.literal = !in_law, .first_trial = shard_trials(experiment).first},
                        setup.levels.size(), experiment.each_network);
  const auto results = [&] {
    std::vector<ErrorCount> all;
    for (const double threshold : asked) {
      for (ErrorCount& count : counts.at(setup.reached(level_of(setup, threshold)) - 1)) {
        if (setting.rule == Rule::neuronal) count.threshold = threshold;
        all.push_back(count);
      }
    }
    return all;
  };
  try {
    run(setup, experiment, in_law, counts, cancellation.execution());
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
