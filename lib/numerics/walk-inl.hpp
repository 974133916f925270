// The recurrence between neighbouring binomial or Poisson probabilities.
#if defined(ANTIPHON_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_WALK_INL
#undef ANTIPHON_WALK_INL
#else
#define ANTIPHON_WALK_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "numerics/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// A law for each lane: Binomial(trials, chance) with 0 < chance < 1, or Poisson(chance) with chance > 0.
template <class P>
struct CountLaws {
  P trials;
  P chance;
  bool poisson;      ///< for all lanes
  bool same_trials;  ///< whether all lanes have the same number of trials

  HWY_INLINE P mean() const { return poisson ? chance : trials * chance; }
  /// The chance that one trial fails, which tends to 1 in the Poisson limit.
  HWY_INLINE P failure() const { return poisson ? P(1) : 1 - chance; }
};

/// Steps through the weights of successive counts, upward (direction +1) or downward (−1).
template <class P, int direction>
class Walk {
 public:
  HWY_INLINE Walk(const CountLaws<P>& laws, std::int64_t count, const P& weight)
      : laws_(laws),
        rate_(direction > 0 ? laws.chance / laws.failure() : laws.failure() / laws.chance),
        weight_(weight),
        count_(count) {}

  /// The count whose weight is next to be taken.
  HWY_INLINE std::int64_t count() const { return count_; }
  HWY_INLINE bool has_passed(std::int64_t end) const { return direction * (count_ - end) > 0; }

  /// Takes the weights up to count `end`, or until they fall to cut·(before + their sum), and returns that
  /// sum. If `store`, the weight of count k goes to cells[(k − first_cell)·lanes].
  template <bool store>
  HWY_INLINE P take(std::int64_t end, double cut, const P& before, double* cells = nullptr,
                    std::int64_t first_cell = 0) {
    P sum = 0;
    P run = 0;
    P floor = cut * before;
    for (std::int64_t strides = 1; !has_passed(end); ++strides) {
      const std::int64_t left = direction * (end - count_) + 1;
      advance(std::min(left, stride), [&]() ANTIPHON_INLINE_LAMBDA {
        if constexpr (store)
          weight_.store(cells + (count_ - first_cell) * static_cast<std::int64_t>(P::lanes));
        run += weight_;
      });
      // The last few steps are cheaper than the test.
      if (left > 2 * stride + 1 && (weight_ <= mul_add(run, cut, floor)).all()) break;
      if (strides % (long_run / stride) == 0) [[unlikely]] {
        sum += run;
        run = 0;
        floor = cut * (before + sum);
        weight_ = mul_add(weight_, long_run * rate_error(laws_, rate_.to_array()), weight_);
      }
    }
    return sum + run;
  }

  HWY_INLINE void skip() {
    advance(1, [] {});
  }

 private:
  /// So many steps share one division and one test for the end.
  static constexpr std::int64_t stride = 4;

  /// Over this many steps, rounding in the sum and in the rate stays below 1e-13.
  static constexpr std::int64_t long_run = 256;

  /// Between counts k and k + 1 the ratio of weights is odds·(trials − k)/(k + 1), or λ/(k + 1).
  template <class Q>
  static HWY_INLINE Q factor(const Q& left, const Q& k) {
    return direction > 0 ? left / (k + 1) : (k + 1) / left;
  }

  template <class Visit>
  HWY_INLINE void advance(std::int64_t steps, Visit visit) {
    const auto first = static_cast<double>(direction > 0 ? count_ : count_ - 1);
    if (!laws_.same_trials) {
      for (std::int64_t i = 0; i < steps; ++i, count_ += direction) {
        const P k = first + static_cast<double>(direction * i);
        visit();
        weight_ *= rate_ * factor(laws_.trials - k, k);
      }
      return;
    }
    // Here the lanes run across steps.
    using Steps = Pack<hn::CappedTag<double, stride>, stride / hn::MaxLanes(hn::CappedTag<double, stride>())>;
    static constexpr std::array<double, stride> offsets{0, direction, 2 * direction, 3 * direction};
    const Steps k = first + Steps::load(offsets.data());
    const auto factors = factor(laws_.poisson ? 1 : laws_.trials.front() - k, k).to_array();
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < stride; ++i, count_ += direction) {
      if (i == steps) return;
      visit();
      weight_ *= rate_ * factors[i];
    }
  }

  /// The relative error of the rounded rate. Every step repeats it, so unlike other rounding it adds up.
  static HWY_NOINLINE P rate_error(const CountLaws<P>& laws, std::array<double, P::lanes> rate) {
    const auto chance = laws.chance.to_array();
    for (std::size_t i = 0; i < P::lanes; ++i) {
      const double failure = laws.poisson ? 1 : 1 - chance[i];
      const double lost = laws.poisson ? 0 : (1 - failure) - chance[i];
      rate[i] = direction > 0 ? (std::fma(-rate[i], failure, chance[i]) - rate[i] * lost) / chance[i]
                              : (std::fma(-rate[i], chance[i], failure) + lost) / failure;
    }
    return P::load(rate.data());
  }

  const CountLaws<P>& laws_;
  P rate_;
  P weight_;
  std::int64_t count_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
