#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "network/decoder/stages.hpp"
#include "network/step.hpp"

namespace antiphon::detail {
namespace {

/// Reporting a set, or sorting a candidate, takes as long as reading about this many links.
constexpr double overhead = 20;

/// Chooses nodes one at a time. With r left to choose, β-node k at input u can still reach u + t for t up to
/// r or its number of candidates, and there are two bounds on the final cost:
///
/// - Each β-node costs at least its least cost within reach, and if a given candidate is chosen, its least
///   over t ≥ 1.
/// - Each link to it lowers the cost by at most max_t [cost(u) − cost(u + t)]/t. A candidate gains at most
///   the sum of that over its links, and r candidates no more than the sum of their gains.
///
/// To choose more than half of the nodes it starts from them all, and chooses those to leave out.
class Search {
 public:
  Search(const Likelihood& likelihood, Links links, std::vector<Count> numbers, double limit, double& work,
         const FoundSet& found, const Cancellation& cancellation)
      : likelihood_(likelihood),
        numbers_(std::move(numbers)),
        nodes_(links.select(numbers_)),
        limit_(limit),
        work_(work),
        found_(found),
        cancellation_(cancellation),
        pools_(links.columns()),
        next_cost_(links.columns()) {}

  void run(std::size_t size) {
    const double prices = likelihood_.price() * static_cast<double>(size);
    if (size > numbers_.size() || prices > limit_) return;
    leaving_out_ = 2 * size > numbers_.size();
    inputs_.assign(pools_.size(), 0);
    for (const Node k : nodes_.links) inputs_[k] += leaving_out_ ? 1 : 0;
    double cost = prices;
    for (Node k = 0; k < pools_.size(); ++k) {
      cost += cost_after(k, 0);
      next_cost_[k] = cost_after(k, 1) - cost_after(k, 0);
    }
    work_ -= static_cast<double>(pools_.size() + nodes_.links.size());
    std::vector<Candidate> all(numbers_.size());
    for (Node j = 0; j < all.size(); ++j) all[j].node = j;
    branch(leaving_out_ ? numbers_.size() - size : size, cost, all);
  }

 private:
  struct Candidate {
    Node node;
    double most_gain;
  };

  /// What the bounds know of one β-node.
  struct Pool {
    double most_gain;  ///< for each link
    double penalty;    ///< what a link to it adds to its least cost
    double fall;       ///< what no further link would add to that
    std::size_t candidates;
  };

  void poll() {
    if (++polls_ % 64 == 0) cancellation_.throw_if_cancelled();
  }

  double cost_after(Node k, std::size_t links) const {
    return likelihood_.cost(k, leaving_out_ ? inputs_[k] - std::min(links, inputs_[k]) : inputs_[k] + links);
  }

  double cost_with(Node j, double cost) const {
    for (const Node k : nodes_[j]) cost += next_cost_[k];
    return cost;
  }

  void move_inputs(Node j, bool choosing) {
    for (const Node k : nodes_[j]) {
      choosing != leaving_out_ ? ++inputs_[k] : --inputs_[k];
      next_cost_[k] = cost_after(k, 1) - cost_after(k, 0);
    }
  }

  void report(double cost) {
    if (cost > limit_ || work_ <= 0) return;
    poll();
    set_.clear();
    if (leaving_out_) {
      for (Node j = 0; j < numbers_.size(); ++j) {
        if (std::ranges::count(chosen_, j) == 0) set_.push_back(numbers_[j]);
      }
    } else {
      for (const Node j : chosen_) set_.push_back(numbers_[j]);
    }
    work_ -= overhead + static_cast<double>(set_.size());
    limit_ = found_(set_, cost);
  }

  /// Fills `pools_`, and returns how far the cost can fall at most.
  double bound_pools(std::size_t left, std::span<const Candidate> candidates) {
    for (Pool& pool : pools_) pool.candidates = 0;
    for (const Candidate& candidate : candidates) {
      for (const Node k : nodes_[candidate.node]) ++pools_[k].candidates;
      work_ -= overhead + 2 * static_cast<double>(nodes_[candidate.node].size());
    }
    double fall = 0;
    for (Node k = 0; k < pools_.size(); ++k) {
      const std::size_t reach = std::min(left, pools_[k].candidates);
      const double now = cost_after(k, 0);
      double most_gain = -HUGE_VAL;
      double most = -HUGE_VAL;
      const auto consider = [&](std::size_t t) {
        most = std::max(most, now - cost_after(k, t));
        most_gain = std::max(most_gain, (now - cost_after(k, t)) / static_cast<double>(t));
      };
      // Past the top the cost is constant, so only the furthest input can give more.
      const std::size_t distinct = leaving_out_ ? reach : std::min(reach, likelihood_.top());
      for (std::size_t t = 1; t <= distinct; ++t) consider(t);
      if (distinct < reach) consider(reach);
      work_ -= 2 * static_cast<double>(distinct + 2);
      pools_[k] = {most_gain, std::max(-most, 0.0), std::max(most, 0.0), pools_[k].candidates};
      fall += pools_[k].fall;
    }
    return fall;
  }

  /// The candidates that the first bound allows, the greatest gain first.
  std::vector<Candidate> allowed(std::span<const Candidate> candidates, double slack) const {
    std::vector<Candidate> kept;
    kept.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
      double most_gain = 0;
      double penalty = 0;
      for (const Node k : nodes_[candidate.node]) {
        most_gain += pools_[k].most_gain;
        penalty += pools_[k].penalty;
      }
      if (penalty <= slack) kept.push_back({candidate.node, most_gain});
    }
    std::ranges::sort(kept, [](Candidate a, Candidate b) {
      return a.most_gain > b.most_gain || (a.most_gain == b.most_gain && a.node < b.node);
    });
    return kept;
  }

  /// The part of the sorted candidates from which `left` ≥ 1 of them could lower `cost` to the limit.
  std::span<const Candidate> sufficient(std::span<const Candidate> sorted, std::size_t left,
                                        double cost) const {
    if (sorted.size() < left) return {};
    // Gains are rounded, unlike costs.
    double lacking = cost - limit_ - likelihood_.tolerance() / 2;
    for (const Candidate& best : sorted.first(left - 1)) lacking -= best.most_gain;
    const auto end =
        std::ranges::partition_point(sorted, [&](Candidate last) { return last.most_gain >= lacking; });
    return std::span(sorted.begin(), end).size() < left ? sorted.first(0) : std::span(sorted.begin(), end);
  }

  /// The β-node that is best to branch on, if it makes fewer branches than `most`: it has few candidates, and
  /// doing without them all would use up much of the slack.
  std::optional<Node> branching_pool(double slack, double most) const {
    std::optional<Node> best;
    for (Node k = 0; k < pools_.size(); ++k) {
      const Pool& pool = pools_[k];
      if (pool.fall <= 0) continue;
      const double branches = static_cast<double>(pool.candidates) * std::max(1.0, slack / pool.fall);
      if (branches >= most) continue;
      most = branches;
      best = k;
    }
    return best;
  }

  void choose(Node j, std::size_t left, double cost, std::span<const Candidate> later) {
    cost = cost_with(j, cost);
    chosen_.push_back(j);
    move_inputs(j, true);
    branch(left - 1, cost, later);
    move_inputs(j, false);
    chosen_.pop_back();
    work_ -= 4 * static_cast<double>(nodes_[j].size());
  }

  void choose_last(double cost, std::span<const Candidate> candidates) {
    for (const Candidate& candidate : candidates) {
      work_ -= 1 + static_cast<double>(nodes_[candidate.node].size());
      chosen_.push_back(candidate.node);
      report(cost_with(candidate.node, cost));
      chosen_.pop_back();
    }
  }

  /// Reports the sets that add `left` of the candidates to those chosen.
  void branch(std::size_t left, double cost, std::span<const Candidate> candidates) {
    if (left == 0) return report(cost);
    if (left == 1) return choose_last(cost, candidates);
    std::vector<Candidate> kept;
    while (candidates.size() >= left && work_ > 0) {
      poll();
      const double least = cost - bound_pools(left, candidates);
      if (least > limit_) return;
      kept = allowed(candidates, limit_ - least);
      kept.resize(sufficient(kept, left, cost).size());
      const auto after = [&](std::size_t i) {
        return sufficient(std::span(kept).subspan(i + 1), left - 1, cost - kept[i].most_gain);
      };
      // Either the member with the greatest gain is one of the first few, or some member is linked to a
      // β-node whose cost has far to fall.
      std::size_t first = 0;
      while (first < kept.size() && !after(first).empty()) ++first;
      const std::optional<Node> pool = branching_pool(limit_ - least, static_cast<double>(first));
      if (!pool) {
        for (std::size_t i = 0; i < first && least <= limit_ && work_ > 0; ++i)
          choose(kept[i].node, left, cost, after(i));
        return;
      }
      const auto is_linked = [&](Candidate candidate) {
        return std::ranges::count(nodes_[candidate.node], *pool) > 0;
      };
      std::vector<Candidate> linked_first;
      std::ranges::copy_if(kept, std::back_inserter(linked_first), is_linked);
      const auto linked = std::ssize(linked_first);
      std::ranges::remove_copy_if(kept, std::back_inserter(linked_first), is_linked);
      kept = std::move(linked_first);
      const auto unlinked = kept.begin() + linked;
      for (auto next = kept.begin(); next != unlinked && least <= limit_ && work_ > 0; ++next)
        choose(next->node, left, cost, {next + 1, kept.end()});
      candidates = {unlinked, kept.end()};
    }
  }

  const Likelihood& likelihood_;
  std::vector<Count> numbers_;  ///< the network's numbers for `nodes_`
  LinkLists nodes_;
  double limit_;
  double& work_;
  const FoundSet& found_;
  const Cancellation& cancellation_;
  bool leaving_out_ = false;
  std::vector<Pool> pools_;
  std::vector<std::size_t> inputs_;
  std::vector<double> next_cost_;  ///< of one more link to each β-node
  std::vector<Node> chosen_;
  std::vector<Count> set_;
  Count polls_ = 0;
};

}  // namespace

bool list_sets(const Likelihood& likelihood, Links links, double limit, double& work, const FoundSet& found,
               const Cancellation& cancellation) {
  // The first bound rules out most nodes before their links are listed.
  std::vector<double> penalties(links.columns(), HUGE_VAL);
  for (std::size_t k = 0; k < penalties.size(); ++k) {
    for (std::size_t u = 1; u <= likelihood.top(); ++u)
      penalties[k] = std::min(penalties[k], likelihood.cost(k, u));
  }
  penalties = fields(links, penalties);
  const double least_prices =
      std::min(likelihood.price(), likelihood.price() * static_cast<double>(links.rows()));
  std::vector<Count> numbers;
  for (Node j = 0; j < penalties.size(); ++j) {
    if (penalties[j] + least_prices <= limit) numbers.push_back(j);
  }
  const std::optional<std::size_t> known = likelihood.prior().size;
  const std::size_t largest = known.value_or(numbers.size());
  Search search(likelihood, links, std::move(numbers), limit, work, found, cancellation);
  for (std::size_t size = known.value_or(0); size <= largest && work > 0; ++size) search.run(size);
  return work > 0;
}

}  // namespace antiphon::detail
