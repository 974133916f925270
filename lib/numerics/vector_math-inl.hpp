// Logarithms, exponentials and deviances of packs. Highway's own Log and Exp are general and twice as dear,
// and it has neither dev nor eˣ − 1 − x, which come almost free from the same two polynomials.
#if defined(ANTIPHON_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_VECTOR_MATH_INL
#undef ANTIPHON_VECTOR_MATH_INL
#else
#define ANTIPHON_VECTOR_MATH_INL
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "numerics/deviance.hpp"
#include "numerics/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// By Horner's rule. A lone value has no others to hide the latency of that, so its terms are first paired
/// into a polynomial in x² (Estrin's scheme).
template <class P, class Coefficient, std::size_t size>
HWY_INLINE P polynomial(const P& x, const std::array<Coefficient, size>& highest_first) {
  if constexpr (P::lanes == 1 && size > 2) {
    std::array<P, (size + 1) / 2> pairs;
    pairs[0] = highest_first[0];
#pragma GCC unroll 8
    for (std::size_t i = size % 2; i < size; i += 2) {
      pairs[(i + 1) / 2] = mul_add(x, highest_first[i], highest_first[i + 1]);
    }
    return polynomial(x * x, pairs);
  }
  P sum = highest_first[0];
#pragma GCC unroll 16
  for (std::size_t i = 1; i < size; ++i) sum = mul_add(sum, x, highest_first[i]);
  return sum;
}

/// (atanh v − v)/v³ as a function of v² ≤ 0.0402: a Chebyshev fit, good to 2e-15.
template <class P>
HWY_INLINE P atanh_remainder(const P& square) {
  return polynomial(
      square, std::array{0.07561647604307051, 0.07641586660148864, 0.09092316002711916, 0.11111091184738706,
                         0.14285714419723206, 0.19999999999662668, 0.3333333333333347});
}

/// x = 2^k·m, with m near a chosen centre.
template <class P>
struct Binade {
  P k_scaled;  ///< k·2^52, which is how it lies in the bits of a double
  P m;

  /// Compares bit patterns, whose difference is 2^52·log₂(x/centre) to within 0.09·2^52.
  HWY_INLINE Binade(const P& x, const P& centre, std::int64_t rounding) {
    const hn::RebindToSigned<typename P::Tag> bits;
    const auto exponent_field = hn::Set(bits, -(std::int64_t{1} << 52));
    ANTIPHON_EACH_VECTOR(P, {
      const auto pattern = hn::BitCast(bits, x.v[i]);
      const auto offset = hn::Sub(hn::BitCast(bits, centre.v[i]), hn::Set(bits, rounding));
      const auto shift = hn::And(hn::Sub(pattern, offset), exponent_field);
      k_scaled.v[i] = to_double(shift);
      m.v[i] = hn::BitCast(typename P::Tag(), hn::Sub(pattern, shift));
    });
  }

  /// √½ ≤ m < √2.
  HWY_INLINE explicit Binade(const P& x) : Binade(x, std::numbers::sqrt2 / 2, 0) {}

  /// ½ log x, given v = (m − 1)/(m + 1).
  HWY_INLINE P half_log(const P& v) const {
    const P square = v * v;
    // Here v² ≤ 0.0295, where a shorter fit is good to 2e-14, and so to 1e-16 in the result.
    const P remainder =
        polynomial(square, std::array{0.08310969235902256, 0.09070092886479063, 0.11111431231899532,
                                      0.14285712068318135, 0.2000000000560591, 0.3333333333333104});
    return mul_add(k_scaled, half_ln2_scaled, mul_add(v * square, remainder, v));
  }

  static constexpr double half_ln2_scaled = std::numbers::ln2 * 0x1p-53;

 private:
  /// For a multiple of 2^12. AVX2 cannot convert 64-bit integers, so there it is written into the fraction
  /// of a double whose last place is 2^12.
  template <class Integers>
  static HWY_INLINE auto to_double(Integers n) {
    const typename P::Tag reals;
    if constexpr (HWY_TARGET != HWY_AVX2) return hn::ConvertTo(reals, n);
    const auto base = hn::Set(reals, 0x1.8p64);
    const auto fraction = hn::ShiftRight<12>(hn::BitCast(hn::RebindToUnsigned<typename P::Tag>(), n));
    return hn::Sub(hn::Xor(hn::BitCast(reals, fraction), base), base);
  }
};

/// ½ log x for normal x > 0. At x = 0 it is finite, so that x·half_log(x) = 0.
template <class P>
HWY_INLINE P half_log(const P& x) {
  const Binade<P> split(x);
  return split.half_log((split.m - 1) / (split.m + 1));
}

template <class P>
HWY_INLINE P log(const P& x) {
  return 2 * half_log(x);
}

/// x log x for x ≥ 0, in whichever unit is cheapest, to within a few roundings of x·(1 + |log x|).
template <class P>
struct XLogX {
  static constexpr double nats_per_unit = 2;
  static HWY_INLINE P of(const P& x) { return x * half_log(x); }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// AVX-512 reads a table of 16 in one instruction, which spares the division. With c the middle of the
/// sixteenth of a binade that holds x, and r = x/c − 1, x log x = x log c + (x − c)·(1 + r) log(1 + r)/r.
template <class P>
  requires(P::vector_lanes == 8)
struct XLogX<P> {
  static constexpr double nats_per_unit = std::numbers::ln2;

  static HWY_INLINE P of(const P& raw) {
    // Of c = 33/32, 35/32, …, 63/32.
    static constexpr std::array log2s{
        0.044394119358453436, 0.12928301694496647, 0.20945336562894978, 0.28540221886224837,
        0.3575520046180837,   0.42626475470209796, 0.4918530963296747,  0.5545888516776374,
        0.6147098441152082,   0.6724253419714956,  0.7279204545631992,  0.7813597135246596,
        0.8328900141647416,   0.8826430493618412,  0.9307373375628862,  0.9772799234999164};
    static constexpr std::array inverses{32. / 33, 32. / 35, 32. / 37, 32. / 39, 32. / 41, 32. / 43,
                                         32. / 45, 32. / 47, 32. / 49, 32. / 51, 32. / 53, 32. / 55,
                                         32. / 57, 32. / 59, 32. / 61, 32. / 63};
    const P x = max(raw, 1e-200);  // keeps x − c a normal double
    P c, log2_c, r;
    ANTIPHON_EACH_VECTOR(P, {
      const __m512d v = x.v[i].raw;
      const __m512i leading = _mm512_castpd_si512(v) >> 48;
      c.v[i].raw = _mm512_castsi512_pd((_mm512_castpd_si512(v) & -(1LL << 48)) | (1LL << 47));
      log2_c.v[i].raw = _mm512_maskz_getexp_pd(0xff, v) + look_up(log2s, leading);
      r.v[i].raw = _mm512_fmsub_pd(_mm512_maskz_getmant_pd(0xff, v, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero),
                                   look_up(inverses, leading), _mm512_set1_pd(1));
    });
    // A Chebyshev fit for |r| ≤ 1/33, which leaves an error of 2e-16·x nats.
    const P rest = polynomial(
        r, std::array{-0.03438210586392239, 0.04813126393592027, -0.072134737245916, 0.1202245677149807,
                      -0.24044917348319267, 0.7213475204466657, 1.4426950408889634});
    return mul_add(x - c, rest, x * log2_c);
  }

 private:
  /// By the lowest four bits of each index.
  static HWY_INLINE __m512d look_up(const std::array<double, 16>& table, __m512i index) {
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table.data()), index, _mm512_loadu_pd(&table[8]));
  }
};
#endif

/// ½ log(1 + x) for x > −1.
template <class P>
HWY_INLINE P half_log1p(const P& x) {
  const Binade<P> split(1 + x);
  return split.half_log(select(split.k_scaled == 0, x, split.m - 1) / (split.m + 1));
}

template <class P>
HWY_INLINE P log1p(const P& x) {
  return 2 * half_log1p(x);
}

/// dev(a, b) = a log(a/b) − a + b for a, b ≥ 0, given d = a − b. Where a is within a factor 1.5 of b those
/// terms cancel, and it is summed as d·v + 2a(v³/3 + v⁵/5 + …) with v = d/(a + b).
template <class P>
HWY_INLINE P deviance(const P& raw_a, const P& raw_b, const P& d) {
  const P a = max(raw_a, tiny);
  const P b = max(raw_b, tiny);
  const Binade<P> split(a, b, std::int64_t{1} << 51);
  const auto near = split.k_scaled == 0;
  const P v = select(near, d, split.m - b) / (split.m + b);
  const P square = v * v;
  const P twice_a = a + a;
  const P leading = select(near, d * v, twice_a * mul_add(split.k_scaled, split.half_ln2_scaled, v) - d);
  return mul_add(twice_a * v * square, atanh_remainder(square), leading);
}

/// x = k·log 2 + r with |r| ≤ ½ log 2, for |x| ≤ 708.
template <class P>
struct Exponential {
  P power;  ///< 2^k
  P r;
  P excess;  ///< eʳ − 1 − r

  HWY_INLINE explicit Exponential(const P& x) {
    // Adding this rounds to an integer and leaves the biased exponent of 2^k in the lowest bits.
    constexpr double rounder = 0x1.8p52 + 1023;
    // log 2 in two parts, the first short enough for its product with k to be exact.
    constexpr double ln2_head = 0x1.62e42feep-1;
    constexpr double ln2_rest = 0x1.a39ef35793c76p-33;
    const P rounded = mul_add(x, std::numbers::log2e, rounder);
    const P k = rounded - rounder;
    const hn::RebindToUnsigned<typename P::Tag> bits;
    ANTIPHON_EACH_VECTOR(P, {
      power.v[i] = hn::BitCast(typename P::Tag(), hn::ShiftLeft<52>(hn::BitCast(bits, rounded.v[i])));
    });
    r = mul_add(k, -ln2_rest, mul_add(k, -ln2_head, x));
    // A Chebyshev fit of (eʳ − 1 − r)/r², good to 2e-18.
    excess = r * r *
             polynomial(r, std::array{2.0914707069612355e-09, 2.510524515390137e-08, 2.7557273594799413e-07,
                                      2.755725533255441e-06, 2.480158732558584e-05, 0.00019841269874873975,
                                      0.0013888888888883737, 0.00833333333332612, 0.04166666666666667,
                                      0.1666666666666667, 0.5});
  }

  HWY_INLINE P value() const { return mul_add(power, r + excess, power); }
  HWY_INLINE P minus_one() const { return mul_add(power, r + excess, power - 1); }
};

/// The largest argument of the functions below.
inline constexpr double largest_exponent = 708;

/// eˣ, flushed to 0 below the normal doubles.
template <class P>
HWY_INLINE P exp(const P& x) {
  const Exponential<P> e(max(x, -largest_exponent));
  return select(x < -largest_exponent, 0, e.value());
}

template <class P>
HWY_INLINE P expm1(const P& x) {
  return Exponential<P>(max(x, -largest_exponent)).minus_one();
}

/// g(x) = eˣ − 1 − x.
template <class P>
HWY_INLINE P exp_excess(const P& x) {
  const Exponential<P> e(max(x, -largest_exponent));
  return select(e.power == 1, e.excess, e.minus_one() - x);
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
