#include "optimum/band_matrix.hpp"

#include <algorithm>
#include <numeric>

#include "capacity/fast/rows.hpp"

namespace antiphon::detail {

void BandMatrix::add_square(std::size_t first, std::span<const double> a, double factor) {
  if (!a.empty()) add_outer_product(a, factor, &diagonal(first), width_);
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
