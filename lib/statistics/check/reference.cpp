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
                                   std::span<const double> thresholds, Experiment experiment, double wanted,
                                   double budget, const Execution& execution) try {
  experiment.seed = own_seed;
  const double affordable =
      std::min<double>(budget / trial_seconds(channel, setting, experiment), max_trials);
  experiment.trials = static_cast<Count>(std::min(wanted, affordable));
  experiment.trials -= experiment.trials % experiment.trials_per_network;
  if (experiment.trials < fewest_useful_trials) return {};
  return simulate(channel, setting, thresholds, experiment, execution);
} catch (const InvalidInput&) {
  return {};  // the simulator does not reach this setting
} catch (const SimulationInterrupted&) {
  throw Interrupted();  // the counts that it carries are ours, not the caller's
}

Bracket narrowed(Bracket bounds, const ErrorCount& count, double tail) {
  const double lower = Evidence(count.errors_lower, count.trials).interval(tail).lower;
  const double upper = Evidence(count.errors, count.trials).interval(tail).upper;
  if (lower > bounds.upper || upper < bounds.lower) return bounds;
  return {std::max(bounds.lower, lower), std::min(bounds.upper, upper)};
}

}  // namespace antiphon::detail
