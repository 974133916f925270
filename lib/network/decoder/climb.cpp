// Local search among the sets: a climb by single swaps, and a random walk.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "network/decoder/stages.hpp"
#include "network/step.hpp"
#include "network/values.hpp"

namespace antiphon::detail {
namespace {

/// How many nodes from the whole network a round tries, beside a quarter of the set's size.
constexpr std::size_t fewest_tried = 6;

/// The mean of the exponential noise in a walk. At 1 it would roughly sample the posterior, and so move
/// too little.
constexpr double noise_nats = 1.8;
constexpr std::size_t walk_steps = 200;

/// A set among a few nodes, which knows how much adding each of them would lower its cost.
class Selection {
 public:
  /// Among the increasing `members`, which give these inputs, and the `others`.
  Selection(const Likelihood& likelihood, Links links, std::span<const Count> members,
            std::vector<Count> inputs, std::vector<Count> others)
      : likelihood_(likelihood), numbers_(members.begin(), members.end()), inputs_(std::move(inputs)) {
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    std::ranges::set_difference(others, members, std::back_inserter(numbers_));
    nodes_ = links.select(numbers_);
    pools_ = nodes_.transposed();
    is_member_.resize(numbers_.size());
    std::fill_n(is_member_.begin(), members.size(), 1);
    gains_.assign(numbers_.size(), -likelihood.price());
    for (std::size_t j = 0; j < gains_.size(); ++j) {
      for (const Node k : nodes_[j]) gains_[j] += likelihood.gain(k, inputs_[k]);
    }
  }

  std::vector<Count> members() const {
    std::vector<Count> found;
    for (std::size_t j = 0; j < numbers_.size(); ++j) {
      if (has(j)) found.push_back(numbers_[j]);
    }
    return found;
  }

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

  /// From the set of the first `members` nodes, returns the likeliest set on the way.
  std::vector<Count> walk(std::size_t members, Random& random) {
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
    for (std::size_t step = 0; step < walk_steps; ++step) {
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
    std::vector<Count> found;
    for (const std::size_t j : best) {
      if (j != empty) found.push_back(numbers_[j]);
    }
    return found;
  }

 private:
  bool has(std::size_t j) const { return is_member_[j] != 0; }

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
      const double before = likelihood_.gain(k, inputs_[k]);
      inputs_[k] += has(j) ? 1 : -1;
      const double change = likelihood_.gain(k, inputs_[k]) - before;
      if (change == 0) continue;
      for (const Node other : pools_[k]) gains_[other] += change;
    }
  }

  const Likelihood& likelihood_;
  std::vector<Count> numbers_;  ///< the network's numbers for `nodes_`
  LinkLists nodes_;
  LinkLists pools_;
  std::vector<Count> inputs_;
  std::vector<double> gains_;
  std::vector<int> is_member_;
};

}  // namespace

CostedSet climb(const Likelihood& likelihood, Links links, std::vector<Count> start,
                std::span<const Count> hinted) {
  for (std::vector<Count> set = std::move(start);;) {
    std::ranges::sort(set);
    std::vector<Count> u = inputs(links, set);
    const double cost = likelihood.set_cost(u, set.size());
    std::vector<double> gains(u.size());
    for (std::size_t k = 0; k < u.size(); ++k) gains[k] = likelihood.gain(k, u[k]);
    gains = fields(links, gains);
    for (const Count j : set) gains[j] = -HUGE_VAL;
    std::vector<Count> others = largest(gains, fewest_tried + set.size() / 4);
    others.insert(others.end(), hinted.begin(), hinted.end());
    Selection selection(likelihood, links, set, std::move(u), std::move(others));
    if (!selection.improve()) return {std::move(set), cost};
    while (selection.improve()) continue;
    set = selection.members();
  }
}

std::vector<Count> walk(const Likelihood& likelihood, Links links, std::span<const Count> start,
                        std::span<const Count> hinted, Random& random) {
  return Selection(likelihood, links, start, inputs(links, start), {hinted.begin(), hinted.end()})
      .walk(start.size(), random);
}

}  // namespace antiphon::detail
