#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "network/decoder/stages.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// Odds stay between this and its inverse, and it is added to both sides of a ratio that could be 0/0.
constexpr double tiny = 1e-120;

/// A sweep over this many links takes long enough to ask whether the caller wants to stop.
constexpr std::size_t long_sweep_links = 100'000;

double chance(double odds) { return odds / (1 + odds); }

/// The law of the number U of excited nodes among independent ones, and what a function f of U says about
/// each of them. Unlikely nodes are lumped into one Poisson count, so the work for them is constant.
class ExcitedCount {
 public:
  /// For nodes with these odds. The last of the `width` counts stands for all larger ones.
  void assign(std::span<const double> odds, std::size_t width) {
    width_ = width;
    likely_.clear();
    double lump = 0;
    for (std::size_t i = 0; i < odds.size(); ++i) {
      if (odds[i] < lumped_odds) [[likely]] {
        lump += odds[i];
      } else {
        const double no = 1 / (1 + odds[i]);
        likely_.push_back({i, odds[i] * no, no});
      }
    }
    laws_.resize((likely_.size() + 1) * width);
    double* law = laws_.data();
    const CountLaw poisson{HUGE_VAL, lump};
    const double root = std::exp(-lump / 2);  // whose square would underflow at half the mean
    double term = root;
    double rest = 1;
    for (std::size_t u = 0; u + 1 < width; term *= poisson.ratio(static_cast<double>(u++)))
      rest -= law[u] = term * root;
    law[width - 1] = std::max(rest, 0.0);
    for (const auto [place, yes, no] : likely_) {
      double* const next = law + width;
      next[0] = no * law[0];
      for (std::size_t u = 1; u < width; ++u) next[u] = no * law[u] + yes * law[u - 1];
      next[width - 1] += yes * law[width - 1];
      law = next;
    }
  }

  std::span<const double> law() const { return std::span(laws_).last(width_); }

  /// For each node, E[f(U) | it is not excited] / E[f(U) | it is].
  void ratios(std::span<const double> f, std::span<double> ratios) {
    ahead_.assign(f.begin(), f.end());
    ahead_.push_back(f.back());
    const auto ratio_after = [&](std::size_t nodes) {
      const double* const law = &laws_[nodes * width_];
      double without = tiny;
      double with = tiny;
      for (std::size_t u = 0; u < width_; ++u) {
        without += law[u] * ahead_[u];
        with += law[u] * ahead_[u + 1];
      }
      return without / with;
    };
    std::ranges::fill(ratios, ratio_after(likely_.size()));
    for (std::size_t i = likely_.size(); i-- > 0;) {
      const auto [place, yes, no] = likely_[i];
      ratios[place] = ratio_after(i);
      for (std::size_t u = 0; u < width_; ++u) ahead_[u] = no * ahead_[u] + yes * ahead_[u + 1];
    }
  }

 private:
  struct Likely {
    std::size_t place;
    double yes;
    double no;
  };

  std::size_t width_ = 0;
  std::vector<Likely> likely_;
  std::vector<double> laws_;   ///< of the lump, and then with each likely node added in turn
  std::vector<double> ahead_;  ///< E f(u + the count among the likely nodes that remain)
};

/// `ExcitedCount::ratios` in closed form, where f has one value at 0 and another above.
void two_level_ratios(std::span<const double> odds, std::span<const double> f, std::span<double> ratios) {
  double none_against = 1;  // 1/P(U = 0), which may be infinite
  for (const double of_node : odds) none_against *= 1 + of_node;
  const double excess = (f[0] - f[1]) / (f[1] * none_against);
  for (std::size_t i = 0; i < odds.size(); ++i) ratios[i] = 1 + excess * (1 + odds[i]);
}

/// The odds of a node are its prior odds over the product of its messages. The message from β-node k is the
/// likelihood of y_k without the node over that with it, if the other nodes are independent with the odds
/// that they would have without k. β-nodes are updated one at a time, since updating all at once oscillates.
class BeliefPropagation {
 public:
  BeliefPropagation(const Likelihood& likelihood, Links links, std::span<const Count> nodes,
                    const Screening& screening, bool conditioned, Random& random)
      : likelihood_(likelihood),
        total_(likelihood.prior().size),
        conditioned_(conditioned),
        pools_(links.select(nodes).transposed()),
        messages_(pools_.links.size()),
        odds_(nodes.size()),
        order_(links.columns()),
        cavity_(nodes.size()),
        fresh_(nodes.size()) {
    for (Node k = 0; k < order_.size(); ++k) {
      std::fill_n(messages_.data() + pools_.starts[k], pools_[k].size(), screening.messages[k]);
      order_[k] = k;
      std::swap(order_[k], order_[random.below(k + 1)]);
    }
    if (conditioned) add_unlinked_pools();
    for (std::size_t j = 0; j < nodes.size(); ++j)
      odds_[j] = std::clamp(std::exp(screening.log_odds[nodes[j]]), tiny, 1 / tiny);
    if (total_) scale_to_total(*total_);
  }

  std::size_t messages() const { return messages_.size(); }
  double belief(std::size_t j) const { return chance(odds_[j]); }

  void sweep(double damping) {
    for (const Node k : order_) conditioned_ ? update_given_total(k, damping) : update(k, damping);
    if (total_) scale_to_total(*total_);
  }

 private:
  void add_unlinked_pools() {
    for (std::size_t k = 0; k < order_.size(); ++k) {
      for (std::size_t j = 0, link = pools_.starts[k]; j < odds_.size(); ++j) {
        if (link < pools_.starts[k + 1] && pools_.links[link] == j) {
          ++link;
        } else {
          pools_.links.push_back(static_cast<Node>(j));
        }
      }
      pools_.end_row();
    }
    messages_.resize(pools_.links.size(), 1);
  }

  /// Writes the odds of the pool's nodes without its messages, from `offset` on.
  std::span<double> take_messages(std::size_t pool, std::size_t offset) {
    const std::span<const Node> nodes = pools_[pool];
    const double* const messages = messages_.data() + pools_.starts[pool];
    const std::span<double> cavity = std::span(cavity_).subspan(offset, nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) cavity[i] = odds_[nodes[i]] * messages[i];
    return cavity;
  }

  void send_messages(std::size_t pool, std::size_t offset, double damping) {
    const std::span<const Node> nodes = pools_[pool];
    double* const messages = messages_.data() + pools_.starts[pool];
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      messages[i] = damping * messages[i] + (1 - damping) * fresh_[offset + i];
      odds_[nodes[i]] = std::min(std::max(cavity_[offset + i] / messages[i], tiny), 1 / tiny);
    }
  }

  void update(std::size_t k, double damping) {
    const std::span<const double> weights = likelihood_.weights(likelihood_.kinds()[k]);
    const std::span<const double> cavity = take_messages(k, 0);
    const std::span<double> fresh(fresh_.data(), cavity.size());
    if (weights.size() == 2) {
      two_level_ratios(cavity, weights, fresh);
    } else {
      linked_.assign(cavity, weights.size());
      linked_.ratios(weights, fresh);
    }
    send_messages(k, 0, damping);
  }

  /// The message is the ratio given both the outcome and the total, over the ratio given the total alone.
  void update_given_total(std::size_t k, double damping) {
    const std::span<const double> weights = likelihood_.weights(likelihood_.kinds()[k]);
    const std::size_t s = total_.value_or(0);
    const std::size_t members = pools_[k].size();
    linked_.assign(take_messages(k, 0), s + 2);
    unlinked_.assign(take_messages(order_.size() + k, members), s + 2);
    for (const bool inside : {true, false}) {
      ExcitedCount& own = inside ? linked_ : unlinked_;
      const std::span<const double> other = (inside ? unlinked_ : linked_).law();
      const std::span<double> fresh =
          inside ? std::span(fresh_).first(members) : std::span(fresh_).subspan(members);
      function_.assign(s + 2, 0);
      baseline_.resize(fresh.size());
      for (std::size_t u = 0; u <= s; ++u) function_[u] = other[s - u];
      own.ratios(function_, baseline_);
      for (std::size_t u = 0; u <= s; ++u)
        function_[u] *= weights[std::min(inside ? u : s - u, weights.size() - 1)];
      own.ratios(function_, fresh);
      for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i] /= baseline_[i];
    }
    send_messages(k, 0, damping);
    send_messages(order_.size() + k, members, damping);
  }

  /// Moves all the odds by one factor, in a few short steps, until the beliefs about add up to the total.
  /// Most sweeps need no step, and the next sweep goes on where this one stopped.
  void scale_to_total(std::size_t total) {
    constexpr int most_steps = 8;
    constexpr double longest_step = 3;
    constexpr double near_enough = 0.1;
    for (int step = 0; step < most_steps; ++step) {
      auto lacking = static_cast<double>(total);
      double slope = tiny;
      for (const double of_node : odds_) {
        const double belief = chance(of_node);
        lacking -= belief;
        slope += belief * (1 - belief);
      }
      if (std::abs(lacking) < near_enough) return;
      const double factor = std::exp(std::clamp(lacking / slope, -longest_step, longest_step));
      for (double& of_node : odds_) of_node *= factor;
    }
  }

  const Likelihood& likelihood_;
  std::optional<std::size_t> total_;
  bool conditioned_;
  /// The nodes linked to each β-node and, if conditioned, then those not linked to each.
  LinkLists pools_;
  std::vector<double> messages_;  ///< one for each link of `pools_`
  std::vector<double> odds_;
  std::vector<Node> order_;  ///< of the β-nodes in a sweep, which is random

  /// For the β-node in hand: its nodes' odds without it, and its new messages to them.
  std::vector<double> cavity_;
  std::vector<double> fresh_;
  ExcitedCount linked_;
  ExcitedCount unlinked_;
  std::vector<double> function_;
  std::vector<double> baseline_;
};

}  // namespace

Beliefs propagate_beliefs(const Likelihood& likelihood, Links links, std::vector<Count> nodes,
                          const Screening& screening, bool conditioned, const PropagationEffort& effort,
                          Random& random, const Cancellation& cancellation) {
  BeliefPropagation propagation(likelihood, links, nodes, screening, conditioned, random);
  std::vector<double> latest(nodes.size());
  for (std::size_t j = 0; j < latest.size(); ++j) latest[j] = propagation.belief(j);
  Beliefs beliefs{std::move(nodes), std::vector<double>(latest.size())};
  for (int sweep = 0; sweep < effort.sweeps && !beliefs.converged; ++sweep) {
    if (propagation.messages() > long_sweep_links) cancellation.throw_if_cancelled();
    propagation.sweep(sweep == 0 ? 0 : effort.damping);
    double change = 0;
    for (std::size_t j = 0; j < latest.size(); ++j) {
      const double belief = propagation.belief(j);
      change = std::max(change, std::abs(belief - std::exchange(latest[j], belief)));
    }
    beliefs.converged = change < effort.settled;
    // Beliefs that do not settle are averaged, with the first sweeps counting for least.
    const double weight = beliefs.converged ? 1 : 2.0 / (sweep + 2);
    for (std::size_t j = 0; j < latest.size(); ++j)
      beliefs.chances[j] += weight * (latest[j] - beliefs.chances[j]);
  }
  return beliefs;
}

}  // namespace antiphon::detail
