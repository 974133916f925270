// The vector loops of `exponentials.hpp` and `atoms.hpp`.
#include "numerics/sums/exponentials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "numerics/sums/atoms.hpp"
#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace {

using Vector = Pack<hn::CappedTag<double, atoms_per_block>, 1>;

HWY_INLINE double sum_of_lanes(const Vector& x) { return hn::GetLane(hn::SumOfLanes(Vector::Tag(), x.v[0])); }

template <class Function>
HWY_INLINE void apply_to_array(Function f, double* x, std::size_t size) {
  std::size_t i = 0;
  for (; i + Vector::lanes <= size; i += Vector::lanes) f(Vector::load(x + i)).store(x + i);
  if (i == size) return;
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<double, Vector::lanes> padded{};
  std::copy(x + i, x + size, padded.begin());
  std::copy_n(f(Vector::load(padded.data())).to_array().begin(), size - i, x + i);
#else
  // A vector that is read just after its parts were written would have to wait for them.
  const auto used = hn::FirstN(Vector::Tag(), size - i);
  Vector end;
  end.v[0] = hn::MaskedLoad(used, Vector::Tag(), x + i);
  hn::BlendedStore(f(end).v[0], used, Vector::Tag(), x + i);
#endif
}

void exponentiate_array(double* x, std::size_t size) {
  const auto f = [](const Vector& v)
                     ANTIPHON_INLINE_LAMBDA { return select(v <= largest_exponent, exp(v), v * HUGE_VAL); };
  apply_to_array(f, x, size);
}

void log_array(double* x, std::size_t size) {
  const auto f = [](const Vector& v) ANTIPHON_INLINE_LAMBDA {
    return select(v < std::numeric_limits<double>::min(), -HUGE_VAL, select(v < HUGE_VAL, log(v), v));
  };
  apply_to_array(f, x, size);
}

Cumulants sum_tilted(std::span<const AtomLaw::Block> blocks, double t) {
  const auto exponent = [t](const AtomLaw::Block& block, std::size_t i) ANTIPHON_INLINE_LAMBDA {
    return Vector::load(&block.log_mass[i]) +
           t * (Vector::load(&block.value[i]) + t / 2 * Vector::load(&block.variance[i]));
  };
  Vector highest = std::numeric_limits<double>::lowest();
  for (const AtomLaw::Block& block : blocks) {
    for (std::size_t i = 0; i < atoms_per_block; i += Vector::lanes)
      highest = max(highest, exponent(block, i));
  }
  const double top = highest.greatest();
  Vector mass = 0;
  Vector first = 0;
  Vector second = 0;
  for (const AtomLaw::Block& block : blocks) {
    for (std::size_t i = 0; i < atoms_per_block; i += Vector::lanes) {
      const Vector share = exp(exponent(block, i) - top);
      const Vector variance = Vector::load(&block.variance[i]);
      const Vector centre = Vector::load(&block.value[i]) + t * variance;
      mass += share;
      first += share * centre;
      second += share * (centre * centre + variance);
    }
  }
  const double total = sum_of_lanes(mass);
  return {top + std::log(total), sum_of_lanes(first) / total, sum_of_lanes(second) / total};
}

/// The series of cos(x) (offset 0) or sin(x)/x (offset 1) in x², good to 1e-17 for |x| ≤ π/2.
constexpr std::array<double, 11> taylor_series(int offset) {
  std::array<double, 11> highest_first{};
  double term = 1;
  for (int k = 0; k < 11; ++k) {
    highest_first[10 - k] = term;
    term /= -(2 * k + 1 + offset) * (2 * k + 2 + offset);
  }
  return highest_first;
}

/// e^{2ia} − 1 = 2 sin a (−sin a + i cos a), and whole turns drop out exactly.
Complex sum_phasors(std::span<const Transform::Block> blocks, bool blurred, double omega, double nu) {
  constexpr auto cosine_series = taylor_series(0);
  constexpr auto sine_series = taylor_series(1);
  constexpr double turns_per_radian = std::numbers::inv_pi / 2;
  Vector real = 0;
  Vector imaginary = 0;
  for (const Transform::Block& block : blocks) {
    for (std::size_t i = 0; i < atoms_per_block; i += Vector::lanes) {
      Vector turns = omega * turns_per_radian * Vector::load(&block.value[i]) +
                     nu * turns_per_radian * Vector::load(&block.companion[i]);
      turns.v[0] = hn::Sub(turns.v[0], hn::Round(turns.v[0]));
      const Vector half_angle = std::numbers::pi * turns;
      const Vector square = half_angle * half_angle;
      const Vector sine = half_angle * polynomial(square, sine_series);
      Vector x = -2 * sine * sine;
      Vector y = 2 * sine * polynomial(square, cosine_series);
      if (blurred) {
        const Vector frequency = omega + nu * Vector::load(&block.slope[i]);
        const Vector loss = expm1(-0.5 * Vector::load(&block.variance[i]) * frequency * frequency);
        x = loss + (1 + loss) * x;
        y *= 1 + loss;
      }
      real += Vector::load(&block.mass[i]) * x;
      imaginary += Vector::load(&block.mass[i]) * y;
    }
  }
  return {sum_of_lanes(real), sum_of_lanes(imaginary)};
}

}  // namespace
}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(exponentiate_array);
HWY_EXPORT(log_array);
HWY_EXPORT(sum_tilted);
HWY_EXPORT(sum_phasors);

void exponentiate(std::span<double> x) { HWY_DYNAMIC_DISPATCH(exponentiate_array)(x.data(), x.size()); }

void take_logarithms(std::span<double> x) { HWY_DYNAMIC_DISPATCH(log_array)(x.data(), x.size()); }

Cumulants AtomLaw::at(double t) const { return HWY_DYNAMIC_DISPATCH(sum_tilted)(blocks_, t); }

Complex Transform::excess(double omega, double nu) const {
  return HWY_DYNAMIC_DISPATCH(sum_phasors)(blocks_, is_blurred_, omega, nu);
}

}  // namespace antiphon::detail
#endif
