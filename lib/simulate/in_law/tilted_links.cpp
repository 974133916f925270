#include "simulate/in_law/tilted_links.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

using P = Pack<hn::ScalableTag<double>, 1>;

HWY_INLINE double sum_of(const P& x) { return hn::GetLane(hn::SumOfLanes(P::Tag(), x.v[0])); }

/// A link is *favoured* if it is as the top score wants it: present where the weight is positive, and absent
/// where it is negative. The tilt multiplies the chance of the other case by e^(−t·|weight|).
TiltedLinks::Sums tilted_sums(std::span<const Group> groups, double theta, double t) {
  // Lone nodes share one logarithm, taken before two more factors could underflow.
  constexpr double least_product = 1e-100;
  const bool can_multiply = std::min(theta, 1 - theta) > least_product;
  P product = 1, log_scale = 0, shortfall = 0, variance = 0, rising = 0, falling = 0, heaviest = 0;
  P cubes = 0, fourth_powers = 0;
  std::array<Group, P::lanes> last{};
  const std::size_t whole = groups.size() - groups.size() % P::lanes;
  std::ranges::copy(groups.subspan(whole), last.begin());
  for (std::size_t g = 0; g < groups.size(); g += P::lanes) {
    P signed_weight, size;
    hn::LoadInterleaved2(P::Tag(), reinterpret_cast<const double*>(g < whole ? &groups[g] : last.data()),
                         signed_weight.v[0], size.v[0]);
    const auto rises = signed_weight > 0;
    const auto matters = !(signed_weight == 0);
    const auto is_finite = abs(signed_weight) < std::numeric_limits<double>::infinity();
    const P weight = select(is_finite, abs(signed_weight), 0);
    const P favoured = select(rises, theta, 1 - theta);
    const P against =
        select(is_finite, select(rises, 1 - theta, theta), 0) * (t == 0 ? P(1) : exp(-t * weight));
    const P total = select(matters, favoured + against, 1);
    if (t == 0 && is_finite.all()) {
      // Every total is 1.
    } else if (can_multiply && (size <= 1).all()) {
      product *= select(size == 1, total, 1);
      if ((product < least_product).any()) {
        log_scale += log(product);
        product = 1;
      }
    } else {
      log_scale += size * log(max(total, std::numeric_limits<double>::min()));
    }
    const P inverse = t == 0 ? P(1) : 1 / max(total, std::numeric_limits<double>::min());
    const P lost = size * weight * (against * inverse);
    shortfall += lost;
    variance += lost * weight * (favoured * inverse);
    const P square = signed_weight * signed_weight;
    cubes += size * square * signed_weight;
    fourth_powers += size * square * square;
    rising += select(rises, size, 0);
    falling += select(signed_weight < 0, size, 0);
    heaviest = max(heaviest, weight);
  }
  return {sum_of(log_scale + log(product)),
          sum_of(shortfall),
          sum_of(variance),
          sum_of(rising),
          sum_of(falling),
          heaviest.greatest(),
          sum_of(cubes),
          sum_of(fourth_powers)};
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(tilted_sums);

/// t·score is kept below this, so that its rounding moves no probability by more than 1e-9 of itself.
constexpr double largest_tilt = 1e7;

/// From this many groups on, a pass of exponentials is most of a trial's work.
constexpr std::size_t many_groups = 200;

/// The bound from cumulants serves while its last term is below this. It is then within one nat.
constexpr double loosest_bound = 0.25;

}  // namespace

TiltedLinks::TiltedLinks(std::span<const Group> groups, double theta, double rarity)
    : groups_(groups), theta_(theta) {
  if (theta == 0 || theta == 1) {
    for (const Group& group : groups) top_ += group.score(theta * group.size);
    return;
  }
  // Scores are summed in the same order, so that one can equal the top. Signs come at random, so a branch on
  // them would be slow.
  double top = 0;
  for (const auto& [weight, size] : groups)
    top += std::isinf(weight) ? 0 : (weight + std::abs(weight)) / 2 * size;
  top_ = top;
  Sums at = HWY_DYNAMIC_DISPATCH(tilted_sums)(groups, theta, 0);
  log_scale_ = at.log_scale;
  gainful_ = theta < 0.5 ? at.rising : at.falling;

  // The divergence of the tilted law from the true one rises with t towards the rarity of the top score.
  // √divergence is nearly linear in t, so Newton's method on it comes within one nat in a round or two.
  const double top_rarity = -at.rising * Chance(theta).log() - at.falling * Chance(theta).complement().log();
  const double target = std::min(rarity, top_rarity - 0.5);
  const double least = -at.log_scale;
  if (target <= least || !(at.variance > 0)) return;
  const double largest_t = top > 0 ? largest_tilt / top : HUGE_VAL;
  if (groups.size() >= many_groups && tilt_by_cumulants(at, target)) return;
  double divergence = least;
  double low = 0;
  double high = HUGE_VAL;
  // t at most doubles in each round, and weights can differ by a factor of 1e200.
  for (int round = 0; round < 1000 && low < largest_t; ++round) {
    const double root = std::sqrt(2 * std::max(divergence - least, 0.0));
    const double slope = t_ > 0 ? t_ * at.variance / root : std::sqrt(at.variance);
    t_ = std::min(t_ + (std::sqrt(2 * (target - least)) - root) / slope, 2 * t_ + 4 / at.heaviest);
    if (!(t_ > low && t_ < high)) t_ = std::isinf(high) ? 2 * low : (low + high) / 2;
    t_ = std::min(t_, largest_t);
    at = HWY_DYNAMIC_DISPATCH(tilted_sums)(groups, theta, t_);
    log_scale_ = at.log_scale;
    divergence = -t_ * at.shortfall - at.log_scale;
    if (divergence >= target - 1 && divergence <= std::min(target + 1, top_rarity - 0.1)) return;
    (divergence < target ? low : high) = t_;
  }
}

/// By Taylor's theorem log(1 − θ + θeˣ) is at most its first three terms and x⁴/576, since its fourth
/// derivative is at most 1/24. The divergence is about κ₂t²/2 + κ₃t³/3.
bool TiltedLinks::tilt_by_cumulants(const Sums& untilted, double divergence) {
  const double second = untilted.variance;
  const double third = theta_ * (1 - theta_) * (1 - 2 * theta_) * untilted.cubes;
  const double if_normal = std::sqrt(2 * divergence / second);
  const double t = if_normal / std::sqrt(std::max(1 + 2 * third * if_normal / (3 * second), 0.5));
  const double remainder = untilted.fourth_powers * (t * t) * (t * t) / 576;
  if (!(remainder <= loosest_bound && t * top_ <= largest_tilt)) return false;
  t_ = t;
  log_scale_ = t * (t * (second / 2 + t * third / 6) - untilted.shortfall) + remainder;
  is_bound_ = true;
  return true;
}

double TiltedLinks::log_ratio(double score) {
  if (std::exchange(is_bound_, false))
    excess_ = log_scale_ - HWY_DYNAMIC_DISPATCH(tilted_sums)(groups_, theta_, t_).log_scale;
  return log_ratio_bound(score) - excess_;
}

const std::vector<Chance>& TiltedLinks::chances() {
  if (chances_.size() == groups_.size()) return chances_;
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
#endif
