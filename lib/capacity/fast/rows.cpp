#include "capacity/fast/rows.hpp"

#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

template <class P>
HWY_INLINE void add_deviance(const double* cells, const double* offsets, double p, double shift,
                             double* sums) {
  const P cell = P::load(cells);
  (P::load(sums) + select(cell == 0, p, deviance<P>(cell, p, P::load(offsets) - shift))).store(sums);
}

void add_deviances(std::span<const double> cells, const double* offsets, double p, double shift,
                   double* sums) {
  using Lanes = Pack<hn::ScalableTag<double>, 1>;
  std::size_t i = 0;
  for (; i + Lanes::lanes <= cells.size(); i += Lanes::lanes)
    add_deviance<Lanes>(&cells[i], offsets + i, p, shift, sums + i);
  for (; i < cells.size(); ++i) add_deviance<Single>(&cells[i], offsets + i, p, shift, sums + i);
}

/// A plain loop, which the compiler widens to each target's vectors.
void add_outer_product(const double* __restrict a, std::size_t size, double factor, double* __restrict matrix,
                       std::size_t width) {
  for (std::size_t i = 0; i < size; ++i) {
    const double scale = factor * a[i];
    if (scale == 0) continue;
    for (std::size_t j = 0; j < size - i; ++j) matrix[i * width + j] += scale * a[i + j];
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(add_deviances);
HWY_EXPORT(add_outer_product);

void add_deviances(std::span<const double> cells, const double* offsets, double p, double shift,
                   double* sums) {
  HWY_DYNAMIC_DISPATCH(add_deviances)(cells, offsets, p, shift, sums);
}

void add_outer_product(std::span<const double> a, double factor, double* matrix, std::size_t width) {
  HWY_DYNAMIC_DISPATCH(add_outer_product)(a.data(), a.size(), factor, matrix, width);
}

}  // namespace antiphon::detail
#endif
