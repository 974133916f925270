// Packs of doubles with ordinary arithmetic. A kernel is a template on its pack, and so is written once for a
// single point and for a batch. Highway includes this file once for each target, hence the toggling guard.
#if defined(ANTIPHON_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_PACK_INL
#undef ANTIPHON_PACK_INL
#else
#define ANTIPHON_PACK_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>

#ifndef ANTIPHON_EACH_VECTOR
// Runs a statement for i = 0, …, P::vectors − 1. With a loop, g++ would find the indices constant too late to
// keep the packs of a large function in registers.
#define ANTIPHON_EACH_VECTOR(P, ...)     \
  static_assert(P::vectors <= 4);        \
  ANTIPHON_FOR_VECTOR(P, 0, __VA_ARGS__) \
  ANTIPHON_FOR_VECTOR(P, 1, __VA_ARGS__) \
  ANTIPHON_FOR_VECTOR(P, 2, __VA_ARGS__) \
  ANTIPHON_FOR_VECTOR(P, 3, __VA_ARGS__) \
  static_cast<void>(0)
#define ANTIPHON_FOR_VECTOR(P, index, ...)                           \
  if constexpr (constexpr std::size_t i = (index); i < P::vectors) { \
    __VA_ARGS__;                                                     \
  }

// For a lambda in a kernel, which must be compiled for the target and leave its packs in registers.
#define ANTIPHON_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

// Defines a function of two packs, vector by vector.
#define ANTIPHON_LANEWISE(Result, function, operation)                       \
  friend HWY_ATTR HWY_INLINE Result function(const Pack& a, const Pack& b) { \
    Result result;                                                           \
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::operation(a.v[i], b.v[i])); \
    return result;                                                           \
  }
#endif

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Several vectors worked in step, so that each hides the latency of the others.
template <class D, std::size_t count>
struct Pack {
  using Tag = D;
  static constexpr std::size_t vectors = count;
  static constexpr std::size_t vector_lanes = hn::MaxLanes(D());
  static constexpr std::size_t lanes = vectors * vector_lanes;

  /// A truth value for each lane.
  struct Mask {
    hn::Mask<D> v[count];

    HWY_INLINE Mask() {}  // written out for the same reason as a pack's constructors, below
    HWY_INLINE Mask operator&(const Mask& other) const {
      Mask result;
      ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::And(v[i], other.v[i]));
      return result;
    }
    HWY_INLINE Mask operator!() const {
      Mask result;
      ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::Not(v[i]));
      return result;
    }
    HWY_INLINE Mask operator|(const Mask& other) const {
      Mask result;
      ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::Or(v[i], other.v[i]));
      return result;
    }
    HWY_INLINE bool all() const {
      auto every = v[0];
      ANTIPHON_EACH_VECTOR(Pack, every = hn::And(every, v[i]));
      return hn::AllTrue(D(), every);
    }
    HWY_INLINE bool any() const { return !(!*this).all(); }
  };

  hn::Vec<D> v[count];

  Pack() = default;
  // g++ compiles an implicit constructor for the baseline target, so a class that sets a pack needs its own.
  HWY_INLINE Pack(double x) { ANTIPHON_EACH_VECTOR(Pack, v[i] = hn::Set(D(), x)); }

  static HWY_INLINE Pack load(const double* from) {
    Pack result;
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::LoadU(D(), from + i * vector_lanes));
    return result;
  }
  HWY_INLINE void store(double* to) const {
    ANTIPHON_EACH_VECTOR(Pack, hn::StoreU(v[i], D(), to + i * vector_lanes));
  }
  HWY_INLINE std::array<double, lanes> to_array() const {
    std::array<double, lanes> values;
    store(values.data());
    return values;
  }

  HWY_INLINE Pack<D, 1> head() const {
    Pack<D, 1> first;
    first.v[0] = v[0];
    return first;
  }
  HWY_INLINE double front() const { return hn::GetLane(v[0]); }
  HWY_INLINE double least() const {
    auto m = v[0];
    ANTIPHON_EACH_VECTOR(Pack, m = hn::Min(m, v[i]));
    return hn::GetLane(hn::MinOfLanes(D(), m));
  }
  HWY_INLINE double greatest() const { return -(-*this).least(); }

  ANTIPHON_LANEWISE(Pack, operator+, Add)
  ANTIPHON_LANEWISE(Pack, operator-, Sub)
  ANTIPHON_LANEWISE(Pack, operator*, Mul)
  ANTIPHON_LANEWISE(Pack, operator/, Div)
  ANTIPHON_LANEWISE(Pack, min, Min)
  ANTIPHON_LANEWISE(Pack, max, Max)
  ANTIPHON_LANEWISE(Mask, operator<, Lt)
  ANTIPHON_LANEWISE(Mask, operator<=, Le)
  ANTIPHON_LANEWISE(Mask, operator>, Gt)
  ANTIPHON_LANEWISE(Mask, operator>=, Ge)
  ANTIPHON_LANEWISE(Mask, operator==, Eq)

  HWY_INLINE Pack operator-() const {
    Pack result;
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::Neg(v[i]));
    return result;
  }
  HWY_INLINE Pack& operator+=(const Pack& other) { return *this = *this + other; }
  HWY_INLINE Pack& operator*=(const Pack& other) { return *this = *this * other; }

  friend HWY_ATTR HWY_INLINE Pack abs(const Pack& a) { return max(a, -a); }

  friend HWY_ATTR HWY_INLINE Pack sqrt(const Pack& a) {
    Pack result;
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::Sqrt(a.v[i]));
    return result;
  }

  /// a·b + c.
  friend HWY_ATTR HWY_INLINE Pack mul_add(const Pack& a, const Pack& b, const Pack& c) {
    Pack result;
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::MulAdd(a.v[i], b.v[i], c.v[i]));
    return result;
  }

  friend HWY_ATTR HWY_INLINE Pack select(const Mask& condition, const Pack& yes, const Pack& no) {
    Pack result;
    ANTIPHON_EACH_VECTOR(Pack, result.v[i] = hn::IfThenElse(condition.v[i], yes.v[i], no.v[i]));
    return result;
  }
};

using Single = Pack<hn::CappedTag<double, 1>, 1>;
using Wide = Pack<hn::ScalableTag<double>, 4>;

/// A sum of very many terms. Plain addition would drop every term below 1e-16 of the total, and a million of
/// those are not negligible, so terms first gather in a short run.
template <class P>
class LongSum {
 public:
  HWY_INLINE LongSum() : run_(0), done_(0) {}

  HWY_INLINE void add(const P& term) {
    run_ += term;
    if (++terms_ % 256 == 0) {
      done_ += run_;
      run_ = 0;
    }
  }
  HWY_INLINE P total() const { return done_ + run_; }

 private:
  P run_;
  P done_;
  std::size_t terms_ = 0;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
