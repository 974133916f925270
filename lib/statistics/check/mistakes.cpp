// The hints of inconsistent findings. Each common mistake predicts an error for every row of a file, and is
// named only if all those predictions fit.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "antiphon/families.hpp"
#include "statistics/check/reference.hpp"
#include "statistics/check/samples.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// The chance that the true mistake is passed over because some row happens not to fit it.
constexpr double chance_of_misfit = 0.01;

/// One row's prediction takes at most this part of the simulation that one mistake may have.
constexpr double share_of_one_row = 0.1;

/// With 20 of our trials for each one under test, a prediction is uncertain by about one deviation of theirs.
constexpr double own_trials_per_trial = 20;

/// What a simulator may really have run, in place of what its row says.
struct Simulated {
  Channel channel;
  Setting setting;
  bool ties_favour_truth = false;
  bool counts_successes = false;

  bool operator==(const Simulated&) const = default;
};

using Mistake = std::function<void(Simulated&)>;

void use_rule(Simulated& run, Rule rule) {
  run.setting.rule = rule;
  run.setting.threshold.reset();
}

struct CommonMistake {
  std::string_view description;
  void (*make)(Simulated&);
};

/// The mistakes that have no number to fit.
constexpr std::array<CommonMistake, 9> common_mistakes{{
    {"> in place of >= at the threshold",
     [](Simulated& run) {
       // A thousand times the rounding that a threshold forgives.
       if (auto& d = run.setting.threshold) d = *d + 1e-9 * std::abs(*d) + 1e-100;
     }},
    {"a threshold one too low",
     [](Simulated& run) {
       if (auto& d = run.setting.threshold) d = *d - 1;
     }},
    {"false alarms left uncounted",
     [](Simulated& run) {
       if (run.setting.threshold && !run.setting.prevalence) run.setting.M = run.setting.s;
     }},
    {"ties that favour the true set",
     [](Simulated& run) { run.ties_favour_truth = !has_threshold(run.setting.rule); }},
    {"a fixed number of links for each α-node (then give links in place of theta)",
     [](Simulated& run) {
       Setting& setting = run.setting;
       if (!setting.links) setting.links = std::llround(setting.theta * static_cast<double>(setting.N));
       setting.theta = no_value;
     }},
    {"a single step", [](Simulated& run) { run.setting.steps = 1; }},
    {"successes counted as errors", [](Simulated& run) { run.counts_successes = true; }},
    {"the winner rule", [](Simulated& run) { use_rule(run, Rule::winner); }},
    {"the efficient rule", [](Simulated& run) { use_rule(run, Rule::efficient); }},
}};

/// Puts `value` for a parameter, in the rows that have it with the same value. Throws InvalidInput if the
/// family does not allow it.
Mistake other_noise(const Parameter& parameter, double value) {
  return [&parameter, value](Simulated& run) {
    if (run.channel.spec() == nullptr) return;
    Spec spec = *run.channel.spec();
    std::ranges::replace(spec.parameters, parameter, Parameter{parameter.name, value});
    const std::vector<double> values = run.channel.values();
    run.channel = family_channel(spec);
    if (run.channel.values() != values) run.channel = run.channel.with_values(values);
  };
}

double log_odds(double p) {
  constexpr double least = 1e-300;
  return std::log(std::max(p, least) / std::max(1 - p, least));
}

/// The testable samples of one file, the most discrepant first.
class File {
 public:
  File(std::span<Sample* const> samples, double budget, const Execution& execution)
      : samples_(samples.begin(), samples.end()),
        level_(chance_of_misfit / static_cast<double>(samples.size())),
        budget_(budget),
        row_budget_(budget * std::min(share_of_one_row, 1 / static_cast<double>(samples.size()))),
        execution_(execution) {
    std::ranges::sort(samples_, {}, [](const Sample* one) { return std::pair(one->finding.p_value, one); });
  }

  const Sample& worst() const { return *samples_.front(); }

  bool fits(const Mistake& mistake) const {
    const Sample& first = worst();
    const Bracket expected = first.finding.expected;
    const double discrepancy = std::max(first.rate() - expected.upper, expected.lower - first.rate());
    const auto is_vague = [&](Bracket error) { return error.upper - error.lower >= discrepancy; };
    Bracket predicted = predict(first, mistake, row_budget_);
    // A prediction that is wider than the discrepancy would fit nearly anything.
    if (is_vague(predicted) && first.p_value(predicted) > level_)
      predicted = predict(first, mistake, budget_);
    if (is_vague(predicted) || first.p_value(predicted) <= level_) return false;
    return std::all_of(samples_.begin() + 1, samples_.end(), [&](const Sample* sample) {
      return sample->p_value(predict(*sample, mistake, row_budget_)) > level_;
    });
  }

  /// A value of a parameter at which the theory is nearest to the most discrepant rows, by Gauss–Newton steps
  /// with secant slopes. The search keeps above the claimed value, or below it if `direction` is −1.
  std::optional<double> best_value(const Parameter& parameter, double direction) const {
    constexpr int most_steps = 8;
    // The first step is small beside the parameter's range, and the last is below its sampling error.
    constexpr double first_step = 0.05;
    constexpr double last_step = 1e-3;
    const double scale = std::max(std::abs(parameter.real()), 1.0);
    const double greatest = is_allowed(parameter, 2 * scale) ? HUGE_VAL : 1;
    double value = std::clamp(parameter.real() + direction * first_step * scale, 0.0, greatest);
    double before = std::midpoint(parameter.real(), value);
    std::vector<double> slopes;
    const auto step = [&](const std::vector<double>& misfit) {
      const double move = std::inner_product(slopes.begin(), slopes.end(), misfit.begin(), 0.0) /
                          std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0);
      before =
          std::exchange(value, std::clamp(value - std::clamp(move, -scale / 2, scale / 2), 0.0, greatest));
      return (value - parameter.real()) * direction > 0;
    };
    std::vector<double> misfits_before = misfits(other_noise(parameter, before), 0);
    for (int count = 0; count < most_steps && std::abs(value - before) > last_step * scale; ++count) {
      const std::vector<double> now = misfits(other_noise(parameter, value), 0);
      slopes.clear();
      for (std::size_t i = 0; i < now.size(); ++i)
        slopes.push_back((now[i] - misfits_before[i]) / (value - before));
      misfits_before = now;
      if (!step(now)) return {};
    }
    // The middle of a wide bracket may be far from the error, which one step on our own trials mends.
    if (!step(misfits(other_noise(parameter, value), row_budget_))) return {};
    return std::round(value / scale * 1e4) / 1e4 * scale;  // so that noise which was left out reads as 0
  }

 private:
  static Simulated as_claimed(const Sample& sample) { return {sample.channel, sample.setting()}; }

  bool is_allowed(const Parameter& parameter, double value) const try {
    Simulated run = as_claimed(worst());
    other_noise(parameter, value)(run);
    return true;
  } catch (const InvalidInput&) {
    return false;
  }

  Bracket predict(const Sample& sample, const Mistake& mistake, double budget) const {
    Simulated run = as_claimed(sample);
    mistake(run);
    const Bracket expected = sample.finding.expected;
    if (run == as_claimed(sample)) return expected;
    if (run.counts_successes) return {1 - expected.upper, 1 - expected.lower};
    const Bracket bounds = run.ties_favour_truth
                               ? Bracket{0, expected.upper}
                               : theory_bounds(run.channel, {&run.setting, 1}, execution_).front();
    if (!sample.is_blurred_by(bounds) || sample.p_value(bounds) <= level_) return bounds;

    // Only built networks show which errors were ties.
    std::vector<ErrorCount> counts =
        own_trials(run.channel, run.setting, {}, {.literal = run.ties_favour_truth},
                   own_trials_per_trial * sample.trials(), budget, execution_);
    if (counts.empty()) return bounds;
    ErrorCount& count = counts.front();
    const Count spared = run.ties_favour_truth ? count.lost_ties.value_or(0) : 0;
    count.errors -= spared;
    count.errors_lower -= spared;
    // The row's own scatter is allowed for as well, so a plain 95% interval leaves room enough.
    return narrowed(bounds, count, 0.025);
  }

  /// How many standard deviations each of the first rows lies from the middle of its prediction, on the
  /// scale of log-odds. A few rows fix one number well enough.
  std::vector<double> misfits(const Mistake& mistake, double budget) const {
    constexpr std::size_t most_rows = 4;
    std::vector<double> found;
    for (const Sample* sample : std::span(samples_).first(std::min(most_rows, samples_.size()))) {
      const auto [lower, upper] = predict(*sample, mistake, budget);
      // Half an error and half a success keep the odds finite.
      const double rate = (sample->rate() * sample->trials() + 0.5) / (sample->trials() + 1);
      found.push_back((log_odds(std::midpoint(lower, upper)) - log_odds(rate)) *
                      std::sqrt(sample->trials() * rate * (1 - rate) / sample->inflation));
    }
    return found;
  }

  std::vector<Sample*> samples_;
  double level_;
  double budget_;
  double row_budget_;
  const Execution& execution_;
};

std::vector<std::string> likely_mistakes(const File& file) {
  std::vector<std::string> found;
  for (const auto& [description, make] : common_mistakes) {
    if (file.fits(make)) found.emplace_back(description);
  }
  // A free number fits too easily to be named beside a mistake that needs none.
  const Spec* const spec = file.worst().channel.spec();
  if (!found.empty() || spec == nullptr) return found;
  for (const Parameter& parameter : spec->parameters) {
    if (!std::holds_alternative<double>(parameter.value)) continue;
    // At a good threshold the error rises whichever way a parameter moves.
    for (const double direction : {-1, 1}) {
      try {
        const std::optional<double> value = file.best_value(parameter, direction);
        if (value && file.fits(other_noise(parameter, *value)))
          found.push_back(fmt::format("{} near {:.3g}", parameter.name, *value));
      } catch (const InvalidInput&) {
        continue;  // the search left the family's domain
      }
    }
  }
  return found;
}

}  // namespace

void name_likely_mistakes(std::span<Sample* const> samples, double budget, const Execution& execution) {
  const std::vector<std::string> found = likely_mistakes(File(samples, budget, execution));
  const std::string lead =
      found.empty()
          ? "no common mistake fits every row; compare the setting and the channel with the simulator's"
          : "every row fits " + text::join(found, ", or ");
  for (Sample* sample : samples) {
    Finding& finding = sample->finding;
    if (finding.verdict == Verdict::inconsistent)
      finding.hint =
          fmt::format("too {} errors; {}", sample->rate() > finding.expected.upper ? "many" : "few", lead);
  }
}

}  // namespace antiphon::detail
