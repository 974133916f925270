// The recurrence between neighbouring binomial or Poisson probabilities.
#if defined(ANTIPHON_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_WALK_INL
#undef ANTIPHON_WALK_INL
#else
#define ANTIPHON_WALK_INL
#endif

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

  HWY_INLINE void advance() {
    // Between counts k and k + 1 the ratio of weights is odds·(trials − k)/(k + 1).
    const auto k = static_cast<double>(direction > 0 ? count_ : count_ - 1);
    if (laws_.same_trials) {
      const double left = laws_.poisson ? 1 : laws_.trials.front() - k;
      weight_ *= rate_ * (direction > 0 ? left / (k + 1) : (k + 1) / left);
    } else {
      const P left = laws_.trials - k;
      weight_ *= rate_ * (direction > 0 ? left * (1 / (k + 1)) : (k + 1) / left);
    }
    count_ += direction;
  }

  /// Takes the weights up to count `end`, or until they fall to cut·(before + their sum), and returns that
  /// sum. If `store`, the weight of count k goes to cells[(k − first_cell)·lanes].
  template <bool store>
  HWY_INLINE P take(std::int64_t end, double cut, const P& before, double* cells = nullptr,
                    std::int64_t first_cell = 0) {
    P sum = 0;
    P run = 0;
    for (std::int64_t taken = 1; !has_passed(end); ++taken) {
      if constexpr (store) weight_.store(cells + (count_ - first_cell) * static_cast<std::int64_t>(P::lanes));
      run += weight_;
      advance();
      if (taken % 4 != 0) continue;
      if ((weight_ <= cut * (before + sum + run)).all()) break;
      if (taken % long_run == 0) [[unlikely]] {
        sum += run;
        run = 0;
        weight_ = mul_add(weight_, long_run * rate_error(laws_, rate_.to_array()), weight_);
      }
    }
    return sum + run;
  }

 private:
  /// Over this many steps, rounding in the sum and in the rate stays below 1e-13.
  static constexpr int long_run = 256;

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
