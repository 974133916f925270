#include "statistics/check/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "statistics/check/reference.hpp"

namespace antiphon::detail {
namespace {

constexpr double telling_error = 0.15;

/// About how many trials, on networks used as in the sample, would see a factor of two from p, if any number
/// would.
std::optional<Count> trials_to_decide(Sample sample, double p, double level) {
  const NetworkCounts given = sample.counts;
  const auto trials = static_cast<double>(given.trials);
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
  const double networks = static_cast<double>(trials) / static_cast<double>(sample.counts.trials) *
                          static_cast<double>(sample.counts.networks);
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

}  // namespace

std::string Advisor::what_would_decide(const Sample& sample) {
  if (!sample.is_testable()) return why_untestable(sample);
  const auto [lower, upper] = sample.finding.expected;
  const double middle = (lower + upper) / 2;
  const std::optional<Count> trials = trials_to_decide(sample, middle, level_);
  std::string hint = "no number of trials would decide";
  if (trials && *trials <= sample.counts.trials) {
    hint = "the error is too costly to pin down here; try a smaller setting";
  } else if (trials) {
    hint =
        fmt::format(fmt::runtime(upper > 2 * lower ? "at least {} would be needed" : "about {} would decide"),
                    amount(sample, *trials));
  }
  return middle < telling_error / 3 || middle > 0.9 ? hint + other_threshold(sample) : hint;
}

std::string Advisor::other_threshold(const Sample& sample) {
  if (sample.setting().rule != Rule::neuronal) return "";
  if (!std::exchange(has_searched_, true)) telling_ = find_telling(sample);
  if (!telling_) return "";
  const std::optional<Count> trials = trials_to_decide(sample, telling_->error, level_);
  if (!trials) return "";
  return fmt::format(
      "; at threshold {:.6g}, {} would", telling_->threshold,
      *trials <= sample.counts.trials ? "as many trials as now" : "about " + amount(sample, *trials));
}

std::optional<Advisor::Telling> Advisor::find_telling(const Sample& sample) const {
  Setting setting = sample.setting();
  setting.threshold.reset();
  double low = 0;
  try {
    low = error_probability(sample.channel, {&setting, 1}, execution_).front().threshold.value_or(0);
  } catch (const LimitExceeded&) {
    return {};
  }
  const auto error_at = [&](double threshold) {
    setting.threshold = threshold;
    return bounds(sample.channel, {&setting, 1}, execution_).front().lower;
  };
  // Above the best threshold the error rises to 1.
  const double unit = low == std::round(low) ? 1 : std::pow(10.0, std::floor(std::log10(std::abs(low))) - 2);
  low = std::round(low / unit) * unit;
  double high = low;
  for (int doubling = 0; doubling < 40 && error_at(high) < telling_error; ++doubling)
    low = std::exchange(high, high + std::ldexp(unit, doubling));
  for (int halving = 0; halving < 40 && high - low > 1.5 * unit; ++halving) {
    const double middle = low + std::round((high - low) / (2 * unit)) * unit;
    (error_at(middle) < telling_error ? low : high) = middle;
  }
  const double error = error_at(high);
  if (error < telling_error || error > 0.9) return {};
  return Telling{high, error};
}

}  // namespace antiphon::detail
