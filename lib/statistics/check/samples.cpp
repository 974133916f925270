#include "statistics/check/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// Numbers the sweeps: the channels with all that tells settings apart but their thresholds.
class Sweeps {
 public:
  std::size_t of(const Channel& channel, const Setting& setting) {
    const auto& [N, M, s, theta, threshold, rule, steps, links, balanced, prevalence] = setting;
    const Key key{{N, M, prevalence ? 0 : s, static_cast<Count>(rule), steps, links.value_or(-1), balanced},
                  {links ? 0 : theta, prevalence.value_or(-1)},
                  channel.name()};
    // Different channels may share a name.
    for (auto [known, end] = numbers_.equal_range(key); known != end; ++known) {
      if (*known->second.first == channel) return known->second.second;
    }
    return numbers_.insert({key, {&channel, numbers_.size()}})->second.second;
  }

 private:
  using Key = std::tuple<std::array<Count, 7>, std::array<double, 2>, std::string_view>;
  std::multimap<Key, std::pair<const Channel*, std::size_t>> numbers_;
};

/// The name of the one network that a run was on, as it is given or as a seeded run implies; else empty.
std::string network_of(const Run& run) {
  if (!run.network.empty() || run.trials_per_network == 1 || !run.seed || !run.first_trial)
    return run.network;
  const Count index = *run.first_trial / run.trials_per_network;
  return (*run.first_trial + run.trials - 1) / run.trials_per_network == index ? std::to_string(index) : "";
}

NetworkUse network_use(const Run& run) {
  if (!run.matrix.empty()) return NetworkUse::own_matrix;
  if (!network_of(run).empty()) return NetworkUse::by_network;
  return run.trials_per_network > 1 ? NetworkUse::pooled : NetworkUse::fresh;
}

/// The trials that have been counted from one seed, offered from the longest run down.
class SeededTrials {
 public:
  bool admit(const Run& run) {
    // Equal trials with unequal errors cannot be the same trials.
    if (!run.first_trial && !unnumbered_.empty())
      return unnumbered_.begin()->second == run.trials && unnumbered_.emplace(run.errors, run.trials).second;
    const Count first = run.first_trial.value_or(0);
    const auto next = starts_by_end_.upper_bound(first);
    if (next != starts_by_end_.end() && next->second < first + run.trials) return false;
    starts_by_end_.emplace(first + run.trials, first);
    if (!run.first_trial) unnumbered_.emplace(run.errors, run.trials);
    return true;
  }

 private:
  std::map<Count, Count> starts_by_end_;
  std::map<Count, Count> unnumbered_;  ///< the trials of such runs, by their errors
};

void add_up(std::vector<const Run*>& runs, Sample& sample) {
  using Source =
      std::tuple<std::optional<std::uint64_t>, std::string, std::string_view>;  // seed, network, method
  std::map<Source, SeededTrials> counted;
  std::map<Source, std::pair<Count, Count>> networks;
  std::ranges::sort(runs, {}, [](const Run* run) { return std::pair(-run->trials, run); });
  Count all_trials = 0;
  Count certain_errors = 0;
  for (const Run* run : runs) {
    if (run->trials == 0) continue;
    all_trials += run->trials;
    require_within_limit("the sum of the trials of one setting", static_cast<double>(all_trials), max_trials);
    if (run->seed && !counted[{run->seed, network_of(*run), run->method}].admit(*run)) continue;
    // Where a seed numbers the trials it also draws the networks. Elsewhere the name alone tells a network.
    auto& [trials, errors] = networks[{run->first_trial ? run->seed : std::nullopt, network_of(*run), ""}];
    trials += run->trials;
    errors += run->errors;
    certain_errors += run->errors_lower.value_or(run->errors);
  }
  for (const auto& [name, network] : networks) sample.counts.add(network.first, network.second);
  const NetworkCounts& counts = sample.counts;
  Finding& finding = sample.finding;
  finding.repeated_trials = all_trials - counts.trials;
  finding.total.trials = counts.trials;
  finding.total.errors = counts.errors;
  finding.total.errors_lower = certain_errors;
  if (sample.use != NetworkUse::pooled) finding.interval.emplace();
  if (counts.trials == 0) return;

  sample.doubtful = static_cast<double>(counts.errors - certain_errors) / sample.trials();
  if (sample.use == NetworkUse::by_network) finding.networks = counts.networks;
  if (finding.networks > 1) sample.inflation = counts.inflation();
  if (!finding.interval) return;
  finding.interval = sample.evidence(sample.rate()).interval();
  if (sample.doubtful > 0)
    finding.interval->lower = sample.evidence(sample.rate() - sample.doubtful).interval().lower;
}

}  // namespace

double Sample::likely_error() const {
  const auto [lower, upper] = finding.expected;
  return counts.errors > 0 ? std::clamp(rate(), lower, upper) : std::midpoint(lower, upper);
}

Evidence Sample::evidence(double share) const {
  NetworkCounts supposed = counts;
  supposed.errors = std::llround(std::clamp(share, 0.0, 1.0) * trials());
  return finding.networks > 1 ? Evidence(supposed, inflation) : Evidence(supposed.errors, supposed.trials);
}

double Sample::p_value(Bracket expected, double share) const {
  return std::min(1.0, 2 * std::min(evidence(share - doubtful).chance_of_so_many(expected.upper),
                                    evidence(share).chance_of_so_few(expected.lower)));
}

bool Sample::sees_factor_of_two(Bracket expected, double level) const {
  // Where every trial is expected to fail, so it would in nearly any wrong simulator.
  if (trials() * (1 - expected.lower) < 1) return false;
  // An error near ½ or above has no room to double.
  constexpr double too_large_to_double = 0.4;
  const auto seen = [&](double chance) { return 2 * chance <= level; };
  return seen(evidence(expected.upper / 2 + doubtful).chance_of_so_few(expected.lower)) &&
         (expected.lower > too_large_to_double ||
          seen(evidence(2 * expected.lower - doubtful).chance_of_so_many(expected.upper)));
}

bool Sample::is_blurred_by(Bracket expected) const {
  const double middle = std::midpoint(expected.lower, expected.upper);
  return expected.upper - expected.lower > std::sqrt(inflation * middle * (1 - middle) / trials()) / 2;
}

void require_valid(const Run& run, const Channel& channel) {
  validate(channel, run.setting);
  require(run.setting.links || !std::isnan(run.setting.theta), "a run needs its theta or its links");
  require(!has_threshold(run.setting.rule) || run.setting.threshold,
          "the {} rule needs the threshold that the simulator used", name(run.setting.rule));
  require(run.trials >= 0, "trials = {} must not be negative", run.trials);
  require_within_limit("trials", static_cast<double>(run.trials), max_trials);
  require(run.errors >= 0 && run.errors <= run.trials, "errors = {} must lie between 0 and trials = {}",
          run.errors, run.trials);
  const Count certain = run.errors_lower.value_or(run.errors);
  require(certain >= 0 && certain <= run.errors, "errors_lower = {} must lie between 0 and errors = {}",
          certain, run.errors);
  require(certain == run.errors || run.setting.rule == Rule::efficient,
          "errors_lower = {} must equal errors = {} under the {} rule", certain, run.errors,
          name(run.setting.rule));
  require(run.trials_per_network >= 1, "trials_per_network = {} must be at least 1", run.trials_per_network);
  const Count first = run.first_trial.value_or(0);
  require(first >= 0 && first <= max_trials, "first_trial = {} must lie between 0 and {}", first, max_trials);
}

std::vector<Sample> gather(std::span<const Run> runs) {
  Sweeps sweeps;
  std::map<std::tuple<std::size_t, std::optional<double>, NetworkUse, std::string_view>, std::size_t> places;
  std::vector<Sample> samples;
  std::vector<std::vector<const Run*>> members;
  for (const Run& run : runs) {
    if (!run.channel) throw InvalidInput("a run has no channel");
    require_valid(run, *run.channel);
    const std::size_t sweep = sweeps.of(*run.channel, run.setting);
    const auto [place, is_new] =
        places.try_emplace({sweep, run.setting.threshold, network_use(run), run.matrix}, samples.size());
    if (is_new) {
      require_within_limit("the number of settings to check", static_cast<double>(places.size()),
                           max_checked_settings);
      samples.push_back(
          {.channel = *run.channel, .sweep = sweep, .use = network_use(run), .finding = {.total = run}});
      members.emplace_back();
    }
    members[place->second].push_back(&run);
  }
  for (std::size_t i = 0; i < samples.size(); ++i) add_up(members[i], samples[i]);
  return samples;
}

}  // namespace antiphon::detail
