#include "antiphon/design.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/error.hpp"
#include "antiphon/optimum.hpp"
#include "finite/known_channel.hpp"
#include "finite/rivals/rivals.hpp"
#include "finite/tuner.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/lattice.hpp"
#include "optimum/grid.hpp"

namespace antiphon {
namespace {

using namespace detail;

/// Up to this N the bound is so uneven that a network may succeed where a slightly larger one fails.
constexpr Count small_network = 128;
constexpr Count most_near_misses = 8;

/// The θ of the capacity's highest peak, and of others that may overtake it in a finite network.
std::vector<double> promising_thetas(const Channel& channel, const Target& target, const Optimum& top) {
  constexpr double least_share = 0.4;
  constexpr double affordable_cells = 2e7;
  const std::vector<double> grid =
      Grid(state_of(channel), target.s).loads(least_share * top.capacity, affordable_cells).values;
  std::vector<double> nats(grid.size());
  capacity(channel, target.s, grid, nats, target.rule);

  std::vector<double> thetas{top.theta};
  if (top.status == Status::tie) thetas.insert(thetas.end(), top.ties.begin(), top.ties.end());
  for (std::size_t i = 1; i + 1 < grid.size(); ++i) {
    const bool is_peak = nats[i] > nats[i - 1] * (1 + 1e-9) && nats[i] >= nats[i + 1];
    const bool is_known =
        std::ranges::any_of(thetas, [&](double x) { return grid[i - 1] < x && x < grid[i + 1]; });
    if (is_peak && !is_known && nats[i] > least_share * top.capacity) thetas.push_back(grid[i]);
  }
  return thetas;
}

class Search {
 public:
  Search(const Channel& channel, const Target& target, const Execution& execution)
      : tuner_(channel, target, execution),
        // The margin keeps rounding from putting the reported bound above the target.
        log_target_(std::log(-std::expm1(std::log1p(-target.error) / static_cast<double>(target.steps))) -
                    1e-12) {}

  Tuner& tuner() { return tuner_; }
  bool meets(const Plan& plan) const { return plan.log_upper <= log_target_; }

  /// Some plan that meets the target, growing N from a first guess.
  std::optional<Plan> grow(Count beta_nodes, double theta, Count most) {
    const Count position = position_of(theta);
    for (;; beta_nodes = std::min(beta_nodes + beta_nodes / 2 + 1, most)) {
      if (meets(tuner_.at(beta_nodes, position, Effort::rough))) {
        const Plan plan = tuner_.at(beta_nodes, position, Effort::precise);
        if (meets(plan)) return shrink(plan);
      }
      if (beta_nodes == most) return {};
    }
  }

  /// Takes away β-nodes for as long as a fresh search from this θ still meets the target.
  Plan improve(const Plan& start, double theta) {
    Plan plan = start;
    Count position = position_of(theta);
    double stride = 0.3;
    for (Count beta_nodes = plan.N - 1; beta_nodes >= 1;) {
      const Plan trial = tuner_.tune(beta_nodes, position, stride);
      position = trial.position;
      stride = beta_nodes <= small_network ? 0.3 : 0.03;
      if (meets(trial)) {
        plan = shrink(trial);
      } else if (!is_near_miss(trial) || plan.N - beta_nodes == most_near_misses) {
        break;
      }
      beta_nodes = std::min(beta_nodes, plan.N) - 1;
    }
    return plan;
  }

 private:
  /// Whether whole thresholds may yet favour a network with fewer nodes.
  bool is_near_miss(const Plan& plan) const {
    return plan.threshold && plan.N <= small_network && plan.log_upper < log_target_ + 0.3;
  }

  /// A plan with the same θ that just meets the target.
  Plan shrink(const Plan& start) {
    Plan plan = start;
    std::map<Count, double> seen{{plan.N, plan.log_upper}};
    const auto excess = [&](double size) {
      const auto [place, fresh] = seen.try_emplace(std::llround(size));
      if (fresh) {
        const Plan trial = tuner_.at(place->first, plan.position, Effort::precise);
        if (meets(trial) && trial.N < plan.N) plan = trial;
        place->second = trial.log_upper;
      }
      return std::max(place->second, -700.0) - log_target_;
    };
    // The bound's logarithm falls at least about in proportion to N.
    const auto size = static_cast<double>(plan.N);
    double step =
        std::clamp(std::ceil(size * excess(size) / (excess(size) + log_target_)), 1.0, std::ceil(size / 3));
    for (; plan.N > 1; step *= 2) {
      const auto high = static_cast<double>(plan.N);
      const double low = std::max(high - step, 1.0);
      if (excess(low) > 0) {
        find_root(excess, low, high, 0, 1);
        break;
      }
    }
    return plan;
  }

  Tuner tuner_;
  double log_target_;
};

/// The plan with as few digits in θ as still meet the target, and the bound that `error_probability` gives
/// it.
Design finish(const Channel& channel, const Target& target, const Tuner& tuner, const Plan& plan) {
  for (const int digits : {3, 4, 6, 17}) {
    Setting setting = tuner.setting(plan.N, round_to_digits(theta_at(plan.position), digits));
    const ErrorProbability found = known_error(channel, setting);
    setting.threshold = found.threshold;
    if (found.error.upper <= target.error) return {setting, found.error.upper};
  }
  throw NotConverged("the network that the search found does not meet the target");
}

}  // namespace

void detail::validate(const Channel& channel, const Target& target) {
  const Setting smallest{
      .M = target.M, .s = target.s, .theta = 0, .rule = target.rule, .steps = target.steps};
  antiphon::validate(channel, smallest);
  require_rival_size(smallest);
  require(target.error > 0 && target.error < 1, "error = {} must lie strictly between 0 and 1", target.error);
  if (target.error < min_target_error) {
    throw LimitExceeded(fmt::format("error = {} is below the limit of {}", target.error, min_target_error));
  }
}

Design detail::known_design(const Channel& channel, const Target& target, const Execution& execution) {
  validate(channel, target);
  const Optimum top = optimum(channel, target.s, target.rule);
  const double nats = log_choose(target.M, target.s);
  const double asymptotic = nats == 0 ? 0 : nats / top.capacity;
  Search search(channel, target, execution);

  std::optional<Plan> plan;
  std::vector<double> thetas{0.5};
  if (nats == 0 || top.status == Status::zero) {
    // Even so, a guess or a lucky small network may meet a loose target.
    plan = search.grow(1, 0.5, small_network);
    require(plan.has_value(),
            "no N can meet the target error = {}: with s = {}, the {} capacity of {} is zero at every theta, "
            "so a "
            "larger network cannot reach it",
            target.error, target.s, name(target.rule), channel.name());
  } else {
    thetas = promising_thetas(channel, target, top);
    const double guess = std::clamp(asymptotic, 1.0, static_cast<double>(max_beta_nodes));
    plan = search.grow(std::llround(guess), top.theta, max_beta_nodes);
  }
  if (!plan) {
    throw LimitExceeded(
        fmt::format("no N up to the limit of {} can meet the target error = {}: the {} capacity of {} is "
                    "only {:.3g} nats",
                    max_beta_nodes, target.error, name(target.rule), channel.name(), top.capacity));
  }
  for (const double theta : thetas) plan = search.improve(*plan, theta);

  Design found = finish(channel, target, search.tuner(), *plan);
  found.asymptotic_N = asymptotic;
  return found;
}

}  // namespace antiphon
