#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace antiphon::detail {

/// A symmetric positive definite matrix whose entries vanish `width` or more places from the diagonal.
/// GSL's banded Cholesky would abort on a pivot that rounding has made negative.
class BandMatrix {
 public:
  BandMatrix(std::size_t size, std::size_t width) : size_(size), width_(width), entries_(size * width) {}

  double& diagonal(std::size_t i) { return entries_[i * width_]; }

  /// Adds factor·aaᵀ, where a starts at row `first` and is no longer than the width.
  void add_square(std::size_t first, std::span<const double> a, double factor = 1);

  /// Solves for each right-hand side in place, which uses up the matrix.
  void solve(std::span<double> one, std::span<double> other);

 private:
  std::span<const double> beside_diagonal(std::size_t i) const;
  void factorize();
  void substitute(std::span<double> x) const;

  std::size_t size_;
  std::size_t width_;
  std::vector<double> entries_;  ///< each row from its diagonal on
};

}  // namespace antiphon::detail
