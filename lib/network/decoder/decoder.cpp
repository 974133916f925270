#include "network/decoder/decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "antiphon/decode.hpp"
#include "network/step.hpp"
#include "network/values.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

// The numbers from here on trade errors against time, and were tuned by experiment. No bound rests on them.

constexpr PropagationEffort quick{.dismissed = 0.1, .sweeps = 6, .damping = 0.1, .settled = 0.1};
constexpr PropagationEffort thorough{.dismissed = 0.005, .sweeps = 25, .damping = 0.2, .settled = 0.05};
constexpr PropagationEffort for_restarts{.dismissed = 1e-4, .sweeps = 30, .damping = 0.1, .settled = 0.02};
constexpr int most_restarts = 4;
constexpr double dismissed_share = 0.008;
constexpr PropagationEffort for_posteriors{.dismissed = 0, .sweeps = 100, .damping = 0.5, .settled = 1e-3};

/// Links are dense where θ and the mean input are above these.
constexpr double dense_theta = 0.25;
constexpr double dense_input = 1.5;

/// A climb tries the nodes with at least this belief.
constexpr double hinted_belief = 0.005;

/// Beliefs are sure of a set of n nodes if they expect fewer than `base + n·share` of them to be wrong.
constexpr double doubt_base = 0.3;
constexpr double doubt_share = 0.04;

/// A set stands out if it costs so much less than an accident would.
constexpr double standing_nats = 6;

/// Walks are among the nodes that look best alone, and those that belief propagation favours.
constexpr std::size_t walked_alone = 70;
constexpr std::size_t walked_believed = 50;
constexpr std::size_t walked_per_member = 4;
constexpr int most_walks = 3;

Prior prior_of(const Setting& setting) {
  const auto M = static_cast<double>(setting.M);
  const double share = setting.prevalence.value_or(static_cast<double>(setting.s) / M);
  Prior prior{.odds = share / (1 - share)};
  if (!setting.prevalence) prior.size = static_cast<std::size_t>(setting.s);
  if (share == 0 || share == 1) prior.size = static_cast<std::size_t>(share * M);
  return prior;
}

}  // namespace

DecoderPlan::DecoderPlan(const OutputSampler& sampler, const Setting& setting, Count largest_input)
    : prior(prior_of(setting)),
      theta(link_density(setting)),
      top(static_cast<std::size_t>(std::min(sampler.rows().last, largest_input))) {
  const auto N = static_cast<double>(setting.N);
  const auto M = static_cast<double>(setting.M);
  const double links = N * M * theta;
  const Count others = setting.prevalence ? setting.M - 1 : std::max<Count>(setting.s - 1, 0);
  const double each = theta * setting.prevalence.value_or(1);
  other_input = binomial_row({0, static_cast<Count>(top)}, others, each);
  other_input.back() = binomial_at_least(static_cast<Count>(top), others, each).yes;

  const auto size = static_cast<Count>(prior.size.value_or(0));
  const double sets = std::round(std::exp(prior.size ? log_choose(setting.M, size) : M * std::numbers::ln2));
  prior_nats = prior.size ? log_choose(setting.M, size) : M * std::log1p(prior.odds);
  exact = sets <= max_searched_sets && N * sets <= max_search_work;
  // Belief propagation keeps a law of the input for each likely node of a β-node. The beliefs add up to s.
  const double excited = prior.size ? static_cast<double>(size) : M * setting.prevalence.value_or(1);
  const double likely = std::min(M, excited * (1 + 1 / lumped_odds));
  dense = theta > dense_theta && static_cast<double>(size) * theta > dense_input &&
          likely * static_cast<double>(size) <= max_decoded_links;
  require_within_limit("a β-node's likely nodes × its largest input under the efficient rule",
                       likely * theta * static_cast<double>(top), max_decoded_links);
  require_within_limit("the number of links under the efficient rule", dense ? N * M : links,
                       max_decoded_links);
  if (sampler.channel().values().empty())
    require_within_limit("N × the largest input under the efficient rule", N * static_cast<double>(top),
                         max_decoded_links);
  // Two words for each message, and for each term of the laws and of a continuous output's weights.
  const double terms = likely * (dense ? excited : theta * static_cast<double>(top));
  bytes = 16 * ((dense ? N * M : links) + terms + N * static_cast<double>(top));
  // Measured roughly: the screening, the sweeps, and branch and bound, whose bounds skip most of the sets.
  seconds = 1e-9 * (5000 + 20 * (N + M) + links * (top > 1 ? 40 : 4) +
                    (exact ? std::pow(sets, 0.75) * (1 + N * theta) / 4 : 0));
}

Decoder::Decoder(const DecoderPlan& plan, const OutputSampler& sampler, Links links,
                 std::span<const double> outcomes, Random& random, const Cancellation& cancellation)
    : plan_(plan),
      links_(links),
      random_(random),
      cancellation_(cancellation),
      likelihood_(sampler, outcomes, plan.top, plan.prior, links.rows()) {
  screen();
}

/// The separate rule: a link to k multiplies a node's odds by P₁(y_k)/P₀(y_k). On two outputs that is two
/// counts of bits for each node.
void Decoder::screen() {
  struct Kind {
    double message;
    double score;
    double log_chance;  ///< of the outcome, on the scale of its weights
    double log_mean;    ///< of the factor for a random node, which the odds are taken against
  };
  std::vector<Kind> kinds;
  for (Node kind = 0; kind < likelihood_.kind_count(); ++kind) {
    const std::span<const double> weights = likelihood_.weights(kind);
    double without = weights.back();
    double with = weights.back();
    for (std::size_t u = 0; u + 1 < weights.size() && u < plan_.other_input.size(); ++u) {
      without += plan_.other_input[u] * (weights[u] - weights.back());
      with += plan_.other_input[u] * (weights[u + 1] - weights.back());
    }
    // Sums of so few digits are exact in any order, and so the same on bits and on lists.
    const double score = std::round(std::log(with / without) * 0x1p20) * 0x1p-20;
    kinds.push_back({without / with, score, std::log(std::lerp(without, with, plan_.theta)),
                     std::log1p(plan_.theta * (with / without - 1))});
  }
  double base = std::log(plan_.prior.odds);
  accidental_cost_ = -plan_.prior_nats;
  std::vector<double> scores(links_.columns());
  screening_.messages.resize(scores.size());
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const Kind& kind = kinds[likelihood_.kinds()[k]];
    screening_.messages[k] = kind.message;
    scores[k] = kind.score;
    // With s known, a β-node also speaks to the nodes that it is not linked to.
    if (plan_.prior.size) base -= kind.log_mean;
    accidental_cost_ -= kind.log_chance;
  }
  screening_.log_odds = fields(links_, scores);
  for (double& of_node : screening_.log_odds) of_node += base;
}

/// All but the least likely nodes, whose chances add up to at most `dismissed`. At least s remain.
std::vector<Count> Decoder::shortlist(double dismissed) const {
  const std::vector<double>& log_odds = screening_.log_odds;
  constexpr std::size_t bins = 128;
  constexpr double bin_nats = 0.25;
  const auto bin_of = [](double of_node) {
    return static_cast<int>(std::min(std::max(-of_node / bin_nats, 0.0), bins - 1.0));
  };
  std::array<Node, bins> counts{};
  for (const double of_node : log_odds) ++counts[bin_of(of_node)];
  int last = bins - 1;
  std::size_t kept = log_odds.size();
  for (double odds = std::exp(-bin_nats * (bins - 0.5)); last > 0; odds *= std::exp(bin_nats)) {
    dismissed -= odds * counts[last];
    if (dismissed <= 0 || kept - counts[last] < plan_.prior.size.value_or(0)) break;
    kept -= counts[last--];
  }
  // Each node is written and then kept or not, since a branch would often be mispredicted.
  std::vector<Count> nodes(kept);
  for (Count j = 0, count = 0; count < std::ssize(nodes); ++j) {
    nodes[count] = j;
    count += bin_of(log_odds[j]) <= last ? 1 : 0;
  }
  return nodes;
}

Beliefs Decoder::propagate(const PropagationEffort& effort) {
  return propagate_beliefs(likelihood_, links_, shortlist(effort.dismissed), screening_, plan_.dense, effort,
                           random_, cancellation_);
}

/// Whether nothing can be likelier, or the set fits far better than an accident would.
bool Decoder::stands_out(const CostedSet& set) const {
  return (plan_.prior.size && set.cost == 0) || set.cost < accidental_cost_ - standing_nats;
}

/// Climbs from the set that the beliefs favour. It is `sure` if they had little doubt and few swaps helped.
CostedSet Decoder::climb_from(const Beliefs& beliefs, std::vector<Count> hinted, bool& sure) const {
  const auto likely = std::ranges::count_if(beliefs.chances, [](double chance) { return chance > 0.5; });
  std::vector<Count> start;
  double doubt = 0;
  for (const Count i : largest(beliefs.chances, plan_.prior.size.value_or(likely))) {
    start.push_back(beliefs.nodes[i]);
    doubt += 1 - beliefs.chances[i];
  }
  std::ranges::sort(start);
  for (std::size_t i = 0; i < beliefs.nodes.size(); ++i) {
    if (beliefs.chances[i] > hinted_belief) hinted.push_back(beliefs.nodes[i]);
  }
  CostedSet reached = climb(likelihood_, links_, start, hinted);
  for (const Count j : reached.nodes) doubt += std::ranges::binary_search(start, j) ? 0 : 1;
  sure = beliefs.converged && doubt < doubt_base + doubt_share * static_cast<double>(start.size());
  return reached;
}

CostedSet Decoder::guess() {
  const std::optional<std::size_t> size = plan_.prior.size;
  if (size == std::size_t{0} || size == links_.rows())
    return climb(likelihood_, links_, largest(screening_.log_odds, size.value_or(0)), {});
  bool sure = false;
  // Swaps bring back a few of many excited nodes for less than a longer shortlist would cost.
  PropagationEffort first = quick;
  first.dismissed = std::max(quick.dismissed, dismissed_share * static_cast<double>(size.value_or(0)));
  CostedSet best = climb_from(propagate(first), {}, sure);
  if (plan_.exact || (size && best.cost == 0) || (sure && stands_out(best))) return best;

  const Beliefs beliefs = propagate(thorough);
  CostedSet second = climb_from(beliefs, best.nodes, sure);
  const bool confirmed = sure || std::abs(second.cost - best.cost) < likelihood_.tolerance();
  if (second.cost < best.cost) best = std::move(second);
  if (confirmed && stands_out(best)) return best;

  // An impossible set is certainly wrong, and propagation in another order often does better.
  for (int run = 0; run < most_restarts && best.cost > likelihood_.most_possible(); ++run) {
    CostedSet next = climb_from(propagate(for_restarts), best.nodes, sure);
    if (next.cost < best.cost) best = std::move(next);
  }
  if (size && best.cost == 0) return best;

  std::vector<Count> hinted = largest(screening_.log_odds, walked_alone);
  for (const Count i : largest(beliefs.chances, walked_believed + walked_per_member * best.nodes.size()))
    hinted.push_back(beliefs.nodes[i]);
  for (int round = 0; round < most_walks; ++round) {
    cancellation_.throw_if_cancelled();
    best = climb(likelihood_, links_, walk(likelihood_, links_, best.nodes, hinted, random_), {});
    if (stands_out(best)) break;
  }
  return best;
}

Decoder::Proof Decoder::prove(CostedSet& best, Count most_ties, double work) {
  const double tolerance = likelihood_.tolerance();
  Count ties = 0;
  const auto limit = [&] {
    return std::min(best.cost + (ties < most_ties ? tolerance : -tolerance), likelihood_.most_possible());
  };
  const auto found = [&](std::span<const Count> nodes, double cost) {
    if (cost <= best.cost - tolerance) {
      best.cost = cost;
      ties = 0;
    }
    if (random_.below(++ties) == 0) best.nodes.assign(nodes.begin(), nodes.end());
    return limit();
  };
  if (plan_.exact) work = HUGE_VAL;
  const bool finished = work > 0 && list_sets(likelihood_, links_, limit(), work, found, cancellation_);
  std::ranges::sort(best.nodes);
  return {finished, ties};
}

std::vector<double> Decoder::posteriors(const CostedSet& best, double work) {
  // Sums over the sets within a growing margin of the best. They are trusted once the last nats add little.
  constexpr std::array margins{9.0, 13.0, 20.0, 45.0};
  constexpr double last_nats = 2;
  constexpr double little = 0.05;
  std::vector<double> chances;
  for (const double margin : margins) {
    const double limit = std::min(best.cost + margin + likelihood_.tolerance(), likelihood_.most_possible());
    std::vector<double> sums(links_.rows());
    double total = 0;
    double outermost = 0;
    const auto add = [&](std::span<const Count> nodes, double cost) {
      const double weight = std::exp(std::min(best.cost - cost, never_nats));
      for (const Count j : nodes) sums[j] += weight;
      total += weight;
      if (cost > best.cost + margin - last_nats) outermost += weight;
      return limit;
    };
    if (!list_sets(likelihood_, links_, limit, work, add, cancellation_)) break;
    for (double& sum : sums) sum /= total;
    if (outermost <= little * total) chances = std::move(sums);
    if (limit == likelihood_.most_possible()) break;
  }
  return chances.empty() ? propagate(for_posteriors).chances : chances;
}

}  // namespace antiphon::detail
