#include "numerics/band_matrix.hpp"

#include <algorithm>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/band_matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// A plain loop, which the compiler widens to each target's vectors.
void add_triangle(double* __restrict row, std::size_t width, const double* __restrict a, std::size_t size,
                  double factor) {
  for (std::size_t i = 0; i < size; ++i) {
    const double scale = factor * a[i];
    if (scale == 0) continue;
    for (std::size_t j = 0; j < size - i; ++j) row[i * width + j] += scale * a[i + j];
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(add_triangle);

void BandMatrix::add_square(std::size_t first, std::span<const double> a, double factor) {
  if (!a.empty()) HWY_DYNAMIC_DISPATCH(add_triangle)(&diagonal(first), width_, a.data(), a.size(), factor);
}

void BandMatrix::solve(std::span<double> one, std::span<double> other) {
  factorize();
  substitute(one);
  substitute(other);
}

std::span<const double> BandMatrix::beside_diagonal(std::size_t i) const {
  return std::span(entries_).subspan(i * width_ + 1, std::min(width_, size_ - i) - 1);
}

/// Gaussian elimination, which needs no pivoting here. No pivot is let fall below its own rounding error.
void BandMatrix::factorize() {
  std::vector<double> least(size_);
  for (std::size_t i = 0; i < size_; ++i) least[i] = 1e-15 * diagonal(i);
  for (std::size_t i = 0; i < size_; ++i) {
    diagonal(i) = std::max(diagonal(i), least[i]);
    add_square(i + 1, beside_diagonal(i), -1 / diagonal(i));
  }
}

void BandMatrix::substitute(std::span<double> x) const {
  for (std::size_t i = 0; i < size_; ++i) {
    const double scale = x[i] / entries_[i * width_];
    const std::span<const double> row = beside_diagonal(i);
    for (std::size_t j = 0; j < row.size(); ++j) x[i + 1 + j] -= scale * row[j];
  }
  for (std::size_t i = size_; i-- > 0;) {
    const std::span<const double> row = beside_diagonal(i);
    x[i] = (x[i] - std::transform_reduce(row.begin(), row.end(), x.subspan(i + 1).begin(), 0.0)) /
           entries_[i * width_];
  }
}

}  // namespace antiphon::detail
#endif
