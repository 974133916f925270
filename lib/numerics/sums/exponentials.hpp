#pragma once

#include <complex>
#include <span>

/// Exponentials and logarithms of whole arrays, on the widest vectors that the processor has.
namespace antiphon::detail {

/// Replaces each x ≤ 708 by eˣ, flushed to 0 below the normal doubles.
void exponentiate(std::span<double> x);

/// Replaces each normal x > 0 by log x.
void take_logarithms(std::span<double> x);

/// Σⱼ weights[j]·(e^{iω·points[j]} − 1), which keeps its digits for small ω.
std::complex<double> phasor_excess(std::span<const double> points, std::span<const double> weights,
                                   double omega);

}  // namespace antiphon::detail
