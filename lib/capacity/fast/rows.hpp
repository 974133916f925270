#pragma once

#include <cstddef>
#include <span>

/// Loops whose vectors run across the inputs of one output, for divergences and the Shannon capacity.
namespace antiphon::detail {

/// Adds dev(cells[i], p) to sums[i], where cells[i] − p = offsets[i] − shift.
void add_deviances(std::span<const double> cells, const double* offsets, double p, double shift,
                   double* sums);

/// Adds factor·a[i]·a[i + j] to matrix[i·width + j]: the upper half of aaᵀ, in the layout of a band matrix.
void add_outer_product(std::span<const double> a, double factor, double* matrix, std::size_t width);

}  // namespace antiphon::detail
