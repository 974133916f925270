// The neuronal capacity: (18) and (19), and their extension to any s.
#if defined(ANTIPHON_NEURONAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_NEURONAL_INL
#undef ANTIPHON_NEURONAL_INL
#else
#define ANTIPHON_NEURONAL_INL
#endif

#include <algorithm>
#include <cmath>

#include "capacity/separate-inl.hpp"
#include "capacity/tilt-inl.hpp"
#include "channel/normal_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

template <class P>
class Neuronal {
 public:
  /// The weights are those of V.
  static constexpr Count left_out = 1;

  static double tolerance(const Shape& /*shape*/) { return 2e-11; }
  static Depth least_depth(const Shape& /*shape*/) { return Depth::shallow; }

  /// An infinite sensitivity means that no table is deep enough: the tilt has passed the range of doubles.
  HWY_INLINE Estimate<P> operator()(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                    Accuracy /*accuracy*/) {
    const std::span<const Column> columns = mixture.table().columns(mixture.rows());
    const auto counts = [](const Column& column) { return column.value != 0; };
    if (columns.size() <= 3 && std::ranges::count_if(columns, counts) == 1 &&
        !mixture.channel().shape().values.empty()) {
      return one_value(mixture, laws, lambda, *std::ranges::find_if(columns, counts));
    }
    return many_values(mixture, laws, lambda, columns);
  }

  /// The maximising t of the last call.
  HWY_INLINE const P& t() const { return t_; }

 private:
  /// (19): the supremum lies at z^y = P₁(y)/P₀(y), if that z is above 1.
  HWY_NOINLINE Estimate<P> one_value(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                     const Column& firing) {
    const LinkChances<P> chances = mixture.link_chances(firing);
    const auto& [absent, present, rise] = chances;
    const auto informative = firing.value > 0 ? rise > 0 : rise < 0;
    if constexpr (P::lanes == 1) {
      const double change = (rise / absent).front();
      const double log_ratio = change > -0.5 ? std::log1p(change) : std::log((present / absent).front());
      t_ = select(informative, log_ratio / firing.value, 0);
    }
    return {select(informative, lambda * link_information(laws, chances), 0),
            link_sensitivity(lambda, mixture.rows().size())};
  }

  HWY_NOINLINE Estimate<P> many_values(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                       std::span<const Column> columns) {
    const P theta = laws.poisson ? P(0) : laws.chance;
    double* const overall = scratch_.reserve(columns.size() * P::lanes);
    inputs_.add_trial(mixture.weights(), theta, mixture.rows().last);
    for_each_mean(inputs_, columns, [&](std::size_t j, const P& mean) ANTIPHON_INLINE_LAMBDA {
      mean.store(overall + j * P::lanes);
    });

    double highest = mixture.channel().greatest_value();
    double top = highest;
    for (const Column& column : columns) {
      highest = std::max(highest, column.value);
      top = std::max(top, std::abs(column.value));
    }

    const P rise = mixture.mean(mixture.table().mean_step());
    const auto informative = rise * lambda > 0;
    const auto endless = never_misleads(mixture, columns, informative);
    P value = 0;
    t_ = 0;
    if (const auto interior = informative & !endless; interior.any()) {
      const auto best = Tilt<P>(laws, columns, overall, rise).maximise(interior, tolerance({}));
      value = best.value;
      t_ = best.t;
    }
    if (endless.any()) {
      // With no misleading output the objective rises all the way to z = ∞.
      P positive = 0;
      P negative = 0;
      for (std::size_t j = 0; j < columns.size(); ++j) {
        if (columns[j].value > 0) positive += P::load(overall + j * P::lanes);
        if (columns[j].value < 0) negative += P::load(overall + j * P::lanes);
      }
      const P limit =
          laws.poisson ? negative : -mul_add(positive, log(theta), negative * log1p(-theta)) / theta;
      value = select(endless, limit, value);
      t_ = select(endless, HUGE_VAL, t_);
    }
    return {lambda * value, sensitivity(mixture, laws, lambda, highest, top, std::ssize(columns))};
  }

  /// Those of the lanes in which no positive output comes without the link, and no negative one with it.
  static HWY_INLINE typename P::Mask never_misleads(const Mixture<P>& mixture,
                                                    std::span<const Column> columns, typename P::Mask lanes) {
    for (const Column& column : columns) {
      if (!lanes.any()) break;
      if (column.value == 0) continue;
      const LinkChances<P> chances = mixture.link_chances(column);
      lanes = lanes & ((column.value > 0 ? chances.absent : chances.present) == 0);
    }
    return lanes;
  }

  /// A probability that is left out enters the objective times κ(ty) ≤ min(e^{ty}, ty/θ) + t|y|.
  HWY_INLINE P sensitivity(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                           double highest, double top, Count outputs) const {
    const P t = select(t_ == HUGE_VAL, largest_exponent / top, t_);
    const P exponent = t * highest;
    const P power = exp(min(exponent, largest_tilt));
    const P cost =
        laws.poisson ? select(exponent < largest_tilt, power, HUGE_VAL) : min(power, exponent / laws.chance);
    const double spread = 4 + static_cast<double>(mixture.rows().size() + outputs) / 32;
    const P from_tails = (lambda * (cost + 3 * t * top) + 1) * spread;
    // κ(ty) has poles at Im y = ±π/t, so a grid of step h is good to exp(−2π²/(t·h)).
    const double step = mixture.channel().shape().kind == RowKind::normal
                            ? normal_grid_step(mixture.channel().shape().sigma, mixture.depth())
                            : 0;
    return laws.poisson ? from_tails : select(t * step > 0.7, 1e300, from_tails);
  }

  P t_;
  PackWeights<P> inputs_;  ///< of U
  Scratch<128 * P::lanes> scratch_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
