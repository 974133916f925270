#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "numerics/weights.hpp"

/// One step of the overlap recursion for one output, with vectors that run across the known input.
namespace antiphon::detail {

/// What is known at r of one output, for consecutive values of the known input v.
struct OverlapCells {
  std::vector<double> p;         ///< Qᵣ(y|v) = E p(y|v+W)
  std::vector<double> step;      ///< Qᵣ(y|v+1) − Qᵣ(y|v), which keeps the digits of a weak channel
  std::vector<double> mean;      ///< E[iᵣ | v, y]
  std::vector<double> variance;  ///< Var[iᵣ | v, y]

  static constexpr std::array parts{&OverlapCells::p, &OverlapCells::step, &OverlapCells::mean,
                                    &OverlapCells::variance};

  /// New cells are 0, and old ones stay as they are.
  void make_room(std::size_t size) {
    if (size <= p.size()) return;
    for (const auto part : parts) (this->*part).resize(size);
  }
};

/// The law of the input from the nodes that become unknown in one step.
struct UnknownInput {
  UnknownInput(std::int64_t nodes, Weights law)
      : nodes(nodes),
        law(std::move(law)),
        heaviest(this->law.heaviest() - this->law.counts.first),
        outside(this->law.values) {}

  std::int64_t nodes;
  Weights law;
  /// These number the counts from 0.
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
