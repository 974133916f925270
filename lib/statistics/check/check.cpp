#include "antiphon/check.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "numerics/parallel.hpp"
#include "statistics/check/reference.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon {
namespace {

using namespace detail;

/// The chance of rejecting any finding of a correct simulator. The testable findings share it equally.
constexpr double significance = 0.01;

/// The part of a finding's share that goes to the chance that our own trials mislead (Berger and Boos 1994).
/// Two rounds of them, with two ends to each interval, take a quarter of it each.
constexpr double spent_on_own_trials = 0.1;

/// Seconds of simulation for one sweep and for all of them. The first round takes a small part.
constexpr double sweep_budget = 3;
constexpr double whole_budget = 30;
constexpr double first_round = 0.02;

/// Seconds of simulation for trying one common mistake on one file, and on all of them.
constexpr double mistake_budget = 1;
constexpr double mistake_budget_of_all_files = 5;

/// Our interval reaches 4 standard deviations each way, so 100 of our trials for each one under test leave it
/// narrower than one deviation of theirs.
constexpr double own_trials_per_trial = 100;

/// So many errors of our own fix the rate to 12%, which leaves a factor of two in plain view.
constexpr double enough_own_errors = 1000;

/// Runs with too few trials to show a factor of two can still show this one, at as many times their trials.
constexpr double gross_factor = 4;

/// The p-value that rejects one sample, and the seconds of simulation for one sweep.
struct Terms {
  double level;
  double budget;

  double allowance() const { return spent_on_own_trials * level; }
};

/// Whether the verdict could change if the expected error were known more closely.
bool is_undecided(const Sample& sample, Terms terms) {
  const Bracket expected = sample.finding.expected;
  const double level = terms.level - terms.allowance();
  if (!sample.is_testable() || !sample.is_blurred_by(expected) || sample.p_value(expected) <= level)
    return false;
  const auto would_reject = [&](double error) { return sample.p_value({error, error}) <= terms.level; };
  return would_reject(expected.lower) || would_reject(expected.upper) ||
         !sample.sees_factor_of_two(expected, level);
}

/// Narrows the brackets of the undecided samples by trials of our own: as many as `wanted` by any of them.
void narrow(std::span<Sample* const> sweep, const std::function<double(const Sample&)>& wanted, Terms terms,
            const Execution& execution) {
  std::vector<Sample*> undecided;
  std::vector<double> thresholds;
  double trials = 0;
  for (Sample* sample : sweep) {
    if (!is_undecided(*sample, terms)) continue;
    undecided.push_back(sample);
    if (const auto threshold = sample->setting().threshold) thresholds.push_back(*threshold);
    trials = std::max(trials, wanted(*sample));
  }
  if (trials == 0) return;
  const std::vector<ErrorCount> counts =
      own_trials(sweep[0]->channel, sweep[0]->setting(), thresholds, {}, trials, terms.budget, execution);
  for (std::size_t i = 0; i < undecided.size() && !counts.empty(); ++i) {
    const ErrorCount& count = counts[thresholds.empty() ? 0 : i];
    Finding& finding = undecided[i]->finding;
    const Bracket closer = narrowed(finding.expected, count, terms.allowance() / 4);
    if (closer.lower > finding.expected.lower || closer.upper < finding.expected.upper)
      finding.simulated_trials = count.trials;
    finding.expected = closer;
  }
}

/// The theory's bounds, then a quick round of our own trials where those do not decide, then a long round
/// where a closer figure would settle a factor of two or expose a gross fault.
void find_expected(std::span<Sample* const> sweep, Terms terms, const Execution& execution) {
  std::vector<Setting> settings;
  for (const Sample* sample : sweep) settings.push_back(sample->setting());
  const std::vector<Bracket> brackets =
      theory_bounds(sweep[0]->channel, settings, part_of(execution, 0, 0.1));
  for (std::size_t i = 0; i < sweep.size(); ++i) sweep[i]->finding.expected = brackets[i];

  const auto sharp = [](const Sample& sample) {
    return own_trials_per_trial * sample.trials() / sample.inflation;
  };
  narrow(sweep, sharp, {terms.level, first_round * terms.budget}, part_of(execution, 0.1, 0.2));
  const auto decisive = [&](const Sample& sample) {
    const Bracket expected = sample.finding.expected;
    if (sample.sees_factor_of_two(expected, terms.level - terms.allowance())) return 0.0;
    const double likely = sample.likely_error();
    double trials = 0;
    if (sample.sees_factor_of_two({likely, likely}, terms.level)) {
      trials = std::min(sharp(sample), enough_own_errors / likely);
    } else if (expected.upper > gross_factor * expected.lower) {
      trials = gross_factor * sample.trials();
    }
    return trials > static_cast<double>(sample.finding.simulated_trials) ? trials : 0;
  };
  narrow(sweep, decisive, terms, part_of(execution, 0.2, 1));
}

/// A few networks can easily miss the rare bad ones, and then show too low a rate and too little spread. So
/// before they are rejected, their spread is raised to that of many networks of our own, or failing those to
/// the worst.
void confirm_spread(Sample& sample, double budget, const Execution& execution) {
  // Enough to meet a kind of network that comes once in a few hundred, and to tell each one's rate.
  constexpr Count networks = 1000;
  constexpr Count fewest_networks = 100;
  constexpr double most_trials_each = 512;
  const double largest = sample.counts.largest_inflation();
  const auto trials = static_cast<Count>(std::clamp(largest, 2.0, most_trials_each));
  const Experiment experiment{
      .trials = networks * trials, .trials_per_network = trials, .each_network = true};
  NetworkCounts own;
  for (const ErrorCount& count : own_trials(sample.channel, sample.setting(), {}, experiment,
                                            static_cast<double>(experiment.trials), budget, execution))
    own.add(count.trials, count.errors);
  const double correlation =
      own.networks < fewest_networks ? 1 : (own.inflation() - 1) / static_cast<double>(trials - 1);
  sample.inflation = std::clamp(1 + correlation * (largest - 1), sample.inflation, largest);
}

void judge(Sample& sample, Terms terms, const Execution& execution) {
  if (!sample.is_testable()) return;
  Finding& finding = sample.finding;
  const double allowance = finding.simulated_trials > 0 ? terms.allowance() : 0;
  const auto p_value = [&] { return std::min(1.0, sample.p_value(finding.expected) + allowance); };
  if (sample.use == NetworkUse::by_network && p_value() <= terms.level)
    confirm_spread(sample, terms.budget, execution);
  finding.p_value = p_value();
  if (finding.p_value <= terms.level) {
    finding.verdict = Verdict::inconsistent;
  } else if (sample.sees_factor_of_two(finding.expected, terms.level - allowance)) {
    finding.verdict = Verdict::consistent;
  }
}

}  // namespace

std::string_view name(Verdict verdict) noexcept {
  if (verdict == Verdict::consistent) return "consistent";
  return verdict == Verdict::inconsistent ? "inconsistent" : "inconclusive";
}

std::vector<Finding> check(std::span<const Run> runs, const Execution& execution) {
  std::vector<Sample> samples = gather(runs);
  std::vector<std::vector<Sample*>> sweeps;
  for (Sample& sample : samples) {
    sweeps.resize(std::max(sweeps.size(), sample.sweep + 1));
    sweeps[sample.sweep].push_back(&sample);
  }
  const auto tests = static_cast<double>(std::ranges::count_if(samples, &Sample::is_testable));
  const Terms terms{.level = significance / std::max(tests, 1.0),
                    .budget = std::min(sweep_budget, whole_budget / static_cast<double>(sweeps.size()))};

  const Execution verdicts = part_of(execution, 0, 0.9);
  for_each_long_task(sweeps.size(), verdicts, [&](std::size_t i, const Execution& part) {
    find_expected(sweeps[i], terms, part);
    for (Sample* sample : sweeps[i]) judge(*sample, terms, part_of(part, 1, 1));
    advise(sweeps[i], terms.level, part_of(part, 1, 1));
  });
  std::vector<std::string_view> rejected;
  for (const Sample& sample : samples) {
    const std::string_view file = sample.finding.total.file;
    if (sample.finding.verdict == Verdict::inconsistent && std::ranges::count(rejected, file) == 0)
      rejected.push_back(file);
  }
  for_each_long_task(rejected.size(), part_of(execution, 0.9, 1), [&](std::size_t i, const Execution& part) {
    std::vector<Sample*> members;
    for (Sample& sample : samples) {
      if (sample.is_testable() && sample.finding.total.file == rejected[i]) members.push_back(&sample);
    }
    const double budget =
        std::min(mistake_budget, mistake_budget_of_all_files / static_cast<double>(rejected.size()));
    name_likely_mistakes(members, budget, part_of(part, 0, 0));
  });

  std::vector<Finding> findings;
  findings.reserve(samples.size());
  for (Sample& sample : samples) findings.push_back(std::move(sample.finding));
  return findings;
}

}  // namespace antiphon
