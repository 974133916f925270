// CountLaw::ratio for a pack of laws.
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
  HWY_INLINE P theta() const { return poisson ? P(0) : chance; }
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
  /// sum. If there are `cells`, the weight of count k goes to cells[(k − first_cell)·lanes].
  HWY_INLINE P take(std::int64_t end, double cut, const P& before, double* cells = nullptr,
                    std::int64_t first_cell = 0) {
    constexpr auto lanes = static_cast<std::int64_t>(P::lanes);
    std::array<double, P::lanes> unwanted;
    double* to = cells != nullptr ? cells + (count_ - first_cell) * lanes : unwanted.data();
    const std::int64_t pitch = cells != nullptr ? direction * lanes : 0;
    P weight = weight_;
    P sum = 0;
    P run = 0;
    const auto next = [&](const P& factor) ANTIPHON_INLINE_LAMBDA {
      weight.store(to);
      to += pitch;
      run += weight;
      weight *= rate_ * factor;
    };
    auto k = static_cast<double>(direction > 0 ? count_ : count_ - 1);
    std::int64_t left = std::max<std::int64_t>(direction * (end - count_) + 1, 0);
    count_ += direction * left;
    for (std::int64_t strides = 1; left > 0; ++strides, k += direction * stride) {
      const std::int64_t steps = std::min(left, stride);
      if (laws_.same_trials) {
        const auto factors = shared_factors(k);
#pragma GCC unroll 4
        for (std::int64_t i = 0; i < stride; ++i) {
          if (i < steps) next(factors[i]);
        }
      } else {
#pragma GCC unroll 1
        for (std::int64_t i = 0; i < steps; ++i) {
          const P count = k + static_cast<double>(direction * i);
          next(factor(laws_.trials - count, count));
        }
      }
      left -= steps;
      // The last few steps are cheaper than the test. One vector usually settles it.
      const auto is_done = [&]<class Q>(const Q& w, const Q& a, const Q& b, const Q& c)
                               ANTIPHON_INLINE_LAMBDA { return (w <= (a + b + c) * cut).all(); };
      if (left > stride + 1 && is_done(weight.head(), before.head(), sum.head(), run.head()) &&
          is_done(weight, before, sum, run))
        break;
      if (strides % (long_run / stride) == 0) [[unlikely]] {
        sum += run;
        run = 0;
        weight = mul_add(weight, long_run * rate_error(laws_, rate_.to_array()), weight);
      }
    }
    count_ -= direction * left;
    weight_ = weight;
    return sum + run;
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

  /// The factors of one stride, when all lanes have the same. Here the lanes run across steps.
  HWY_INLINE std::array<double, stride> shared_factors(double first) const {
    using Steps = Pack<hn::CappedTag<double, stride>, stride / hn::MaxLanes(hn::CappedTag<double, stride>())>;
    static constexpr std::array<double, stride> offsets{0, direction, 2 * direction, 3 * direction};
    const Steps k = first + Steps::load(offsets.data());
    return factor(laws_.poisson ? 1 : laws_.trials.front() - k, k).to_array();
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
