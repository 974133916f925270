#include "statistics/check/samples.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "channel/state.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// Numbers channels so that those made apart from the same spec or table get the same number.
class ChannelNumbers {
 public:
  std::size_t of(const Channel& channel) {
    const auto [known, is_new] = by_address_.try_emplace(&state_of(channel));
    if (is_new) {
      const Matrix* const matrix = channel.matrix();
      Law law(channel.name(), channel.values(),
              matrix != nullptr ? matrix->rows : std::vector<std::vector<double>>());
      known->second = by_law_.try_emplace(std::move(law), by_law_.size()).first->second;
    }
    return known->second;
  }

 private:
  using Law = std::tuple<std::string, std::vector<double>, std::vector<std::vector<double>>>;

  std::map<const ChannelState*, std::size_t> by_address_;
  std::map<Law, std::size_t> by_law_;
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
      return unnumbered_.begin()->first == run.trials && unnumbered_.emplace(run.trials, run.errors).second;
    const Count first = run.first_trial.value_or(0);
    const auto next = starts_by_end_.upper_bound(first);
    if (next != starts_by_end_.end() && next->second < first + run.trials) return false;
    starts_by_end_.emplace(first + run.trials, first);
    if (!run.first_trial) unnumbered_.emplace(run.trials, run.errors);
    return true;
  }

 private:
  std::map<Count, Count> starts_by_end_;
  std::set<std::pair<Count, Count>> unnumbered_;
};

void add_up(std::vector<const Run*>& runs, Sample& sample) {
  struct OnNetwork {
    Count trials = 0;
    Count errors = 0;
    std::map<std::string_view, SeededTrials> by_method;
  };
  std::map<std::pair<std::optional<std::uint64_t>, std::string>, OnNetwork> networks;
  std::sort(runs.begin(), runs.end(), [](const Run* a, const Run* b) {
    return a->trials != b->trials ? a->trials > b->trials : a < b;
  });
  Count all_trials = 0;
  for (const Run* run : runs) {
    if (run->trials == 0) continue;
    all_trials += run->trials;
    require_within_limit("the sum of the trials of one setting", static_cast<double>(all_trials), max_trials);
    OnNetwork& network = networks[{run->seed, network_of(*run)}];
    if (run->seed && !network.by_method[run->method].admit(*run)) continue;
    network.trials += run->trials;
    network.errors += run->errors;
  }
  for (const auto& [name, network] : networks) sample.counts.add(network.trials, network.errors);
  sample.finding.repeated_trials = all_trials - sample.counts.trials;
  sample.finding.total.trials = sample.counts.trials;
  sample.finding.total.errors = sample.counts.errors;
  if (sample.use != NetworkUse::pooled) {
    const NetworkCounts& counts = sample.counts;
    sample.finding.interval = sample.use == NetworkUse::by_network
                                  ? pooled_interval(counts)
                                  : exact_interval(counts.errors, counts.trials);
  }
  if (sample.use != NetworkUse::by_network || networks.empty()) return;
  sample.finding.networks = sample.counts.networks;
  sample.inflation = sample.counts.inflation();
}

}  // namespace

double Sample::p_value(Bracket expected, double share) const {
  NetworkCounts supposed = counts;
  supposed.errors = std::llround(share * static_cast<double>(counts.trials));
  const Evidence evidence =
      use == NetworkUse::fresh ? Evidence(supposed.errors, supposed.trials) : Evidence(supposed, inflation);
  return std::min(1.0, 2 * std::min(evidence.chance_of_so_many(expected.upper),
                                    evidence.chance_of_so_few(expected.lower)));
}

bool Sample::sees_factor_of_two(Bracket expected, double level) const {
  // Where every trial is expected to fail, so it would in nearly any wrong simulator.
  if (static_cast<double>(counts.trials) * (1 - expected.lower) < 1) return false;
  return p_value(expected, expected.upper / 2) <= level &&
         (expected.lower > 0.4 || p_value(expected, 2 * expected.lower) <= level);
}

double Sample::deviation(double p) const {
  return std::sqrt(inflation * p * (1 - p) / static_cast<double>(counts.trials));
}

void require_valid(const Run& run, const Channel& channel) {
  validate(channel, run.setting);
  require(run.setting.rule != Rule::neuronal || run.setting.threshold,
          "the neuronal rule needs the threshold that the simulator used");
  require(run.trials >= 0, "trials = {} must not be negative", run.trials);
  require_within_limit("trials", static_cast<double>(run.trials), max_trials);
  require(run.errors >= 0 && run.errors <= run.trials, "errors = {} must lie between 0 and trials = {}",
          run.errors, run.trials);
  require(run.trials_per_network >= 1, "trials_per_network = {} must be at least 1", run.trials_per_network);
  const Count first = run.first_trial.value_or(0);
  require(first >= 0 && first <= max_trials, "first_trial = {} must lie between 0 and {}", first, max_trials);
}

std::vector<Sample> gather(std::span<const Run> runs) {
  ChannelNumbers channels;
  std::map<std::tuple<std::size_t, Count, Count, Count, double, Rule, Count>, std::size_t> families;
  std::map<std::tuple<std::size_t, std::optional<double>, NetworkUse, std::string_view>, std::size_t> places;
  std::vector<Sample> samples;
  std::vector<std::vector<const Run*>> members;
  for (const Run& run : runs) {
    if (!run.channel) throw InvalidInput("a run has no channel");
    require_valid(run, *run.channel);
    const auto& [N, M, s, theta, threshold, rule, steps, links, balanced, prevalence] = run.setting;
    const std::size_t family =
        families.try_emplace({channels.of(*run.channel), N, M, s, theta, rule, steps}, families.size())
            .first->second;
    const auto [place, is_new] =
        places.try_emplace({family, threshold, network_use(run), run.matrix}, samples.size());
    if (is_new) {
      require_within_limit("the number of settings to check", static_cast<double>(places.size()),
                           max_checked_settings);
      samples.push_back(
          {.channel = *run.channel, .family = family, .use = network_use(run), .finding = {.total = run}});
      members.emplace_back();
    }
    members[place->second].push_back(&run);
  }
  for (std::size_t i = 0; i < samples.size(); ++i) add_up(members[i], samples[i]);
  return samples;
}

}  // namespace antiphon::detail
