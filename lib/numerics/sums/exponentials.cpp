#include "numerics/sums/exponentials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace {

using Vector = Pack<hn::ScalableTag<double>, 1>;

/// The last, partial vector of an array, filled up with zeros.
HWY_INLINE Vector load_end(const double* from, std::size_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<double, Vector::lanes> padded{};
  for (std::size_t i = 0; i < count; ++i) padded[i] = from[i];
  return Vector::load(padded.data());
#else
  // A vector that is read just after its parts were written has to wait for them.
  Vector end;
  end.v[0] = hn::MaskedLoad(hn::FirstN(Vector::Tag(), count), Vector::Tag(), from);
  return end;
#endif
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

template <class Function>
HWY_INLINE void apply_to_array(Function f, double* x, std::size_t size) {
  std::size_t i = 0;
  for (; i + Vector::lanes <= size; i += Vector::lanes) f(Vector::load(x + i)).store(x + i);
  if (i < size) std::copy_n(f(load_end(x + i, size - i)).to_array().begin(), size - i, x + i);
}

void exponentiate_array(double* x, std::size_t size) {
  apply_to_array([](const Vector& v) ANTIPHON_INLINE_LAMBDA { return exp(v); }, x, size);
}

void log_array(double* x, std::size_t size) {
  apply_to_array([](const Vector& v) ANTIPHON_INLINE_LAMBDA { return log(v); }, x, size);
}

/// e^{2ia} − 1 = 2 sin a (−sin a + i cos a), and whole turns drop out exactly.
Complex sum_phasors(const double* points, const double* weights, std::size_t size, double frequency) {
  constexpr auto cosine_series = taylor_series(0);
  constexpr auto sine_series = taylor_series(1);
  Vector real = 0;
  Vector imaginary = 0;
  for (std::size_t i = 0; i < size; i += Vector::lanes) {
    const bool whole = i + Vector::lanes <= size;
    Vector turns = frequency * (whole ? Vector::load(points + i) : load_end(points + i, size - i));
    turns.v[0] = hn::Sub(turns.v[0], hn::Round(turns.v[0]));
    const Vector half_angle = std::numbers::pi * turns;
    const Vector square = half_angle * half_angle;
    const Vector sine = half_angle * polynomial(square, sine_series);
    const Vector weighted = sine * (whole ? Vector::load(weights + i) : load_end(weights + i, size - i));
    real = mul_add(weighted, sine, real);
    imaginary = mul_add(weighted, polynomial(square, cosine_series), imaginary);
  }
  const Vector::Tag tag;
  return {-2 * hn::GetLane(hn::SumOfLanes(tag, real.v[0])),
          2 * hn::GetLane(hn::SumOfLanes(tag, imaginary.v[0]))};
}

}  // namespace
}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(exponentiate_array);
HWY_EXPORT(log_array);
HWY_EXPORT(sum_phasors);

void exponentiate(std::span<double> x) { HWY_DYNAMIC_DISPATCH(exponentiate_array)(x.data(), x.size()); }

double to_shares(std::span<double> x) {
  const double largest = std::ranges::max(x);
  for (double& each : x) each -= largest;
  exponentiate(x);
  const double total = std::reduce(x.begin(), x.end());
  for (double& each : x) each *= 1 / total;
  return largest + std::log(total);
}

void take_logarithms(std::span<double> x) { HWY_DYNAMIC_DISPATCH(log_array)(x.data(), x.size()); }

Complex phasor_excess(std::span<const double> points, std::span<const double> weights, double omega) {
  const double frequency = omega * (std::numbers::inv_pi / 2);
  return HWY_DYNAMIC_DISPATCH(sum_phasors)(points.data(), weights.data(), points.size(), frequency);
}

}  // namespace antiphon::detail
#endif
