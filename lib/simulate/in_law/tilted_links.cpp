#include "simulate/in_law/tilted_links.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace antiphon::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The chance that a link is as the top score wants it. Signs come at random, so a branch would be slow.
Chance favoured(const Group& group, Chance link) {
  const std::array ways{link.no, link.yes};
  return {ways[group.weight > 0 ? 1 : 0], ways[group.weight > 0 ? 0 : 1]};
}

}  // namespace

TiltedLinks::TiltedLinks(std::span<const Group> groups, double theta, double rarity) {
  const Chance link(theta);
  if (theta == 0 || theta == 1) {
    chances_.assign(groups.size(), link);
    for (const Group& group : groups) top_ += group.score(theta == 1 ? group.size : 0);
    return;
  }
  const std::array log_ways{link.complement().log(), link.log()};
  double top_rarity = 0;
  double heaviest = 0;
  for (const Group& group : groups) {
    const auto gains = static_cast<Count>(group.weight > 0);
    top_ += group.score(gains * group.size);
    if (group.weight != 0) top_rarity -= static_cast<double>(group.size) * log_ways[gains];
    if (std::isfinite(group.weight)) heaviest = std::max(heaviest, std::abs(group.weight));
  }
  // The divergence rises with t towards the rarity of the top score, and √divergence is nearly linear in t.
  const double target = std::min(rarity, top_rarity - 0.5);
  Moments at = set(0, groups, link);
  const double least = at.divergence;
  if (target <= least || !(at.variance > 0)) return;
  double low = 0;
  double high = infinity;
  // A few rounds are usual, but t at most doubles in each, and weights can differ by a factor of 1e200.
  for (int round = 0; round < 1000; ++round) {
    const double root = std::sqrt(2 * std::max(at.divergence - least, 0.0));
    const double slope = t_ > 0 ? t_ * at.variance / root : std::sqrt(at.variance);
    double t = std::min(t_ + (std::sqrt(2 * (target - least)) - root) / slope, 2 * t_ + 4 / heaviest);
    if (!(t > low && t < high)) t = std::isinf(high) ? 2 * low : (low + high) / 2;
    at = set(t, groups, link);
    if (at.divergence >= target - 1 && at.divergence <= std::min(target + 1, top_rarity - 0.1)) return;
    (at.divergence < target ? low : high) = t;
  }
}

TiltedLinks::Moments TiltedLinks::set(double t, std::span<const Group> groups, Chance link) {
  t_ = t;
  log_scale_ = 0;
  chances_.assign(groups.size(), link);
  double shortfall = 0;
  double variance = 0;
  double product = 1;  // lone nodes share one logarithm
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Group& group = groups[g];
    if (group.weight == 0) continue;
    const auto size = static_cast<double>(group.size);
    const double weight = std::abs(group.weight);
    const Chance plain = favoured(group, link);
    const double against = std::isinf(weight) ? 0 : t == 0 ? plain.no : plain.no * std::exp(-t * weight);
    const double total = plain.yes + against;
    const Chance tilted(plain.yes / total, against / total);
    chances_[g] = favoured(group, tilted);
    if (group.size == 1 && product * total > 1e-280) {
      product *= total;
    } else {
      log_scale_ += size * std::log(total) + std::log(std::exchange(product, 1.0));
    }
    if (std::isinf(weight)) continue;
    shortfall += size * weight * tilted.no;
    variance += size * weight * weight * tilted.yes * tilted.no;
  }
  log_scale_ += std::log(product);
  return {.divergence = -t * shortfall - log_scale_, .variance = variance};
}

double TiltedLinks::score_at(double limit) const {
  // Without a tilt the ratio is 1 or less, but for rounding.
  if (t_ == 0) return std::min(log_scale_, 0.0) <= limit ? -infinity : infinity;
  return top_ - (limit - log_scale_) / t_;
}

}  // namespace antiphon::detail
