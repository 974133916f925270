#include "antiphon/check.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/parallel.hpp"
#include "simulate/runner.hpp"
#include "statistics/check/advice.hpp"
#include "statistics/check/near_misses.hpp"
#include "statistics/check/reference.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon {
namespace {

using detail::NetworkUse;
using detail::Sample;

/// The chance of rejecting any finding of a correct simulator. The testable findings share it equally.
constexpr double significance = 0.01;

/// The part of a finding's share that goes to the chance that our own trials mislead (Berger and Boos 1994).
constexpr double spent_on_own_trials = 0.1;

/// Seconds of simulation for one family of settings, and for all of them.
constexpr double family_budget = 3;
constexpr double whole_budget = 30;

/// Hints take many evaluations of the theory, and a file with more failures than this has a common cause.
constexpr int most_explained = 12;

struct Terms {
  double level;
  double budget;
};

/// Whether the counts pass, but might not if the error were known more closely.
bool is_too_wide(const Sample& sample, double level) {
  const auto [lower, upper] = sample.finding.expected;
  return sample.is_testable() && upper - lower > sample.deviation((lower + upper) / 2) / 2 &&
         sample.p_value(sample.finding.expected) > level;
}

void narrow(std::span<Sample* const> family, Terms terms, const Execution& execution) {
  std::vector<Sample*> wide;
  std::vector<double> thresholds;
  double wanted = 0;
  for (Sample* sample : family) {
    if (!is_too_wide(*sample, terms.level)) continue;
    wide.push_back(sample);
    if (const auto threshold = sample->setting().threshold) thresholds.push_back(*threshold);
    wanted = std::max(wanted, 10'000 + 200 * static_cast<double>(sample->counts.trials) / sample->inflation);
  }
  if (wide.empty()) return;
  const std::vector<ErrorCount> counts =
      detail::own_trials(wide[0]->channel, wide[0]->setting(), thresholds, wanted, terms.budget, execution);
  for (std::size_t i = 0; i < wide.size() && !counts.empty(); ++i) {
    const ErrorCount& count = counts[thresholds.empty() ? 0 : i];
    Finding& finding = wide[i]->finding;
    finding.expected = detail::narrowed(finding.expected, count, spent_on_own_trials * terms.level / 2);
    finding.simulated_trials = count.trials;
  }
}

/// A few networks can easily miss the rare bad ones, and then show too low a rate and too little spread. So
/// before they are rejected, their spread is raised to that of many networks of our own, or failing those to
/// the worst.
void confirm_spread(Sample& sample, double budget, const Execution& execution) {
  const double largest = sample.counts.largest_inflation();
  const auto trials = static_cast<Count>(std::clamp(largest, 2.0, 512.0));
  detail::NetworkCounts own;
  for (const ErrorCount& count :
       detail::own_networks(sample.channel, sample.setting(), 1000, trials, budget, execution))
    own.add(count.trials, count.errors);
  const double correlation = own.networks < 100 ? 1 : (own.inflation() - 1) / static_cast<double>(trials - 1);
  sample.inflation = std::clamp(1 + correlation * (largest - 1), sample.inflation, largest);
}

void judge(Sample& sample, Terms terms, const Execution& execution) {
  if (!sample.is_testable()) return;
  Finding& finding = sample.finding;
  const double allowance = finding.simulated_trials > 0 ? spent_on_own_trials * terms.level : 0;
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

void check_family(std::span<Sample* const> family, Terms terms, int& explained, const Execution& execution) {
  const Execution standing = part_of(execution, 0.9, 0.9);
  std::vector<Setting> settings;
  for (const Sample* sample : family) settings.push_back(sample->setting());
  const std::vector<Bracket> brackets =
      detail::bounds(family[0]->channel, settings, part_of(execution, 0, 0.1));
  for (std::size_t i = 0; i < family.size(); ++i) family[i]->finding.expected = brackets[i];
  narrow(family, terms, part_of(execution, 0.1, 0.9));

  detail::Advisor advisor(terms.level, standing);
  for (Sample* sample : family) {
    judge(*sample, terms, standing);
    Finding& finding = sample->finding;
    if (finding.verdict == Verdict::inconclusive) finding.hint = advisor.what_would_decide(*sample);
    if (finding.verdict != Verdict::inconsistent) continue;
    finding.hint = sample->rate() > finding.expected.upper ? "too many errors; " : "too few errors; ";
    finding.hint += ++explained <= most_explained ? detail::near_misses(*sample, standing)
                                                  : "see the first inconsistent rows";
  }
}

}  // namespace

std::string_view name(Verdict verdict) noexcept {
  if (verdict == Verdict::consistent) return "consistent";
  return verdict == Verdict::inconsistent ? "inconsistent" : "inconclusive";
}

std::vector<Finding> check(std::span<const Run> runs, const Execution& execution) {
  std::vector<Sample> samples = detail::gather(runs);
  std::vector<std::vector<Sample*>> families;
  for (Sample& sample : samples) {
    families.resize(std::max(families.size(), sample.family + 1));
    families[sample.family].push_back(&sample);
  }
  const auto tests =
      static_cast<double>(std::count_if(samples.begin(), samples.end(), std::mem_fn(&Sample::is_testable)));
  const auto parts = static_cast<double>(families.size());
  const Terms terms{.level = significance / std::max(tests, 1.0),
                    .budget = std::min(family_budget, whole_budget / parts)};
  int explained = 0;
  try {
    for (std::size_t i = 0; i < families.size(); ++i) {
      const auto done = static_cast<double>(i);
      report_progress(execution, done / parts);
      check_family(families[i], terms, explained, part_of(execution, done / parts, (done + 1) / parts));
    }
  } catch (const SimulationInterrupted&) {
    throw Interrupted();  // the counts that it carries are ours, not the caller's
  }
  std::vector<Finding> findings;
  findings.reserve(samples.size());
  for (Sample& sample : samples) findings.push_back(std::move(sample.finding));
  return findings;
}

}  // namespace antiphon
