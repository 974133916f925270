// The capacity of a likelihood-ratio test for each node alone.
#if defined(ANTIPHON_SEPARATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_SEPARATE_INL
#undef ANTIPHON_SEPARATE_INL
#else
#define ANTIPHON_SEPARATE_INL
#endif

#include "capacity/mixture-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// One output's part of [θ D(P₁‖P) + φ D(P₀‖P)]/θ, which tends to that of D(P₁‖P₀) in the Poisson limit.

template <class P>
HWY_INLINE P link_information(const CountLaws<P>& laws, const LinkChances<P>& chances) {
  const auto& [absent, present, rise] = chances;
  if (laws.poisson) return deviance(present, absent, rise);
  const P theta = laws.chance;
  const P phi = 1 - theta;
  const P overall = mul_add(theta, present, phi * absent);
  return mul_add(phi / theta, deviance(absent, overall, -theta * rise),
                 deviance(present, overall, phi * rise));
}

/// At the edge of the window P₁ has outputs that P₀ lacks, and each is charged log(1/tiny) ≈ 700.
template <class P>
HWY_INLINE P link_sensitivity(const P& lambda, Count terms) {
  return (1 + lambda) * (1500 + static_cast<double>(terms));
}

template <class P>
class Separate {
 public:
  /// The weights are those of V.
  static constexpr Count left_out = 1;

  static double tolerance(const Shape& /*shape*/) { return 2e-11; }

  /// P₁ log P is not softened by a factor P at the zeros of P, so it needs a finer grid than an entropy does.
  static Depth least_depth(const Shape& shape) {
    return shape.kind == RowKind::normal ? Depth::moderate : Depth::shallow;
  }

  HWY_INLINE Estimate<P> operator()(const Mixture<P>& mixture, const CountLaws<P>& laws, const P& lambda,
                                    Accuracy /*accuracy*/) {
    // When P₁ ≈ P₀ this is a χ² distance, whose weight can lie far out in the tails of the rows.
    const std::span<const Column> columns = mixture.table().columns(mixture.rows());
    LongSum<P> sum;
    for (const Column& column : columns) {
      sum.add(link_information(laws, mixture.link_chances(column)));
    }
    return {lambda * sum.total(), link_sensitivity(lambda, mixture.rows().size() + std::ssize(columns))};
  }
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
