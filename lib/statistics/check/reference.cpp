#include "statistics/check/reference.hpp"

#include <algorithm>

namespace antiphon::detail {
namespace {

/// Too large for the command line to take, so that our trials are never the ones under test.
constexpr std::uint64_t own_seed = 0xC0FF'EE00'0000'0001;

/// 0 for a setting past the simulator's limits.
double affordable_trials(const Channel& channel, const Setting& setting, const Experiment& experiment,
                         double budget) {
  try {
    return budget / trial_seconds(channel, setting, experiment);
  } catch (const LimitExceeded&) {
    return 0;
  }
}

}  // namespace

std::vector<Bracket> bounds(const Channel& channel, std::span<const Setting> settings,
                            const Execution& execution) {
  std::vector<Bracket> brackets(settings.size());
  try {
    const std::vector<ErrorProbability> found = error_probability(channel, settings, execution);
    std::transform(found.begin(), found.end(), brackets.begin(),
                   [](const ErrorProbability& one) { return one.error; });
  } catch (const LimitExceeded&) {
    if (settings.size() == 1) return brackets;
    for (std::size_t i = 0; i < settings.size(); ++i)
      brackets[i] = bounds(channel, settings.subspan(i, 1), execution).front();
  }
  return brackets;
}

std::vector<ErrorCount> own_trials(const Channel& channel, const Setting& setting,
                                   std::span<const double> thresholds, double wanted, double budget,
                                   const Execution& execution) {
  Experiment experiment{.seed = own_seed};
  experiment.trials =
      static_cast<Count>(std::min(wanted, affordable_trials(channel, setting, experiment, budget)));
  if (experiment.trials < 50) return {};
  return simulate(channel, setting, thresholds, experiment, execution);
}

std::vector<ErrorCount> own_networks(const Channel& channel, const Setting& setting, Count wanted,
                                     Count trials, double budget, const Execution& execution) {
  Experiment experiment{
      .trials = wanted * trials, .seed = own_seed, .trials_per_network = trials, .each_network = true};
  const double affordable = affordable_trials(channel, setting, experiment, budget);
  if (affordable < static_cast<double>(experiment.trials))
    experiment.trials = static_cast<Count>(affordable) / trials * trials;
  if (experiment.trials == 0) return {};
  return simulate(channel, setting, {}, experiment, execution);
}

Bracket narrowed(Bracket bounds, const ErrorCount& count, double tail) {
  const Bracket interval = Evidence(count.errors, count.trials).interval(tail);
  if (interval.lower > bounds.upper || interval.upper < bounds.lower) return bounds;
  return {std::max(bounds.lower, interval.lower), std::min(bounds.upper, interval.upper)};
}

}  // namespace antiphon::detail
