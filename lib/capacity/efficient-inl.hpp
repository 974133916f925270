// The efficient capacity, (28), by the cheapest form whose rounding error meets the contract.
#if defined(ANTIPHON_EFFICIENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_EFFICIENT_INL
#undef ANTIPHON_EFFICIENT_INL
#else
#define ANTIPHON_EFFICIENT_INL
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <variant>

#include "capacity/mixture-inl.hpp"
#include "capacity/reference-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

template <class P>
class Efficient {
 public:
  /// The weights are those of U.
  static constexpr Count left_out = 0;

  static double tolerance(const Shape& shape) { return shape.is_continuous() ? 5e-11 : 1e-12; }
  static Depth least_depth(const Shape& /*shape*/) { return Depth::shallow; }

  HWY_INLINE Estimate<P> operator()(const Mixture<P>& mixture, const CountLaws<P>& /*laws*/,
                                    const P& /*lambda*/, Accuracy accuracy) {
    const std::span<const Column> columns = mixture.table().bulk_columns(mixture.rows());
    const Count terms = mixture.rows().size() + std::ssize(columns);
    // A weight or cell w that is left out would add at most w·log(1/w), and tails fall off within the
    // window's width.
    const double sensitivity = cut_nats(mixture.depth()) + static_cast<double>(terms);

    // The entropy is at most the logarithm of the number of outputs.
    const double entropy_rounding =
        (1 + 0.7 * static_cast<double>(std::bit_width(columns.size() - 1))) * rounding_of_sums(terms);

    if constexpr (P::lanes == 1) {
      // A point in saturation has no neighbours to learn from, but its weights foretell that entropies would
      // cancel.
      const Range counts = mixture.weights().counts();
      if (!mixture.truncated() && mixture.weights().at(counts.last).front() > 0.999)
        entropies_may_do_ = false;
    }

    P value = unknown;
    if (entropies_may_do_) {
      const auto [half_negative_entropy, negative_noise] = sum_over_columns(
          mixture.weights(), columns, mixture.table().negative_entropy(),
          [](const Column&, const P& overall) ANTIPHON_INLINE_LAMBDA { return overall * half_log(overall); });
      const P difference = mul_add(half_negative_entropy, -2, negative_noise);
      const auto good = !accuracy.is_broken_by<P>(entropy_rounding, difference);
      if (good.all()) [[likely]] {
        return {difference, sensitivity};
      }
      entropies_may_do_ = false;
      // Care would be wasted if the window is too shallow for so small a value.
      if (mixture.depth() == Depth::shallow && mixture.truncated() &&
          accuracy.is_broken_by<P>(sensitivity * cut(Depth::shallow), difference).any()) {
        return {0, sensitivity};
      }
      value = select(good, difference, unknown);
    }
    if constexpr (P::lanes == 1) {
      value = sum_of_deviances(mixture);
    } else {
      value = from_references(mixture, value, accuracy);
    }
    entropies_may_do_ = !accuracy.is_broken_by<P>(2 * entropy_rounding, value).any();
    return {value, sensitivity};
  }

 private:
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  /// Fills the unknown lanes, first with the reference row at hand and then with the likeliest of such a
  /// lane. The last few are cheaper to evaluate alone.
  HWY_NOINLINE P from_references(const Mixture<P>& mixture, P value, Accuracy accuracy) {
    constexpr int most_references = 4;
    constexpr int few_lanes = 2;
    for (int attempt = reference_.serves(mixture) ? 0 : 1; attempt <= most_references; ++attempt) {
      if (attempt > 0) {
        const auto lanes = value.to_array();
        const auto is_unknown = [](double x) { return std::isnan(x); };
        if (std::ranges::count_if(lanes, is_unknown) <= few_lanes) break;
        reference_.build(mixture,
                         mixture.weights().heaviest(std::ranges::find_if(lanes, is_unknown) - lanes.begin()));
      }
      const auto [found, rounding] = reference_.evaluate(mixture.weights());
      value = select(accuracy.is_broken_by(rounding, found), value, found);
      const bool all_known = (value < HUGE_VAL).all();
      if (all_known) break;
    }
    return value;
  }

  /// Neighbouring points are alike, so the form that the last ones needed is tried first.
  bool entropies_may_do_ = true;

  std::conditional_t<P::lanes == 1, std::monostate, ReferenceRow> reference_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
