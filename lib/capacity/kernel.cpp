// The second level of AVX-512 adds nothing for doubles.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (ANTIPHON_UNUSED_TARGETS | HWY_AVX3_DL)

#include "capacity/kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "capacity/cumulant_form.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "capacity/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "capacity/efficient-inl.hpp"
#include "capacity/neuronal-inl.hpp"
#include "capacity/separate-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace {

/// Runs a rule's formula on packs of points, each at the least depth that meets the contract.
template <class P, template <class> class Formula>
class Evaluator {
 public:
  Evaluator(const ChannelState& channel, double scale)
      : mixture_(channel),
        accuracy_{1 / Formula<P>::tolerance(channel.shape()), std::max(scale, 1e-100)},
        least_depth_(Formula<P>::least_depth(channel.shape())),
        first_depth_(least_depth_) {}

  /// The capacities, with NaN in each lane that needs another method.
  HWY_INLINE P operator()(const P& s, const P& load, bool poisson, bool same_s) {
    // No capacity exceeds the entropy of U, which is about λ log(1/λ), and λ is at most 1e18·θ.
    const auto random = (load > 1e-148) & (load < (poisson ? HUGE_VAL : 1));
    CountLaws<P> laws{s - Formula<P>::left_out, load, poisson, same_s};
    const bool all_random = random.all();
    if (!all_random) [[unlikely]] {
      if (!random.any()) return certain(load, poisson);
      laws.chance = select(random, load, select(random, load, 0).greatest());
    }
    // By λ = 1e30 every channel has saturated or is refused, and a larger factor could only overflow.
    P value = deepen(laws, poisson ? min(laws.chance, 1e30) : s * laws.chance);
    if (!all_random) value = select(laws.chance == load, value, certain(load, poisson));
    return select(value < smallest_capacity, 0, value);
  }

  const Formula<P>& formula() const { return formula_; }

 private:
  /// 0 where the input is as good as certain, and NaN for a load outside its domain.
  static HWY_INLINE P certain(const P& load, bool poisson) {
    return select((load >= 0) & (load <= (poisson ? 1e-148 : 1)), 0, NAN);
  }

  HWY_INLINE P deepen(const CountLaws<P>& laws, const P& lambda) {
    for (Depth depth = first_depth_;; depth = deeper(depth)) {
      if (!mixture_.prepare(laws, depth, Formula<P>::left_out)) return NAN;
      const auto [value, sensitivity] = formula_(mixture_, laws, lambda, accuracy_);

      const auto cut_too_soon = [&](Depth at) ANTIPHON_INLINE_LAMBDA {
        return accuracy_.is_broken_by(sensitivity * (2 * cut(at)), value);
      };
      const auto enough = [&](Depth at) ANTIPHON_INLINE_LAMBDA {
        return !cut_too_soon(at).any() && !mixture_.needs_finer_grid(at);
      };
      if (depth == least_depth_ && enough(depth)) [[likely]] {
        return value;
      }
      const auto failed = mixture_.truncated() ? cut_too_soon(depth) : sensitivity == HUGE_VAL;
      if ((failed.any() || mixture_.needs_finer_grid(depth)) && depth != Depth::deepest) continue;
      // Neighbouring points are alike, so the next pack starts at the depth that this one needed.
      first_depth_ = least_depth_;
      while (first_depth_ < depth && !enough(first_depth_)) first_depth_ = deeper(first_depth_);
      return laws.poisson ? select(failed, NAN, value) : value;
    }
  }

  Mixture<P> mixture_;
  Formula<P> formula_;
  Accuracy accuracy_;
  Depth least_depth_;
  Depth first_depth_;
};

template <template <class> class Formula>
HWY_NOINLINE PointValue alone(const ChannelState& channel, InputLaw law, double scale = 0) {
  Evaluator<Single, Formula> evaluator(channel, scale);
  const double value = evaluator(static_cast<double>(law.s()), law.load(), law.is_limit(), true).front();
  if constexpr (std::is_same_v<Formula<Single>, Neuronal<Single>>) {
    if (std::isnan(value)) return neuronal_limit_by_cumulants(channel, law.load());
    return {value, value > 0 ? evaluator.formula().t().front() : 0};
  }
  return {value, 0};
}

/// The points from `first` on as one pack, the last of them repeated to fill it.
template <template <class> class Formula>
HWY_INLINE Wide together(Evaluator<Wide, Formula>& evaluator, const Points& points, std::size_t first,
                         std::size_t size) {
  const auto gathered = [&](auto value_at) ANTIPHON_INLINE_LAMBDA {
    std::array<double, Wide::lanes> lanes;
    for (std::size_t i = 0; i < Wide::lanes; ++i)
      lanes[i] = static_cast<double>(value_at(first + std::min(i, size - 1)));
    return Wide::load(lanes.data());
  };
  const Wide load = size == Wide::lanes ? Wide::load(&points.load[first])
                                        : gathered([&](std::size_t i) { return points.load[i]; });
  const Count first_s = points.s_at(first);
  Wide s = static_cast<double>(first_s);
  bool same_s = true;
  if (points.s.size() > 1) {
    const auto [least, most] = std::ranges::minmax(points.s.subspan(first, size));
    same_s = least == most;
    if (!same_s) {
      if (most == infinite) return NAN;
      s = gathered([&](std::size_t i) { return points.s[i]; });
    }
  }
  return evaluator(s, load, first_s == infinite, same_s);
}

template <template <class> class Formula>
HWY_NOINLINE void in_packs(const ChannelState& channel, Points points, double* nats) {
  constexpr std::size_t too_few_for_a_pack = 2;
  Evaluator<Wide, Formula> evaluator(channel, points.scale);
  for (std::size_t first = 0; first < points.load.size(); first += Wide::lanes) {
    const std::size_t size = std::min(Wide::lanes, points.load.size() - first);
    const Wide values = size > too_few_for_a_pack ? together(evaluator, points, first, size) : Wide(NAN);
    if (size == Wide::lanes && (values >= 0).all()) [[likely]] {
      values.store(nats + first);
      continue;
    }
    const auto lanes = values.to_array();
    for (std::size_t i = first; i < first + size; ++i) {
      const double value = lanes[i - first];
      nats[i] = value >= 0 ? value
                           : alone<Formula>(channel, {points.s_at(i), points.load[i]}, points.scale).capacity;
    }
  }
}

PointValue evaluate_point(const ChannelState& channel, InputLaw law, Rule rule) {
  if (rule == Rule::efficient) return alone<Efficient>(channel, law);
  if (rule == Rule::separate) return alone<Separate>(channel, law);
  return alone<Neuronal>(channel, law);
}

void evaluate_points(const ChannelState& channel, Points points, Rule rule, double* nats) {
  if (rule == Rule::efficient) return in_packs<Efficient>(channel, points, nats);
  if (rule == Rule::separate) return in_packs<Separate>(channel, points, nats);
  return in_packs<Neuronal>(channel, points, nats);
}

}  // namespace
}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(evaluate_point);
HWY_EXPORT(evaluate_points);

PointValue evaluate_point(const ChannelState& channel, InputLaw law, Rule rule) {
  return HWY_DYNAMIC_DISPATCH(evaluate_point)(channel, law, rule);
}

void evaluate_points(const ChannelState& channel, Points points, Rule rule, double* nats) {
  HWY_DYNAMIC_DISPATCH(evaluate_points)(channel, points, rule, nats);
}

}  // namespace antiphon::detail
#endif
