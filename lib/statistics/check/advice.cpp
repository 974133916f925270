// The hints of inconclusive findings.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "finite/known_channel.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon::detail {
namespace {

/// A few hundred trials see a factor of two in an error between these.
constexpr Bracket testable_errors{0.15, 0.9};

/// About how many trials, on networks used as in the sample, would see a factor of two from p, if any would.
std::optional<Count> trials_to_decide(Sample sample, double p, double level) {
  const NetworkCounts given = sample.counts;
  const double trials = sample.trials();
  // Round numbers, at a stricter level that leaves room for a bracket which is not exact.
  for (double power = 1; power < max_trials / 100.0; power *= 10) {
    for (const double leading : {10, 15, 20, 30, 50, 70}) {
      const double growth = leading * power / trials;
      sample.counts.trials = static_cast<Count>(leading * power);
      sample.counts.networks = static_cast<Count>(static_cast<double>(given.networks) * growth);
      sample.counts.trials_squared = given.trials_squared * growth;
      if (sample.is_testable() && sample.sees_factor_of_two({p, p}, level / 10)) return sample.counts.trials;
    }
  }
  return {};
}

std::string amount(const Sample& sample, Count trials) {
  if (sample.use == NetworkUse::fresh) return fmt::format("{} trials", trials);
  const double networks =
      static_cast<double>(trials) / sample.trials() * static_cast<double>(sample.counts.networks);
  return fmt::format("{} trials on {:.0f} networks", trials, std::ceil(networks));
}

std::string why_untestable(const Sample& sample) {
  if (sample.counts.trials == 0) return "no trials";
  if (sample.use == NetworkUse::own_matrix)
    return "the theory is for the average random network, not for a given matrix";
  const Run& run = sample.finding.total;
  if (sample.use == NetworkUse::pooled && run.trials > run.trials_per_network)
    return "counts pooled over reused networks hide their spread; give a row for each network "
           "(--each-network)";
  return "one network alone can lie far from the average network; use many, or a fresh one for each trial";
}

std::string what_would_decide(const Sample& sample, double level) {
  const auto [lower, upper] = sample.finding.expected;
  const double likely = sample.likely_error();
  if (sample.doubtful > 0 && sample.doubtful >= likely / 2)
    return "errors and errors_lower are too far apart; try a smaller setting";
  const std::optional<Count> trials = trials_to_decide(sample, likely, level);
  if (!trials) return "no number of trials would decide";
  if (*trials <= sample.counts.trials) return "the error cannot be pinned down here; try a smaller setting";
  if (upper > 2 * lower) return fmt::format("at least {} would be needed", amount(sample, *trials));
  return fmt::format("about {} would decide", amount(sample, *trials));
}

/// The theory at the first round threshold above the best one whose error is testable, if there is one.
std::optional<ErrorProbability> testable_threshold(const Sample& sample, const Execution& execution) try {
  Setting setting = sample.setting();
  const auto at = [&](std::optional<double> threshold) {
    setting.threshold = threshold;
    return known_error(sample.channel, setting, execution);
  };
  const auto is_too_low = [&](double threshold) { return at(threshold).error.lower < testable_errors.lower; };
  double low = at({}).threshold.value_or(0);
  // Whole thresholds, or else three digits.
  const double unit = low == std::round(low) ? 1 : std::pow(10.0, std::floor(std::log10(std::abs(low))) - 2);
  low = std::round(low / unit) * unit;
  double high = low;
  // Above the best threshold the error rises to 1, within 2^40 units for any N that is allowed.
  constexpr int most_steps = 40;
  for (int doubling = 0; doubling < most_steps && is_too_low(high); ++doubling)
    low = std::exchange(high, high + std::ldexp(unit, doubling));
  for (int halving = 0; halving < most_steps && high - low > 1.5 * unit; ++halving) {
    const double middle = low + std::round((high - low) / (2 * unit)) * unit;
    (is_too_low(middle) ? low : high) = middle;
  }
  const ErrorProbability found = at(high);
  if (found.error.lower < testable_errors.lower || found.error.lower > testable_errors.upper) return {};
  return found;
} catch (const InvalidInput&) {
  return {};  // the theory does not reach this setting
}

}  // namespace

void advise(std::span<Sample* const> samples, double level, const Execution& execution) {
  std::vector<Sample*> extreme;
  for (Sample* sample : samples) {
    Finding& finding = sample->finding;
    if (finding.verdict != Verdict::inconclusive) continue;
    finding.hint = sample->is_testable() ? what_would_decide(*sample, level) : why_untestable(*sample);
    // Another threshold is worth naming if it saves at least a factor of three in trials.
    const double middle = std::midpoint(finding.expected.lower, finding.expected.upper);
    if (sample->is_testable() && (middle < testable_errors.lower / 3 || middle > testable_errors.upper))
      extreme.push_back(sample);
  }
  if (extreme.empty() || !has_threshold(extreme[0]->setting().rule)) return;
  const std::optional<ErrorProbability> other = testable_threshold(*extreme[0], execution);
  if (!other) return;
  for (Sample* sample : extreme) {
    const std::optional<Count> trials = trials_to_decide(*sample, other->error.lower, level);
    if (!trials) continue;
    sample->finding.hint += fmt::format(
        "; at threshold {:.6g}, {} would", other->threshold.value_or(0),
        *trials <= sample->counts.trials ? "as many trials as now" : "about " + amount(*sample, *trials));
  }
}

}  // namespace antiphon::detail
