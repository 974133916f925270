#pragma once

#include <complex>
#include <cstdint>
#include <span>

/// Exponentials and logarithms of whole arrays, on the widest vectors that the processor has.
namespace antiphon::detail {

using Complex = std::complex<double>;

/// zⁿ for n ≥ 0. The products are written out, since those of std::complex stop to look for infinities.
inline Complex power(Complex z, std::int64_t n) {
  const auto times = [](Complex a, Complex b) {
    return Complex(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  };
  Complex product = 1;
  for (; n > 0; n /= 2, z = times(z, z)) {
    if (n % 2 == 1) product = times(product, z);
  }
  return product;
}

/// Replaces each x ≤ 708 by eˣ, flushed to 0 below the normal doubles.
void exponentiate(std::span<double> x);

/// Replaces each x by its share eˣ/Σeˣ, and returns log Σeˣ. Some x must be finite.
double to_shares(std::span<double> x);

/// Replaces each normal x > 0 by log x.
void take_logarithms(std::span<double> x);

/// Σⱼ weights[j]·(e^{iω·points[j]} − 1), which keeps its digits for small ω.
Complex phasor_excess(std::span<const double> points, std::span<const double> weights, double omega);

}  // namespace antiphon::detail
