#include "network/decoder/belief_propagation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace antiphon::detail {
namespace {

/// Below these odds, taking a node as a Poisson count changes its messages by a few percent at most.
constexpr double lumped_odds = 0.02;

/// Odds stay between this and its inverse, and it is added to both sides of a ratio that could be 0/0.
constexpr double tiny = 1e-120;

double chance(double odds) { return odds / (1 + odds); }

/// `ExcitedCount::ratios` in closed form, where f has one value at 0 and another above.
void two_level_ratios(std::span<const double> odds, std::span<const double> f, std::span<double> ratios) {
  double none_against = 1;  // 1/P(U = 0), which may be infinite
  for (const double of_node : odds) none_against *= 1 + of_node;
  const double excess = (f[0] - f[1]) / (f[1] * none_against);
  for (std::size_t i = 0; i < odds.size(); ++i) ratios[i] = 1 + excess * (1 + odds[i]);
}

}  // namespace

void ExcitedCount::assign(std::span<const double> odds, std::size_t width) {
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
  const double root = std::exp(-lump / 2);  // whose square would underflow at half the mean
  double term = root;
  double rest = 1;
  for (std::size_t u = 0; u + 1 < width; term *= lump / static_cast<double>(++u))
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

void ExcitedCount::ratios(std::span<const double> f, std::span<double> ratios) {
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

BeliefPropagation::BeliefPropagation(const Likelihood& likelihood, const LinkLists& nodes,
                                     std::vector<double> odds, std::span<const double> first_messages,
                                     bool conditioned, Random& random)
    : likelihood_(likelihood),
      total_(likelihood.prior().size),
      conditioned_(conditioned),
      pools_(nodes.transposed()),
      odds_(std::move(odds)),
      beliefs_(odds_.size()),
      order_(nodes.columns),
      cavity_(odds_.size()),
      fresh_(odds_.size()) {
  messages_.resize(pools_.links.size());
  for (std::size_t k = 0; k < order_.size(); ++k) {
    std::fill_n(messages_.data() + pools_.starts[k], pools_[k].size(), first_messages[k]);
    order_[k] = static_cast<Node>(k);
    std::swap(order_[k], order_[static_cast<std::size_t>(random.below(static_cast<Count>(k) + 1))]);
  }
  for (std::size_t k = 0; conditioned && k < order_.size(); ++k) {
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
  for (double& of_node : odds_) of_node = std::clamp(of_node, tiny, 1 / tiny);
  if (total_) scale_to_total();
  std::ranges::transform(odds_, beliefs_.begin(), chance);
}

/// Writes the odds of the pool's nodes without its messages, from `offset` on.
std::span<double> BeliefPropagation::take_messages(std::size_t pool, std::size_t offset) {
  const std::span<const Node> nodes = pools_[pool];
  const double* const messages = messages_.data() + pools_.starts[pool];
  const std::span<double> cavity = std::span(cavity_).subspan(offset, nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) cavity[i] = odds_[nodes[i]] * messages[i];
  return cavity;
}

void BeliefPropagation::send_messages(std::size_t pool, std::size_t offset, double damping) {
  const std::span<const Node> nodes = pools_[pool];
  double* const messages = messages_.data() + pools_.starts[pool];
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    messages[i] = damping * messages[i] + (1 - damping) * fresh_[offset + i];
    odds_[nodes[i]] = std::min(std::max(cavity_[offset + i] / messages[i], tiny), 1 / tiny);
  }
}

void BeliefPropagation::update(std::size_t k, double damping) {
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
void BeliefPropagation::update_given_total(std::size_t k, double damping) {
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

/// Newton's method on the logarithm of one factor for all the odds.
void BeliefPropagation::scale_to_total() {
  constexpr int most_steps = 8;
  constexpr double longest_step = 3;
  constexpr double near_enough = 0.1;
  for (int step = 0; step < most_steps; ++step) {
    double lacking = static_cast<double>(total_.value_or(0));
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

double BeliefPropagation::sweep(double damping) {
  for (const Node k : order_) conditioned_ ? update_given_total(k, damping) : update(k, damping);
  if (total_) scale_to_total();
  double change = 0;
  for (std::size_t j = 0; j < odds_.size(); ++j) {
    const double belief = chance(odds_[j]);
    change = std::max(change, std::abs(belief - std::exchange(beliefs_[j], belief)));
  }
  return change;
}

}  // namespace antiphon::detail
