#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/range.hpp"
#include "numerics/weights.hpp"

/// Loops whose vectors run across the inputs of one output, for the overlap rates and the Shannon capacity.
namespace antiphon::detail {

/// Adds dev(cells[i], p) to sums[i], where cells[i] − p = offsets[i] − shift.
void add_deviances(std::span<const double> cells, const double* offsets, double p, double shift,
                   double* sums);

/// Adds factor·a[i]·a[i + j] to matrix[i·width + j]: the upper half of aaᵀ, in the layout of a band matrix.
void add_outer_product(std::span<const double> a, double factor, double* matrix, std::size_t width);

/// What is known at r of one output, for consecutive values of the known input v.
struct OverlapCells {
  std::vector<double> p;         ///< Qᵣ(y|v) = E p(y|v+W)
  std::vector<double> step;      ///< Qᵣ(y|v+1) − Qᵣ(y|v), which keeps the digits of a weak channel
  std::vector<double> mean;      ///< E[iᵣ | v, y]
  std::vector<double> variance;  ///< Var[iᵣ | v, y]

  /// Makes them all 0.
  void reset(std::size_t size) {
    for (auto* part : {&p, &step, &mean, &variance}) part->assign(size, 0);
  }
};

/// The law of the input from the nodes that become unknown in one step, with its counts numbered from 0.
struct UnknownInput {
  explicit UnknownInput(const Weights& law)
      : weights(law.values), heaviest(law.heaviest() - law.counts.first), outside(law.values) {}

  std::span<const double> weights;
  std::int64_t heaviest;
  WeightOutside outside;
};

/// How many cells a vector may read or write past those that it needs.
inline constexpr std::int64_t vector_margin = 8;

/// Sets cell v of `to`, for 0 ≤ v < count, to the mixture over k of the cells v + k.
/// Those are 0 outside `band`. `from` holds them from band.first − vector_margin to band.last +
/// vector_margin. The result starts at `start` in `to`, which has room for a margin after it.
void mix_cells(const OverlapCells& from, Range band, const UnknownInput& unknown, std::int64_t count,
               OverlapCells& to, std::size_t start, std::vector<double>& scratch);

}  // namespace antiphon::detail
