#include "simulate/in_law/tilted_links.hpp"

#include <algorithm>
#include <cmath>

namespace antiphon::detail {
namespace {

/// t·score is kept below this, so that its rounding moves no probability by more than 1e-9 of itself.
constexpr double largest_tilt = 1e7;

/// From this many groups on, a pass of exponentials is most of a trial's work.
constexpr std::size_t many_groups = 200;

/// The bound from cumulants serves while its last term is below this. It is then within one nat.
constexpr double loosest_bound = 0.25;

/// It is summed as any other score is, so that one can equal it. Signs come at random, so a branch on them
/// would be slow.
double top_score(std::span<const Group> groups) {
  double top = 0;
  for (const auto& [weight, size] : groups)
    top += std::isinf(weight) ? 0 : (weight + std::abs(weight)) / 2 * size;
  return top;
}

}  // namespace

TiltedLinks::TiltedLinks(std::span<const Group> groups, double theta, double rarity)
    : groups_(groups), theta_(theta) {
  if (theta == 0 || theta == 1) {
    for (const Group& group : groups) top_ += group.score(theta * group.size);
    return;
  }
  top_ = top_score(groups);
  const Sums plain = sums_at(0);
  log_scale_ = plain.log_scale;
  improvable_ = theta < 0.5 ? plain.rising : plain.falling;

  // The scores that Q makes typical have a probability of about e^−D under P, where D = E log(Q/P) is the
  // divergence. What t adds to it rises from 0 towards `most`, where only the top score is left.
  // It gets there only as t → ∞, so the aim stays half a nat short.
  const double most =
      plain.log_scale - plain.rising * Chance(theta).log() - plain.falling * Chance(theta).complement().log();
  const double wanted = std::min(rarity + plain.log_scale, most - 0.5);
  if (wanted <= 0 || !(plain.variance > 0)) return;
  const double largest_t = top_ > 0 ? largest_tilt / top_ : HUGE_VAL;
  const double if_normal = std::sqrt(2 * wanted) / std::sqrt(plain.variance);

  // With the cumulants κ₂ and κ₃ of the score, t adds about κ₂t²/2 + κ₃t³/3. By Taylor's theorem
  // log(1 − θ + θeˣ) is at most its first three terms and x⁴/576, as its fourth derivative is at most 1/24.
  // The second term corrects the normal t by no more than √2.
  if (groups.size() >= many_groups) {
    const double third = theta * (1 - theta) * (1 - 2 * theta) * plain.cubes;
    const double t = if_normal / std::sqrt(std::max(1 + 2 * third * if_normal / (3 * plain.variance), 0.5));
    const double remainder = plain.fourth_powers * (t * t) * (t * t) / 576;
    if (remainder <= loosest_bound && t <= largest_t) {
      t_ = t;
      log_scale_ = t * (t * (plain.variance / 2 + t * third / 6) - plain.shortfall) + remainder;
      is_bound_ = true;
      return;
    }
  }

  // Otherwise t rises until it is within one nat. The root of what it adds is nearly linear in t, so Newton's
  // steps take a round or two. But D can be flat over a wide range of t, and there we need the low end: a
  // steep tilt never draws the scores just below the typical ones. So unlike in `newton_root`, t at most
  // doubles and adds 4 nats for the heaviest weight. Weights that differ by a factor of 1e200 then take some
  // 700 rounds. Wherever the rounds end, the sampler is exact.
  double low = 0;
  double high = HUGE_VAL;
  double step = if_normal;
  for (int round = 0; round < 1000 && low < largest_t; ++round) {
    t_ += std::min(step, t_ + 4 / plain.heaviest);
    if (!(t_ > low && t_ < high)) t_ = std::isinf(high) ? 2 * low : (low + high) / 2;
    t_ = std::min(t_, largest_t);
    const Sums at = sums_at(t_);
    log_scale_ = at.log_scale;
    const double added = std::max(plain.log_scale - at.log_scale - t_ * at.shortfall, 0.0);
    if (added >= wanted - 1 && added <= std::min(wanted + 1, most - 0.1)) return;
    (added < wanted ? low : high) = t_;
    step = 2 * (std::sqrt(wanted * added) - added) / (t_ * at.variance);
  }
}

const std::vector<Chance>& TiltedLinks::chances() {
  if (chances_.size() == groups_.size()) return chances_;
  if (is_bound_) log_scale_ = sums_at(t_).log_scale;
  chances_.reserve(groups_.size());
  const Chance link(theta_);
  for (const auto& [weight, size] : groups_) {
    const double factor = link.yes == 0 || link.no == 0 ? 1
                          : std::isinf(weight)          ? 0
                                                        : std::exp(-t_ * std::abs(weight));
    chances_.push_back(
        Chance::share(link.yes * (weight < 0 ? factor : 1), link.no * (weight > 0 ? factor : 1)));
  }
  return chances_;
}

double TiltedLinks::score_at(double limit) const {
  // Without a tilt the ratio is 1 or less, but for rounding.
  if (t_ == 0) return std::min(log_scale_, 0.0) <= limit ? -HUGE_VAL : HUGE_VAL;
  return top_ - (limit - log_scale_) / t_;
}

}  // namespace antiphon::detail
