#include "statistics/check/reference.hpp"

#include <algorithm>
#include <cstdint>

#include "finite/known_channel.hpp"
#include "simulate/evidence.hpp"

namespace antiphon::detail {
namespace {

/// Too large for the command line to take, so that our trials are never the ones under test.
constexpr std::uint64_t own_seed = 0xC0FF'EE00'0000'0001;

/// With fewer trials, an interval at the levels used here spans most of 0 to 1.
constexpr Count fewest_useful_trials = 50;

/// 0 for a setting past the simulator's limits.
double affordable_trials(const Channel& channel, const Setting& setting, const Experiment& experiment,
                         double budget) {
  try {
    return std::min<double>(budget / trial_seconds(channel, setting, experiment), max_trials);
  } catch (const InvalidInput&) {
    return 0;
  }
}

std::vector<ErrorCount> run(const Channel& channel, const Setting& setting,
                            std::span<const double> thresholds, const Experiment& experiment,
                            const Execution& execution) {
  try {
    return simulate(channel, setting, thresholds, experiment, execution);
  } catch (const SimulationInterrupted&) {
    throw Interrupted();  // the counts that it carries are ours, not the caller's
  }
}

}  // namespace

std::vector<Bracket> theory_bounds(const Channel& channel, std::span<const Setting> settings,
                                   const Execution& execution) {
  std::vector<Bracket> brackets(settings.size());
  try {
    std::ranges::transform(known_error(channel, settings, execution), brackets.begin(),
                           &ErrorProbability::error);
  } catch (const InvalidInput&) {
    if (settings.size() == 1) return brackets;
    for (std::size_t i = 0; i < settings.size(); ++i)
      brackets[i] = theory_bounds(channel, settings.subspan(i, 1), execution).front();
  }
  return brackets;
}

std::vector<ErrorCount> own_trials(const Channel& channel, const Setting& setting,
                                   std::span<const double> thresholds, bool literal, double wanted,
                                   double budget, const Execution& execution) {
  Experiment experiment{.seed = own_seed, .literal = literal};
  experiment.trials =
      static_cast<Count>(std::min(wanted, affordable_trials(channel, setting, experiment, budget)));
  if (experiment.trials < fewest_useful_trials) return {};
  return run(channel, setting, thresholds, experiment, execution);
}

std::vector<ErrorCount> own_networks(const Channel& channel, const Setting& setting, Count wanted,
                                     Count trials, double budget, const Execution& execution) {
  Experiment experiment{
      .trials = wanted * trials, .seed = own_seed, .trials_per_network = trials, .each_network = true};
  const auto affordable = static_cast<Count>(affordable_trials(channel, setting, experiment, budget));
  experiment.trials = std::min(wanted, affordable / trials) * trials;
  if (experiment.trials == 0) return {};
  return run(channel, setting, {}, experiment, execution);
}

Bracket narrowed(Bracket bounds, const ErrorCount& count, double tail) {
  const double lower = Evidence(count.errors_lower, count.trials).interval(tail).lower;
  const double upper = Evidence(count.errors, count.trials).interval(tail).upper;
  if (lower > bounds.upper || upper < bounds.lower) return bounds;
  return {std::max(bounds.lower, lower), std::min(bounds.upper, upper)};
}

}  // namespace antiphon::detail
