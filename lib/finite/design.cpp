#include "antiphon/design.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/separate.hpp"
#include "finite/known_channel.hpp"
#include "finite/link_search.hpp"
#include "finite/neuronal.hpp"
#include "finite/scores.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// Up to this N the bound is so uneven that a network may succeed where a slightly larger one fails. So the
/// search goes on past a few that miss the target by less than a factor of e^0.3.
constexpr Count small_network = 128;
constexpr int most_near_misses = 8;
constexpr double near_miss = 0.3;

/// Sizes that differ by less than this share are not told apart.
constexpr double least_change = 1e-7;

bool has_links(const Target& target) { return target.links || target.best_links; }

/// The smallest network that the target allows, or the one with the fewest α-nodes.
Setting smallest_setting(const Target& target) {
  Setting setting{.N = target.N.value_or(std::max<Count>(target.links.value_or(1), 1)),
                  .M = target.N ? std::min(target.s, max_alpha_nodes - 1) + 1 : target.M,
                  .s = target.s,
                  .theta = target.theta,
                  .rule = target.rule,
                  .steps = target.steps,
                  .links = target.best_links ? 1 : target.links};
  if (!setting.links && std::isnan(setting.theta)) setting.theta = 0;
  return setting;
}

/// Alternates between the size, which is N or else M, and the θ or number of links. It works on estimates of
/// the bound until it is close, and then on the bound itself.
class DesignSearch {
 public:
  DesignSearch(const Channel& channel, const Target& target, const Execution& execution)
      : target_(target),
        links_(channel, execution),
        // The margin keeps rounding from putting the reported bound above the target.
        log_target_(std::log(any_of(1 / static_cast<double>(target.steps), target.error)) - 1e-12) {}

  bool meets(const Plan& plan) const { return excess(plan) <= 0; }

  /// The plan with the least N up to `most`, or the largest M, from a first guess at that size. If none meets
  /// the target, it is one that does not.
  Plan run(double guess, Count most, const std::vector<double>& thetas) {
    Setting setting = smallest_setting(target_);
    sizes_ = target_.N ? Range{-max_alpha_nodes, -setting.M} : Range{setting.N, std::max(most, setting.N)};
    setting = resized(setting, sizes_.clamp(size_at(guess)));
    Plan plan = boundary(with_density(setting, thetas.front()), Effort::rough);
    // At the largest N, a bound that is still near 1 cannot be tuned down to the target.
    if (is_tuned() && (meets(plan) || target_.N || plan.upper < 0.5)) plan = alternate(plan, thetas);
    if (!meets(plan)) return plan;
    plan = boundary(plan.setting, Effort::precise);
    return meets(plan) ? with_few_digits(improve(plan)) : plan;
  }

 private:
  bool is_tuned() const { return std::isnan(target_.theta) && !target_.links; }
  double excess(const Plan& plan) const {
    return std::log(std::max(plan.upper, negligible_error / 2)) - log_target_;
  }

  // A size is N or −M, so that the error falls as it grows. The bound's logarithm is about linear in the
  // size's coordinate, which is N or −log(M − s).

  Count size_of(const Setting& setting) const { return target_.N ? -setting.M : setting.N; }

  double coordinate(Count size) const {
    return target_.N ? -std::log(static_cast<double>(-size - target_.s)) : static_cast<double>(size);
  }

  Count size_at(double coordinate) const {
    const auto whole = [](double x) {
      return static_cast<Count>(std::clamp(x, 0.0, static_cast<double>(max_alpha_nodes)));
    };
    return target_.N ? -target_.s - whole(std::exp(-coordinate)) : whole(std::ceil(coordinate));
  }

  static Count harder_than(Count size) {
    return size - 1 - static_cast<Count>(least_change * std::abs(static_cast<double>(size)));
  }

  Setting resized(Setting setting, Count size) const {
    (target_.N ? setting.M : setting.N) = std::abs(size);
    return setting;
  }

  Setting with_density(Setting setting, double theta) const {
    if (!is_tuned()) return setting;
    setting.theta = theta;
    setting.links.reset();
    return setting;
  }

  /// In a search for the best number of links, a θ stands for θN of them.
  Setting made_whole(Setting setting) const {
    if (target_.best_links && !setting.links) {
      setting.links = std::llround(setting.theta * static_cast<double>(setting.N));
      setting.theta = no_value;
    }
    if (target_.best_links) setting.links = std::clamp<Count>(*setting.links, 1, setting.N);
    return setting;
  }

  /// The hardest size that meets the target with these links, by secants within a shrinking bracket.
  Plan boundary(const Setting& start, Effort effort) {
    Plan last = links_.evaluate(made_whole(start), effort);
    Plan best = last;
    // The logarithm falls from about log M at N = 0, and rises at most as fast as log M does.
    if (slope_ == 0) {
      slope_ =
          target_.N ? 0.5 : std::log(2 * static_cast<double>(start.M) / target_.error) / coordinate(start.N);
    }
    Range open = sizes_;
    for (int round = 1;; ++round) {
      const Count size = size_of(last.setting);
      if (meets(last) || !meets(best)) best = last;
      (meets(last) ? open.last : open.first) = meets(last) ? harder_than(size) : size + 1;
      if (open.empty()) return best;

      double next = coordinate(size) + excess(last) / slope_;
      // Far from the boundary the bound may be level, so N moves by no more than a factor of 4.
      if (!target_.N) next = std::clamp(next, coordinate(size) / 4, coordinate(size) * 4);
      const bool is_bracketed = open.first > sizes_.first && open.last < sizes_.last;
      if (is_bracketed && round > 4 && round % 2 == 1)
        next = (coordinate(open.first) + coordinate(open.last)) / 2;
      const Plan plan = links_.evaluate(made_whole(resized(start, open.clamp(size_at(next)))), effort);
      const double secant =
          (excess(last) - excess(plan)) / (coordinate(size_of(plan.setting)) - coordinate(size));
      // Ripples and level stretches can give any secant, so the slope changes by at most a factor of 3.
      if (std::isfinite(secant)) slope_ = std::clamp(secant, slope_ / 3, slope_ * 3);
      last = plan;
    }
  }

  /// Tunes the links and moves the size in turn, until the size gains less than 1%.
  Plan alternate(Plan plan, const std::vector<double>& thetas) {
    Plan tuned = links_.tune(plan.setting, LinkSearch::long_stride);
    for (std::size_t i = 1; i < thetas.size(); ++i) {
      const Plan other =
          links_.tune(made_whole(with_density(plan.setting, thetas[i])), LinkSearch::long_stride);
      if (other.upper < tuned.upper) tuned = other;
    }
    for (;; tuned = links_.tune(plan.setting, LinkSearch::long_stride / 2)) {
      const auto before = static_cast<double>(size_of(plan.setting));
      const Plan next = boundary(tuned.setting, Effort::rough);
      if (meets(plan) && !meets(next)) return plan;
      plan = next;
      if (before - static_cast<double>(size_of(plan.setting)) <= 0.01 * std::abs(before)) return plan;
    }
  }

  /// Tries harder sizes for as long as freshly tuned links meet the target.
  Plan improve(Plan plan) {
    Setting setting = plan.setting;
    Count size = harder_than(size_of(setting));
    for (int misses = 0; sizes_.contains(size) && misses < most_near_misses;) {
      const bool is_uneven = has_threshold(setting.rule) && setting.N <= small_network;
      if (!is_tuned() && !is_uneven) break;
      const Plan trial = retuned(resized(setting, size), is_uneven);
      setting = trial.setting;
      if (meets(trial)) {
        plan = boundary(setting, Effort::precise);
        misses = 0;
      } else if (!is_uneven || excess(trial) > near_miss) {
        break;
      } else {
        ++misses;
      }
      size = harder_than(std::min(size, size_of(plan.setting)));
    }
    return plan;
  }

  Plan retuned(const Setting& start, bool is_uneven) {
    if (!is_tuned()) return links_.evaluate(start, Effort::precise);
    const double stride = is_uneven ? LinkSearch::long_stride : LinkSearch::short_stride;
    const Plan plan = links_.evaluate(links_.tune(made_whole(start), stride).setting, Effort::precise);
    if (meets(plan) || has_threshold(start.rule) || start.N > small_network || excess(plan) > near_miss / 4)
      return plan;
    // The estimates of the other rules may have their valley a little way from that of the bound. That costs
    // a few tenths of a per cent of N, which shows only in a small network.
    const Plan tuned = links_.tune(plan.setting, LinkSearch::long_stride / 2, Effort::precise);
    return meets(tuned) ? links_.evaluate(tuned.setting, Effort::precise) : plan;
  }

  /// The plan with as few digits in θ as still meet the target.
  Plan with_few_digits(const Plan& plan) {
    if (!is_tuned() || has_links(target_)) return plan;
    for (const int digits : {3, 4, 6}) {
      Setting setting = plan.setting;
      setting.theta = round_theta(setting.theta, digits);
      if (setting.theta == plan.setting.theta) break;
      if (const Plan rounded = links_.evaluate(setting, Effort::precise); meets(rounded)) return rounded;
    }
    return plan;
  }

  Target target_;
  LinkSearch links_;
  double log_target_;
  Range sizes_;
  /// How fast the logarithm of the bound fell with the coordinate, when last seen.
  double slope_ = 0;
};

/// The capacity that the target's networks approach, and the θ at which they do. With a fixed number of
/// links, the sums of all α-nodes can be shifted alike, which makes two output values as good as the best.
Optimum limit_of(const Channel& channel, const Target& target) {
  if (std::isnan(target.theta))
    return optimum(channel, target.s, has_links(target) ? Rule::separate : target.rule);
  const double nats = capacity(channel, Binomial{target.s, target.theta}, target.rule);
  return {.capacity = nats, .theta = target.theta, .status = nats > 0 ? Status::ok : Status::zero};
}

[[noreturn]] void refuse(const Channel& channel, const Target& target, const Optimum& top) {
  if (target.N) {
    throw InvalidInput(fmt::format("no M above s = {} can meet the target error = {} with N = {}", target.s,
                                   target.error, *target.N));
  }
  require(top.status != Status::zero,
          "no N can meet the target error = {}: with s = {}, the {} capacity of {} is zero at {} theta, so a "
          "larger network cannot reach it",
          target.error, target.s, name(target.rule), channel.name(),
          std::isnan(target.theta) ? "every" : "this");
  if (target.rule == Rule::separate) {
    const std::vector<double> values =
        separate_scores(separate_values(channel, Binomial{target.s, top.theta}));
    require(
        std::ranges::max(values) < HUGE_VAL || std::ranges::min(values) == -HUGE_VAL,
        "no N can meet the target error = {} under the separate rule: with s = {}, a rare output of {} "
        "has the value log(P1/P0) = inf, so one link to it makes any node fire; the other rules can use it",
        target.error, target.s, channel.name());
  }
  const std::string cause = target.links ? fmt::format("{} links are too few", *target.links)
                                         : fmt::format("the {} capacity of {} is {:.3g} nats",
                                                       name(target.rule), channel.name(), top.capacity);
  throw LimitExceeded(fmt::format("no N up to the limit of {} can meet the target error = {}: {}",
                                  max_beta_nodes, target.error, cause));
}

}  // namespace

void validate(const Channel& channel, const Target& target) {
  require(!target.links || !target.best_links, "give a number of links or ask for the best, not both");
  validate_for_theory(channel, smallest_setting(target));
  require(target.error > 0 && target.error < 1, "error = {} must lie strictly between 0 and 1", target.error);
  if (target.error < min_target_error) {
    throw LimitExceeded(fmt::format("error = {} is below the limit of {}", target.error, min_target_error));
  }
}

Design known_design(const Channel& channel, const Target& target, const Execution& execution) {
  validate(channel, target);
  const Optimum top = limit_of(channel, target);
  const auto asymptotic_size = [&](Count alpha_nodes) {
    return alpha_nodes == target.s ? 0 : log_choose(alpha_nodes, target.s) / top.capacity;
  };
  const std::vector<double> thetas = std::isnan(target.theta)
                                         ? promising_thetas(channel, target.s, target.rule, top)
                                         : std::vector{target.theta};

  // A finite network seldom reaches half of the capacity. With none, a guess or a lucky small network may
  // still meet a loose target.
  const bool is_blind = top.status == Status::zero;
  const double guess =
      target.N   ? -top.capacity / 2 * static_cast<double>(*target.N) / static_cast<double>(target.s)
      : is_blind ? 1
                 : 2 * asymptotic_size(target.M);
  DesignSearch search(channel, target, execution);
  const Plan plan = search.run(guess, is_blind ? small_network : max_beta_nodes, thetas);
  if (!search.meets(plan)) refuse(channel, target, top);

  // The bound that `error_probability` gives a threshold rule may be a little below that of the search.
  double upper = plan.upper;
  if (const std::optional<double> threshold = plan.setting.threshold)
    upper = std::min(upper, neuronal_error(channel, plan.setting)->upper(*threshold, Tightness::full));
  return {plan.setting, upper_over_steps(upper, target.steps), asymptotic_size(plan.setting.M)};
}

}  // namespace antiphon::detail
