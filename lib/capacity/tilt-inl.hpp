// The supremum over t = log z in (18).
#if defined(ANTIPHON_TILT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_TILT_INL
#undef ANTIPHON_TILT_INL
#else
#define ANTIPHON_TILT_INL
#endif

#include <cmath>
#include <span>

#include "antiphon/exceptions.hpp"
#include "capacity/mixture-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// e^{ty} is taken no further than this exponent; for finite s, k is linear to rounding long before.
inline constexpr double largest_tilt = 650;

/// Maximises F(t) = tφΔ − E κ(ty), the neuronal objective divided by sθ. Here Δ = E₁y − E₀y > 0, y ~ P, and
/// κ(x) = [log(φ + θeˣ) − θx]/θ, which is eˣ − 1 − x in the Poisson limit. F is concave, with F′ = φ(Δ − G)
/// and G(t) = E y(e^{ty} − 1)/(φ + θe^{ty}).
template <class P>
class Tilt {
 public:
  /// `overall` holds a pack of P(y) for each column.
  HWY_INLINE Tilt(const CountLaws<P>& laws, std::span<const Column> columns, const double* overall,
                  const P& rise)
      : poisson_(laws.poisson),
        theta_(laws.poisson ? P(0) : laws.chance),
        phi_(laws.failure()),
        rise_(rise),
        columns_(columns),
        overall_(overall) {}

  struct Maximum {
    P t;
    P value;
  };

  /// Lanes that are not `wanted` come back with any value.
  HWY_NOINLINE Maximum maximise(typename P::Mask wanted, double tolerance) {
    constexpr int most_steps = 800;
    constexpr int newton_steps = 40;
    P t = select(wanted, first_guess(), 0);
    P low = 0;
    P high = HUGE_VAL;
    Maximum best{0, 0};
    // The value costs a logarithm for each output, so it is left until t has nearly settled.
    bool settled = false;
    auto moving = wanted;
    for (int step = 0; step < most_steps; ++step) {
      const Sums sums = settled ? sum<true>(t) : sum<false>(t);
      const P newton = (rise_ - sums.g) / sums.slope;
      const P gain = phi_ * (rise_ - sums.g) * newton / 2;
      if (settled) {
        const P value = value_at(t, sums.plain_cost, wanted, tolerance);
        // |G″| ≤ max|y|·G′, so after adding the gain of Newton's last step this much may remain.
        const P remainder = select(sums.slope > 0, gain * min(abs(newton) * top_, 1), HUGE_VAL);
        const auto near = remainder <= tolerance / 8 * value;
        const auto done = wanted & (near | (sums.g == rise_) | (high - low <= 4 * roundoff * t));
        best = {select(done, select(near, t + newton, t), best.t),
                select(done, select(near, value + gain, value), best.value)};
        moving = wanted = wanted & !done;
        if (!wanted.any()) return best;
      }
      const auto short_of_root = sums.g < rise_;
      low = select(short_of_root, t, low);
      high = select(short_of_root, high, t);
      // G grows like an exponential, so Newton's method does best on its logarithm.
      const P leap = t + log(min(max(rise_ / sums.g, tiny), 1e300)) * sums.g / sums.slope;
      const P fallback = select(high == HUGE_VAL, 16 * t, select(low == 0, high / 16, (low + high) / 2));
      const auto inside = (leap >= low) & (leap <= high) & (leap <= 16 * t) & (leap > 0);
      const P next = step < newton_steps ? select(inside, leap, fallback) : fallback;
      const auto stationary = gain <= 1e-15 * phi_ * rise_ * t;
      const auto still_far = (abs(next - t) > 1e-2 * t) & !stationary;
      t = select(settled ? moving : moving & !stationary, next, t);
      moving = settled ? moving : moving & still_far;
      settled = settled || !moving.any();
    }
    throw NotConverged("the search for z in the neuronal capacity did not settle");
  }

 private:
  struct Sums {
    P g;
    P slope;       ///< G′
    P plain_cost;  ///< E κ(ty), by the formula as it is written
  };

  HWY_INLINE P overall(std::size_t j) const { return P::load(overall_ + j * P::lanes); }

  /// Notes the moments of y, and gives the root for a law with one nonzero value and the same second and
  /// third moments.
  HWY_NOINLINE P first_guess() {
    for (const Column& column : columns_) {
      top_ = std::max(top_, std::abs(column.value));
      has_negative_ = has_negative_ || column.value < 0;
    }
    P mean = 0;
    P first = 0;
    P second = 0;
    P third = 0;
    const double unit = 1 / top_;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const P p = overall(j);
      const double y = std::abs(columns_[j].value) * unit;
      mean = mul_add(p, columns_[j].value, mean);
      first = mul_add(p, y, first);
      second = mul_add(p, y * y, second);
      third = mul_add(p, y * y * y, third);
    }
    mean_ = mean;
    mean_size_ = first * top_;
    const P size = third / second;
    const P pull = rise_ / top_ * size / second;
    const P guess = log1p(min(pull / max(1 - theta_ * pull, 0.1), 1e300)) / (size * top_);
    return select((third > 0) & (guess > 0) & (guess < 1e200), guess, 1 / top_);
  }

  template <bool with_cost>
  HWY_NOINLINE Sums sum(const P& t) const {
    const double ceiling = std::exp(largest_tilt);
    const P unit = expm1(min(t, largest_tilt));
    const P z = 1 + unit;
    Sums sums{0, 0, 0};
    P excess = 0;  // e^{ty} − 1
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const double y = columns_[j].value;
      P power;
      if (y > 0 && j % 64 != 0 && y - 1 == columns_[j - 1].value && y >= 1) {
        // Counts need no exponential each.
        excess = min(mul_add(excess, z, unit), ceiling);
        power = 1 + excess;
      } else {
        const Exponential<P> e(min(max(t * y, -largest_tilt), largest_tilt));
        excess = e.minus_one();
        power = e.value();
      }
      const P damping = poisson_ ? P(1) : 1 / mul_add(theta_, power, phi_);
      const P weight = overall(j) * y * damping;
      sums.g = mul_add(weight, excess, sums.g);
      sums.slope = mul_add(weight * y, power * damping, sums.slope);
      if constexpr (with_cost) {
        sums.plain_cost = mul_add(overall(j), poisson_ ? excess : log1p(theta_ * excess), sums.plain_cost);
      }
    }
    return sums;
  }

  /// F(t), from the plain cost Σ P log(φ + θe^{ty}) where the terms that it cancels against are not too
  /// large.
  HWY_NOINLINE P value_at(const P& t, const P& plain_cost, typename P::Mask wanted, double tolerance) const {
    const P plain = t * mul_add(phi_, rise_, mean_) - (poisson_ ? plain_cost : plain_cost / theta_);
    const P rounding = t * (mean_size_ + rise_) * (2 * rounding_of_sums(std::ssize(columns_)));
    const auto good =
        ((has_negative_ ? rounding / phi_ : rounding) <= tolerance / 4 * plain) & (t * top_ < largest_tilt);
    if ((good | !wanted).all()) return plain;

    LongSum<P> cost;
    for (std::size_t j = 0; j < columns_.size(); ++j) cost.add(overall(j) * kappa(t * columns_[j].value));
    return t * phi_ * rise_ - cost.total();
  }

  /// θκ(x) = log1p(φ·g(−θx) + θ·g(φx)) with g(x) = eˣ − 1 − x, in which nothing cancels.
  HWY_INLINE P kappa(const P& x) const {
    if (poisson_) return exp_excess(min(x, largest_tilt));
    const P within = min(max(x, -largest_tilt), largest_tilt);
    const P curved = log1p(mul_add(phi_, exp_excess(-theta_ * within), theta_ * exp_excess(phi_ * within)));
    return mul_add(x - within, select(x > 0, phi_, -theta_), curved) / theta_;
  }

  bool poisson_;
  P theta_;
  P phi_;
  P rise_;
  std::span<const Column> columns_;
  const double* overall_;
  double top_ = 0;  ///< max|y|
  bool has_negative_ = false;
  P mean_ = 0;       ///< E y
  P mean_size_ = 0;  ///< E|y|
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
