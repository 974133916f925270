#include "network/decoder/climb.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "network/step.hpp"

namespace antiphon::detail {
namespace {

/// How many nodes from the whole network a round tries, beside a quarter of the set's size.
constexpr std::size_t fewest_tried = 6;

/// The mean of the exponential noise in a walk. At 1 it would roughly sample the posterior, and move too
/// little.
constexpr double noise_nats = 1.8;

/// A set among a few nodes, which knows how much adding each of them would lower its cost.
class Selection {
 public:
  Selection(const Likelihood& likelihood, LinkLists nodes, std::vector<Count> inputs, std::size_t members)
      : likelihood_(likelihood),
        nodes_(std::move(nodes)),
        pools_(nodes_.transposed()),
        inputs_(std::move(inputs)),
        gains_(nodes_.rows(), -likelihood.price()),
        is_member_(nodes_.rows()) {
    std::fill_n(is_member_.begin(), members, 1);
    for (std::size_t j = 0; j < gains_.size(); ++j) {
      for (const Node k : nodes_[j]) gains_[j] += gain_at(k);
    }
  }

  bool has(std::size_t j) const { return is_member_[j] != 0; }

  /// One pass over the members. Returns whether the set changed.
  bool improve() {
    const bool any_size = !likelihood_.prior().size;
    bool changed = false;
    for (std::size_t j = 0; j < gains_.size(); ++j) {
      if (!has(j)) continue;
      toggle(j);
      const std::size_t best = best_outsider(j);
      const bool dropped = any_size && gains_[best] < -likelihood_.tolerance();
      if (!dropped) toggle(best);
      changed = changed || dropped || best != j;
    }
    for (std::size_t j = 0; any_size && j < gains_.size(); ++j) {
      while (!has(j) && gains_[j] > likelihood_.tolerance()) {
        toggle(best_outsider(j));
        changed = true;
      }
    }
    return changed;
  }

  /// Takes the steps, and returns the members of the likeliest set on the way.
  std::vector<std::size_t> walk(std::size_t members, std::size_t steps, Random& random) {
    // Under a prevalence a place may be empty, which gains nothing.
    const bool any_size = !likelihood_.prior().size;
    const std::size_t empty = gains_.size();
    std::vector<std::size_t> places(members + (any_size ? 1 : 0), empty);
    std::iota(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(members), 0);
    // Each step reads its noise from a random point of one list.
    std::vector<double> noises(2 * (empty + 1));
    for (double& noise : noises) noise = -noise_nats * std::log(random.uniform());
    std::vector<std::size_t> best = places;
    double excess = 0;  // of the cost, over that of the best
    for (std::size_t step = 0; step < steps; ++step) {
      std::size_t& place = places[step % places.size()];
      if (place != empty) {
        toggle(place);
        excess += gains_[place];
      }
      const double* const noise = noises.data() + random.below(static_cast<Count>(empty) + 2);
      place = empty;
      double top = any_size ? noise[empty] : -HUGE_VAL;
      for (std::size_t j = 0; j < empty; ++j) {
        if (gains_[j] + noise[j] <= top || has(j)) [[likely]]
          continue;
        top = gains_[j] + noise[j];
        place = j;
      }
      if (place != empty) {
        excess -= gains_[place];
        toggle(place);
      }
      if (excess >= 0) continue;
      best = places;
      excess = 0;
    }
    std::erase(best, empty);
    return best;
  }

 private:
  double gain_at(Node k) const {
    const auto u = static_cast<std::size_t>(inputs_[k]);
    return likelihood_.cost(k, u) - likelihood_.cost(k, u + 1);
  }

  /// Outsider j, unless another is clearly better.
  std::size_t best_outsider(std::size_t j) const {
    double bar = gains_[j] + likelihood_.tolerance();
    for (std::size_t other = 0; other < gains_.size(); ++other) {
      if (gains_[other] > bar && !has(other)) bar = gains_[j = other];
    }
    return j;
  }

  void toggle(std::size_t j) {
    is_member_[j] ^= 1;
    for (const Node k : nodes_[j]) {
      const double before = gain_at(k);
      inputs_[k] += has(j) ? 1 : -1;
      const double change = gain_at(k) - before;
      if (change == 0) continue;
      for (const Node other : pools_[k]) gains_[other] += change;
    }
  }

  const Likelihood& likelihood_;
  LinkLists nodes_;
  LinkLists pools_;
  std::vector<Count> inputs_;
  std::vector<double> gains_;
  std::vector<int> is_member_;
};

std::vector<Count> inputs_of(Links links, std::span<const Node> nodes) {
  return inputs(links, std::vector<Count>(nodes.begin(), nodes.end()));
}

/// The sorted members, and then the other nodes, each once.
std::vector<Node> followed_by(std::span<const Node> members, std::vector<Node> others) {
  std::ranges::sort(others);
  others.erase(std::unique(others.begin(), others.end()), others.end());
  std::vector<Node> all(members.begin(), members.end());
  std::ranges::set_difference(others, members, std::back_inserter(all));
  return all;
}

double cost_at(const Likelihood& likelihood, std::span<const Count> inputs, std::size_t members) {
  double cost = likelihood.price() * static_cast<double>(members);
  for (std::size_t k = 0; k < inputs.size(); ++k)
    cost += likelihood.cost(k, static_cast<std::size_t>(inputs[k]));
  return cost;
}

}  // namespace

std::vector<Node> largest(std::span<const double> values, std::size_t count) {
  // A heap of the best so far, with the worst on top. Among equals the earlier is better.
  const auto better = [&](Node a, Node b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  };
  std::vector<Node> best(std::min(count, values.size()));
  std::iota(best.begin(), best.end(), 0);
  if (best.empty()) return best;
  std::ranges::make_heap(best, better);
  double worst = values[best.front()];
  for (std::size_t j = best.size(); j < values.size(); ++j) {
    if (values[j] <= worst) [[likely]]
      continue;
    std::ranges::pop_heap(best, better);
    best.back() = static_cast<Node>(j);
    std::ranges::push_heap(best, better);
    worst = values[best.front()];
  }
  return best;
}

double cost_of(const Likelihood& likelihood, Links links, std::span<const Node> nodes) {
  return cost_at(likelihood, inputs_of(links, nodes), nodes.size());
}

CostedSet climb(const Likelihood& likelihood, Links links, std::span<const Node> start,
                std::span<const Node> hinted) {
  CostedSet set{{start.begin(), start.end()}};
  for (bool changed = true; changed;) {
    std::ranges::sort(set.nodes);
    std::vector<Count> u = inputs_of(links, set.nodes);
    set.cost = cost_at(likelihood, u, set.nodes.size());
    std::vector<double> gains(u.size());
    for (std::size_t k = 0; k < u.size(); ++k) {
      const auto input = static_cast<std::size_t>(u[k]);
      gains[k] = likelihood.cost(k, input) - likelihood.cost(k, input + 1);
    }
    gains = fields(links, gains);
    for (const Node j : set.nodes) gains[j] = -HUGE_VAL;
    std::vector<Node> others = largest(gains, fewest_tried + set.nodes.size() / 4);
    others.insert(others.end(), hinted.begin(), hinted.end());
    const std::vector<Node> tried = followed_by(set.nodes, std::move(others));
    Selection selection(likelihood, links.select(tried), std::move(u), set.nodes.size());
    changed = false;
    while (selection.improve()) changed = true;
    set.nodes.clear();
    for (std::size_t i = 0; i < tried.size(); ++i) {
      if (selection.has(i)) set.nodes.push_back(tried[i]);
    }
  }
  return set;
}

std::vector<Node> walk(const Likelihood& likelihood, Links links, std::span<const Node> start,
                       std::span<const Node> hinted, std::size_t steps, Random& random) {
  const std::vector<Node> tried = followed_by(start, {hinted.begin(), hinted.end()});
  Selection selection(likelihood, links.select(tried), inputs_of(links, start), start.size());
  std::vector<Node> best;
  for (const std::size_t i : selection.walk(start.size(), steps, random)) best.push_back(tried[i]);
  return best;
}

}  // namespace antiphon::detail
