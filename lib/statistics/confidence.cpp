// `error_probability` and `design`. For a channel from counts they run on the extreme channels that the
// counts allow, and for any other channel on the channel itself.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/optimum.hpp"
#include "finite/known_channel.hpp"
#include "finite/link_search.hpp"
#include "finite/scores.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "statistics/counts.hpp"

namespace antiphon {
namespace {

using namespace detail;

/// A θ with its least favourable channel.
struct WorstCase {
  double theta;
  Channel channel;
};

/// The least favourable channels of one neuron, rule and s.
class WorstCases {
 public:
  WorstCases(const Channel& measured, Rule rule, Count s, const Execution& execution)
      : measured_(measured), rule_(rule), s_(s), execution_(part_of(execution, 0, 0)) {}

  std::optional<WorstCase> at(double theta) const {
    const std::optional<Channel> channel =
        extreme_channel(counts_, rule_, {s_, theta}, Favour::least, execution_);
    return channel ? std::optional(WorstCase{theta, *channel}) : std::nullopt;
  }

  WorstCase required_at(double theta) const { return required(at(theta)); }

  /// The case with the highest capacity among a few θ. The frequencies' own best θ may lean on levels with
  /// few trials, so others around it are tried, and that of a mean input near 1.
  WorstCase most_promising() const {
    std::vector<double> thetas{1 / (static_cast<double>(s_) + 1)};
    const double top = optimum(measured_, s_, rule_).theta;
    for (const double factor : {1.0, 0.5, 0.25, 2.0}) {
      if (top * factor > 0 && top * factor < 1) thetas.push_back(top * factor);
    }
    std::optional<WorstCase> best;
    const auto nats = [&](const WorstCase& one) {
      return capacity(one.channel, Binomial{s_, one.theta}, rule_);
    };
    for (const double theta : thetas) {
      const std::optional<WorstCase> one = at(round_theta(theta, theta_digits));
      if (one && (!best || nats(*one) > nats(*best))) best = one;
    }
    return required(best);
  }

  /// Moves θ for as long as this network's bound falls, taking each θ on its own least favourable channel.
  WorstCase tuned(WorstCase best, Setting setting) const {
    // A step in the odds of θ. Half of it from the best θ costs about 0.5% of N.
    constexpr double step = 1.2;
    const auto upper = [&](const WorstCase& one) {
      setting.theta = one.theta;
      return LinkSearch(one.channel, execution_).evaluate(setting, Effort::rough).upper;
    };
    double least = upper(best);
    for (const double factor : {1 / step, step}) {
      for (;;) {
        const double odds = factor * best.theta / (1 - best.theta);
        const std::optional<WorstCase> next = at(round_theta(odds / (1 + odds), theta_digits));
        const double there = next ? upper(*next) : 1;
        if (!next || there >= least) break;
        best = *next;
        least = there;
      }
    }
    return best;
  }

 private:
  static constexpr int theta_digits = 3;

  WorstCase required(const std::optional<WorstCase>& found) const {
    if (found) return *found;
    throw InvalidInput(
        fmt::format("the counts of {} do not show with {:g}% confidence that the {} rule can learn anything "
                    "from its output at s = {}; if it can, more trials are needed",
                    measured_.name(), 100 * confidence_from_counts, name(rule_), s_));
  }

  const Channel& measured_;
  CountTable counts_ = CountTable::of(measured_);
  Rule rule_;
  Count s_;
  Execution execution_;
};

/// The separate rule adds up log(P₁/P₀) of the true neuron, so its threshold is as unknown as that law.
bool counts_fix_threshold(Rule rule) { return rule == Rule::neuronal; }

/// For settings with one rule, s and density. Returns whether the counts support any network there.
bool bound_errors(const Channel& measured, std::vector<Setting> settings, std::span<ErrorProbability> results,
                  const Execution& execution) {
  Setting& first = settings.front();
  const WorstCases cases(measured, first.rule, first.s, execution);
  if (std::isnan(link_density(first))) {
    const WorstCase start = cases.most_promising();
    // A fixed threshold leaves θ so little room that one channel serves the whole search.
    first.theta = first.threshold ? known_error(start.channel, first, part_of(execution, 0, 0)).theta
                                  : cases.tuned(start, first).theta;
  }
  const std::optional<WorstCase> worst = cases.at(link_density(first));
  // Without one, the frequencies still choose the thresholds and refuse what has no theory.
  std::ranges::copy(known_error(worst ? worst->channel : measured, settings, part_of(execution, 0, 0.5)),
                    results.begin());
  for (std::size_t i = 0; i < settings.size(); ++i) {
    ErrorProbability& result = results[i];
    if (!worst) result = {.threshold = result.threshold, .theta = result.theta};
    if (!counts_fix_threshold(first.rule)) result.threshold.reset();
    settings[i].threshold = result.threshold;
    result.error.lower = 0;
    result.confidence = confidence_from_counts;
  }
  if (const auto best = extreme_channel(CountTable::of(measured), first.rule, {first.s, link_density(first)},
                                        Favour::most, part_of(execution, 0.5, 0.5))) {
    const std::vector<ErrorProbability> found = known_error(*best, settings, part_of(execution, 0.5, 1));
    for (std::size_t i = 0; i < settings.size(); ++i)
      results[i].error.lower = std::min(found[i].error.lower, results[i].error.upper);
  }
  return worst.has_value();
}

std::vector<ErrorProbability> errors_from_counts(const Channel& measured, std::span<const Setting> settings,
                                                 const Execution& execution) {
  // Neighbours share their extreme channels. A θ that is left out equals no other.
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const Setting& setting = settings[i];
    validate_for_theory(measured, setting);
    require(
        !setting.threshold || counts_fix_threshold(setting.rule),
        "counts cannot fix a threshold for the separate rule, whose values log(P1/P0) are those of the true "
        "neuron: leave the threshold out, or give your own values to the neuronal rule");
    const Setting& before = settings[i > 0 ? i - 1 : 0];
    if (i == 0 || setting.rule != before.rule || setting.s != before.s ||
        link_density(setting) != link_density(before))
      starts.push_back(i);
  }
  std::vector<int> is_supported(starts.size());
  starts.push_back(settings.size());

  std::vector<ErrorProbability> results(settings.size());
  for_each_long_task(is_supported.size(), execution, [&](std::size_t task, const Execution& part) {
    const auto run = settings.subspan(starts[task], starts[task + 1] - starts[task]);
    is_supported[task] =
        bound_errors(measured, {run.begin(), run.end()}, std::span(results).subspan(starts[task]), part);
  });
  // An upper bound of 1 at a poor θ is an answer. If no θ is any better, that is refused.
  std::vector<std::pair<Rule, Count>> tried;
  for (std::size_t task = 0; task < is_supported.size(); ++task) {
    const std::pair asked(settings[starts[task]].rule, settings[starts[task]].s);
    if (is_supported[task] || std::ranges::count(tried, asked) > 0) continue;
    tried.push_back(asked);
    WorstCases(measured, asked.first, asked.second, part_of(execution, 1, 1)).most_promising();
  }
  return results;
}

/// The least favourable channel depends on θ, and the best θ on the network's size. So a first design gives
/// the size at which θ or the links are chosen, and a second one is made with them fixed.
Design design_from_counts(const Channel& measured, const Target& target, const Execution& execution) {
  validate(measured, target);
  const WorstCases cases(measured, target.rule, target.s, execution);
  Target aim = target;
  const bool is_free = std::isnan(target.theta);
  WorstCase worst = is_free ? cases.most_promising() : cases.required_at(target.theta);
  if (target.links || target.best_links) {
    const Setting first = known_design(worst.channel, aim, part_of(execution, 0, 0.5)).setting;
    worst = cases.required_at(link_density(first));
    aim.links = first.links;
    aim.best_links = false;
  } else if (is_free) {
    aim.theta = worst.theta;
    worst = cases.tuned(worst, known_design(worst.channel, aim, part_of(execution, 0, 0.5)).setting);
    aim.theta = worst.theta;
  }
  // With fixed links the density still moves a little with N, which a slightly lower aim makes up for.
  constexpr double lowering = 0.9;
  for (const Execution rest = part_of(execution, is_free ? 0.5 : 0, 1);; aim.error *= lowering) {
    Design plan = known_design(worst.channel, aim, rest);
    if (link_density(plan.setting) != worst.theta) {
      worst = cases.required_at(link_density(plan.setting));
      plan.error_upper = known_error(worst.channel, plan.setting).error.upper;
    }
    if (!counts_fix_threshold(target.rule)) plan.setting.threshold.reset();
    plan.confidence = confidence_from_counts;
    if (plan.error_upper <= target.error) return plan;
  }
}

}  // namespace

std::vector<ErrorProbability> error_probability(const Channel& channel, std::span<const Setting> settings,
                                                const Execution& execution) {
  return has_counts(channel) ? errors_from_counts(channel, settings, execution)
                             : known_error(channel, settings, execution);
}

ErrorProbability error_probability(const Channel& channel, const Setting& setting,
                                   const Execution& execution) {
  return error_probability(channel, std::span(&setting, 1), execution).front();
}

Design design(const Channel& channel, const Target& target, const Execution& execution) {
  return has_counts(channel) ? design_from_counts(channel, target, execution)
                             : known_design(channel, target, execution);
}

}  // namespace antiphon
