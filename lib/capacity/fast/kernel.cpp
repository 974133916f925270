// The second level of AVX-512 adds nothing for doubles.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (ANTIPHON_UNUSED_TARGETS | HWY_AVX3_DL)

#include "capacity/fast/kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "capacity/accuracy.hpp"
#include "capacity/equations.hpp"
#include "channel/sampling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "capacity/fast/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "capacity/fast/efficient-inl.hpp"
#include "capacity/fast/neuronal-inl.hpp"
#include "capacity/fast/two_outputs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace {

/// Runs a rule's shortcut on packs of points, each at the least depth that meets the contract.
template <class P>
class Evaluator {
 public:
  Evaluator(const ChannelState& channel, Rule rule, double scale)
      : rule_(rule),
        mixture_(channel),
        accuracy_{1 / tolerance(rule, channel.shape()), std::max(scale, least_exact_capacity)},
        least_depth_(least_depth(rule, channel.shape())),
        first_depth_(least_depth_) {}

  /// Sets the capacities of so many different points, with NaN in each lane that needs the careful form.
  /// Returns false if they are better taken in smaller groups, or not here at all.
  HWY_INLINE bool operator()(const P& s, const P& load, bool poisson, bool same_s, std::size_t points,
                             P& nats) {
    const auto is_informative = (load > smallest_load) & (load < (poisson ? HUGE_VAL : 1));
    CountLaws<P> laws{s - static_cast<double>(left_out()), load, poisson, same_s};
    const bool all_informative = is_informative.all();
    if (!all_informative) [[unlikely]] {
      nats = degenerate_capacity(load, poisson);
      if (!is_informative.any()) return true;
      laws.chance = select(is_informative, load, select(is_informative, load, 0).greatest());
    }
    if (sampling_pays(laws, points) ||
        !deepen(laws, poisson ? min(laws.chance, largest_lambda) : s * laws.chance, nats))
      return false;
    if (!all_informative) nats = select(laws.chance == load, nats, degenerate_capacity(load, poisson));
    nats = select(nats < smallest_capacity, 0, nats);
    return true;
  }

  const ChannelState& channel() const { return mixture_.channel(); }
  Rule rule() const { return rule_; }

 private:
  /// The efficient rule takes the weights of U, and the others those of V.
  Count left_out() const { return rule_ == Rule::efficient ? 0 : 1; }

  HWY_INLINE Shortcut<P> shortcut(const CountLaws<P>& laws, const P& lambda) {
    if (rule_ == Rule::efficient) return efficient_(mixture_, accuracy_);
    if (rule_ != Rule::separate) return neuronal_(mixture_, laws, lambda, accuracy_);
    // When P₁ ≈ P₀, (17) is a χ² distance, whose weight can lie far out in the tails of the rows.
    return link_information(mixture_, laws, lambda, mixture_.table().columns(mixture_.rows()));
  }

  /// 0 where the input is as good as certain, and NaN for a load outside its domain.
  static HWY_INLINE P degenerate_capacity(const P& load, bool poisson) {
    return select((load >= 0) & (load <= (poisson ? smallest_load : 1)), 0, NAN);
  }

  HWY_INLINE bool sampling_pays(const CountLaws<P>& laws, std::size_t points) const {
    if (!mixture_.can_be_sampled()) return false;
    const CountLaw widest{laws.poisson ? HUGE_VAL : laws.trials.greatest(), laws.chance.greatest()};
    const Stride stride = longest_stride(channel(), widest, Depth::shallow);
    if (!stride.pays(1)) return false;
    // A larger table is not kept while a sweep moves on, and so serves few points.
    const Range rows = channel().shape().rows.clamp(widest.window(cut_nats(Depth::shallow)));
    return stride.pays(points) || !Table::fits(channel(), rows, Depth::shallow, Table::kept_cells);
  }

  HWY_INLINE bool deepen(const CountLaws<P>& laws, const P& lambda, P& nats) {
    for (Depth depth = first_depth_;; depth = deeper(depth)) {
      if (!mixture_.prepare(laws, depth, left_out())) return false;
      const Shortcut<P> found = shortcut(laws, lambda);
      const auto is_enough = [&](Depth at) ANTIPHON_INLINE_LAMBDA {
        const bool cut_too_soon =
            accuracy_.is_broken_by(found.sensitivity * (2 * cut(at)), found.value).any();
        return !(cut_too_soon && (at < depth || mixture_.truncated())) && !mixture_.needs_finer_grid(at);
      };
      if (is_enough(depth)) [[likely]] {
        nats = found.value;
        // Neighbouring points are alike, so the next pack starts at the depth that this one needed.
        first_depth_ = least_depth_;
        while (first_depth_ < depth && !is_enough(first_depth_)) first_depth_ = deeper(first_depth_);
        return true;
      }
      if (depth == Depth::deep) return false;
    }
  }

  Rule rule_;
  Mixture<P> mixture_;
  Efficient<P> efficient_;
  Neuronal<P> neuronal_;
  Accuracy accuracy_;
  Depth least_depth_;
  Depth first_depth_;
};

HWY_NOINLINE double fast_capacity(const ChannelState& channel, InputLaw law, Rule rule, double scale) {
  Evaluator<Single> evaluator(channel, rule, scale);
  Single nats = NAN;
  const bool is_done = evaluator(static_cast<double>(law.s()), law.load(), law.is_limit(), true, 1, nats);
  return is_done && nats.front() >= 0 ? nats.front() : careful_capacity(channel, law, rule, scale).value;
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void fast_capacities(const ChannelState& channel, Points points, Rule rule, double* nats) {
  for (std::size_t i = 0; i < points.load.size(); ++i) {
    nats[i] = detail::fast_capacity(channel, {points.s_at(i), points.load[i]}, rule, points.scale);
  }
}

#else

/// The points from `first` on as one pack, the last of them repeated to fill it.
template <class P>
HWY_INLINE bool together(Evaluator<P>& evaluator, const Points& points, std::size_t first, std::size_t size,
                         P& nats) {
  const auto gathered = [&](auto values) ANTIPHON_INLINE_LAMBDA {
    std::array<double, P::lanes> lanes;
    for (std::size_t i = 0; i < P::lanes; ++i)
      lanes[i] = static_cast<double>(values[first + std::min(i, size - 1)]);
    return P::load(lanes.data());
  };
  const P load = size == P::lanes ? P::load(&points.load[first]) : gathered(points.load);
  const Count first_s = points.s_at(first);
  P s = static_cast<double>(first_s);
  bool same_s = true;
  if (points.s.size() > 1) {
    const auto [least, most] = std::ranges::minmax(points.s.subspan(first, size));
    same_s = least == most;
    if (!same_s && most == infinite) return false;
    if (!same_s) s = gathered(points.s);
  }
  return evaluator(s, load, first_s == infinite, same_s, size, nats);
}

/// The points from `first` to `end`, in packs that are halved until their lanes can share a window.
template <class P>
HWY_NOINLINE void in_packs(Evaluator<P>& evaluator, const Points& points, std::size_t first, std::size_t end,
                           double* nats) {
  constexpr std::size_t too_few_for_a_pack = 2;
  for (std::size_t size = 0; first < end; first += size) {
    size = std::min(P::lanes, end - first);
    P values = NAN;
    while (size > too_few_for_a_pack && !together(evaluator, points, first, size, values)) size /= 2;
    if (size == P::lanes && (values >= 0).all()) [[likely]] {
      values.store(nats + first);
      continue;
    }
    const auto lanes = values.to_array();
    for (std::size_t i = first; i < first + size; ++i) {
      const bool is_done = size > too_few_for_a_pack && lanes[i - first] >= 0;
      nats[i] = is_done ? lanes[i - first]
                        : detail::fast_capacity(evaluator.channel(), {points.s_at(i), points.load[i]},
                                                evaluator.rule(), points.scale);
    }
  }
}

/// Takes stretches of a sweep by TwoOutputs, and returns where the last ends.
HWY_NOINLINE std::size_t in_stretches(Evaluator<Wide>& evaluator, const Points& points, double* nats) {
  using Part = TwoOutputs::Part;
  // A shorter stretch would not repay its polynomials, and a longer one would gain no more.
  constexpr std::size_t shortest = 96;
  constexpr std::size_t longest = 12 * shortest;
  const ChannelState& channel = evaluator.channel();
  const double trials = points.s[0] == infinite ? HUGE_VAL : static_cast<double>(points.s[0]);
  const double precision = 1 / tolerance(Rule::efficient, channel.shape());
  TwoOutputs polynomials;
  std::size_t first = 0;
  while (first + shortest <= points.load.size()) {
    std::size_t size = std::min(longest, (points.load.size() - first) / Part::lanes * Part::lanes);
    const auto prepare = [&] {
      const auto [low, high] = std::minmax(points.load[first], points.load[first + size - 1]);
      return polynomials.prepare(channel, {trials, low}, {trials, high});
    };
    while (size >= shortest && !prepare()) size = size / (2 * Part::lanes) * Part::lanes;
    const std::size_t end = first + std::max(size, shortest);
    if (size < shortest) in_packs(evaluator, points, std::exchange(first, end), end, nats);
    for (Part values; first < end; first += Part::lanes) {
      if (polynomials.evaluate(Part::load(&points.load[first]), precision, values)) [[likely]] {
        values.store(nats + first);
      } else {
        in_packs(evaluator, points, first, first + Part::lanes, nats);
      }
    }
  }
  return first;
}

void fast_capacities(const ChannelState& channel, Points points, Rule rule, double* nats) {
  // The search for an optimum asks for 16 points or so at a time, which would fill half a pack of AVX-512.
  using Short = Pack<Wide::Tag, Wide::lanes == 32 ? 2 : Wide::vectors>;
  if (points.load.size() <= Short::lanes) {
    Evaluator<Short> evaluator(channel, rule, points.scale);
    return in_packs(evaluator, points, 0, points.load.size(), nats);
  }
  Evaluator<Wide> evaluator(channel, rule, points.scale);
  const bool is_binary_sweep =
      rule == Rule::efficient && channel.shape().values.size() == 2 && points.s.size() == 1;
  in_packs(evaluator, points, is_binary_sweep ? in_stretches(evaluator, points, nats) : 0, points.load.size(),
           nats);
}

#endif

}  // namespace
}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(fast_capacity);
HWY_EXPORT(fast_capacities);

double fast_capacity(const ChannelState& channel, InputLaw law, Rule rule, double scale) {
  return HWY_DYNAMIC_DISPATCH(fast_capacity)(channel, law, rule, scale);
}

void fast_capacities(const ChannelState& channel, Points points, Rule rule, double* nats) {
  HWY_DYNAMIC_DISPATCH(fast_capacities)(channel, points, rule, nats);
}

}  // namespace antiphon::detail
#endif
