#include "finite/rivals/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "antiphon/efficient_bounds.hpp"
#include "antiphon/exceptions.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/bounds.hpp"
#include "finite/rivals/leads.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/order.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// 1 − 1/C(M, s): the error of a guess.
double guessing_error(const Setting& setting) { return 0 - std::expm1(-log_choose(setting.M, setting.s)); }

/// Whether the outputs play no part.
bool is_guess(const Setting& setting) {
  return setting.M == setting.s || setting.theta == 0 || setting.theta == 1;
}

std::optional<Bracket> exact_error(const Channel& channel, const Setting& setting) {
  if (is_guess(setting)) return Bracket{guessing_error(setting), guessing_error(setting)};
  return setting.s == 1 ? single_excited_error(channel, setting) : std::nullopt;
}

/// The winner rule errs exactly when a single swap raises the score, so only r = 1 counts.
class Winner {
 public:
  Winner(const Channel& channel, const Setting& setting)
      : channel_(channel), setting_(setting), swaps_(setting, 1) {
    fit(Depth::shallow);
  }

  double estimate() const { return reported_upper(swaps_.log_estimate()); }

  double upper() {
    if (const Depth depth = depth_for(swaps_.log_each(), setting_.N); depth != outputs_.depth) fit(depth);
    double log_each = log_subset_bound(outputs_, setting_, swaps_).value_or(0);
    // Gallager's bound has no margin for cells, but serves for discrete outputs however large N is.
    if (outputs_.cell_errors.empty())
      log_each = std::min(log_each, log_add(swaps_.log_each(), outputs_.log_left_out(setting_.N)));
    const double own = reported_upper(swaps_.log_subsets + log_each);
    try {
      // Whenever a threshold picks out the excited nodes, they are the s largest.
      const auto neuronal = neuronal_error(channel_, setting_);
      return std::min(own, neuronal->upper(neuronal->best().threshold, Tightness::quick));
    } catch (const LimitExceeded&) {
      return own;
    }
  }

  double lower(const Execution& execution) const {
    return second_moment_bound(outputs_, setting_, {&swaps_, 1}, execution);
  }

 private:
  void fit(Depth depth) {
    outputs_ = winner_outputs(channel_, setting_, depth);
    swaps_.gallager = fit_scale(outputs_, setting_.N, swaps_.log_rivals);
  }

  const Channel& channel_;
  const Setting& setting_;
  ScoredOutputs outputs_{};
  Swaps swaps_;
};

/// A few values of r stand for the rest.
double efficient_estimate(const Channel& channel, const Setting& setting) {
  const Count most = std::min(setting.s, setting.M - setting.s);
  double log_sum = log_zero;
  for (Count last = 0; const Count r : {Count{1}, most - most / 2, most - most / 4, most - most / 8, most}) {
    if (r > last) log_sum = log_add(log_sum, efficient_swaps(channel, setting, r, 0.01).log_estimate());
    last = r;
  }
  return reported_upper(log_sum);
}

/// Below about this ρ, the rivals of one class seldom win alone.
bool win_together(const Swaps& swaps) { return swaps.gallager.rho < 0.7; }

/// About what a class adds to the second-moment bound. If its rivals win together, each of their r² or so
/// ways to overlap swells the second moment.
double log_worth(const Swaps& swaps) {
  return swaps.log_estimate() - (win_together(swaps) ? 2 * std::log(static_cast<double>(swaps.r)) : 0);
}

/// The few classes of rivals that are most worth counting, in that order.
std::vector<Swaps> likeliest_swaps(const Channel& channel, const Setting& setting) {
  constexpr std::size_t most_classes = 5;
  const double log_least_share = std::log(0.05);
  std::vector<Swaps> found;
  double log_most = log_zero;
  const auto matters = [&](const Swaps& swaps) { return log_worth(swaps) >= log_most + log_least_share; };
  // The chances fall from r = 1. At the other end they may first rise, as many rivals keep a few nodes.
  Range open{1, std::min(setting.s, setting.M - setting.s)};
  for (const bool upwards : {true, false}) {
    for (std::size_t i = 0; i < (upwards ? 3 : 2 * most_classes) && !open.empty(); ++i) {
      const Swaps& swaps =
          found.emplace_back(efficient_swaps(channel, setting, upwards ? open.first++ : open.last--));
      log_most = std::max(log_most, log_worth(swaps));
      if (!matters(swaps) && (upwards || i > 0)) break;
    }
  }
  std::vector<double> ranks(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) ranks[i] = -log_worth(found[i]);
  std::vector<Swaps> chosen;
  for (const std::size_t i : increasing_order(ranks)) {
    // Where distant rivals tend to win together, a converse is better on a normal output, and far cheaper.
    if (channel.is_continuous() && found[i].r > 4 && win_together(found[i])) continue;
    if (matters(found[i]) && chosen.size() < most_classes) chosen.push_back(found[i]);
  }
  return chosen;
}

double efficient_lower(const Channel& channel, const Setting& setting, const Execution& execution) {
  const std::vector<Swaps> candidates = likeliest_swaps(channel, setting);
  // What the stand-in for a continuous output may take from the bound, in nats.
  constexpr double grid_loss = 0.08;
  double tolerance = 1;
  for (const Swaps& swaps : candidates) tolerance = std::min(tolerance, swaps.tolerance(grid_loss));
  const ScoredOutputs outputs =
      likelihoods(channel, {setting.s, setting.theta}, Depth::shallow, {Resolution::finer, tolerance});
  return second_moment_bound(with_exact_ties(outputs, setting.N), setting, candidates, execution);
}

/// The best of the bounds that hold for every rule, if it is above the known lower bound.
double converse(const Channel& channel, const Setting& setting, Bracket known, const Execution& execution) {
  // The bounds change slowly with r, so large values are sampled.
  constexpr Count every_r_below = 16;
  std::vector<Count> swaps;
  for (Count r = 1; r < setting.s; r += r < every_r_below ? 1 : r / 3) swaps.push_back(r);
  swaps.push_back(setting.s);
  try {
    const Converses found = find_converses(channel, setting, swaps, known.lower, execution);
    // The counting bound gives up this much for the outputs that its rows leave out.
    const bool may_count = known.upper > static_cast<double>(setting.N) * left_out(Depth::shallow);
    return std::max(
        {found.fano, found.meta_converse, found.tilted, may_count ? counting_bound(channel, setting) : 0});
  } catch (const LimitExceeded&) {
    // The tables are too large, and the bracket does without these bounds.
    return 0;
  }
}

double best_efficient_upper(const Channel& channel, const Setting& setting, const Execution& execution) {
  const double sum =
      efficient_upper(without_density(channel, setting.s, Resolution::coarser), setting, execution);
  return std::min(std::max(sum, negligible_error), guessing_error(setting));
}

}  // namespace

void require_rival_size(const Setting& setting) {
  if (setting.rule == Rule::efficient)
    require_within_limit("s under the efficient rule", static_cast<double>(setting.s), max_efficient_excited);
}

double rival_upper(const Channel& channel, const Setting& setting, Effort effort,
                   const Execution& execution) {
  const bool is_winner = setting.rule == Rule::winner;
  if (effort == Effort::rough && !is_guess(setting))
    return std::min(is_winner ? Winner(channel, setting).estimate() : efficient_estimate(channel, setting),
                    guessing_error(setting));
  if (const std::optional<Bracket> exact = exact_error(channel, setting)) return exact->upper;
  return is_winner ? Winner(channel, setting).upper() : best_efficient_upper(channel, setting, execution);
}

Bracket rival_error(const Channel& channel, const Setting& setting, const Execution& execution) {
  if (const std::optional<Bracket> exact = exact_error(channel, setting)) return *exact;
  std::optional<Winner> winner;
  if (setting.rule == Rule::winner) winner.emplace(channel, setting);
  const double upper =
      winner ? winner->upper() : best_efficient_upper(channel, setting, part_of(execution, 0, 0.4));
  if (upper <= negligible_error) return {0, upper};

  const Execution part = part_of(execution, 0.4, 0.8);
  const double lower =
      winner ? winner->lower(part)
             : efficient_lower(without_density(channel, setting.s, Resolution::finer), setting, part);
  const double best = std::max(lower, converse(channel, setting, {lower, upper}, part_of(execution, 0.8, 1)));
  // Bounds that meet may cross by their rounding.
  return {best < upper * (1 + 1e-9) ? std::min(best, upper) : best, upper};
}

}  // namespace antiphon::detail
