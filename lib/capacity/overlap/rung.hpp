#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/range.hpp"

/// The arithmetic of one step up the ladder of `ladder.hpp`, for one output y.
namespace antiphon::detail {

/// What is known at r of one output, for consecutive values of the known input v.
struct Cells {
  std::vector<double> p;         ///< Qᵣ(y|v) = E p(y|v+W)
  std::vector<double> step;      ///< Qᵣ(y|v+1) − Qᵣ(y|v), which keeps the digits of a weak channel
  std::vector<double> mean;      ///< E[iᵣ | v, y]
  std::vector<double> variance;  ///< Var[iᵣ | v, y]

  /// Makes them all 0.
  void reset(std::size_t size) {
    for (auto* part : {&p, &step, &mean, &variance}) part->assign(size, 0);
  }
};

/// The law of the input from the nodes that a step forgets, with its counts numbered from 0.
struct Forgotten {
  explicit Forgotten(std::span<const double> law);

  std::span<const double> weights;
  std::int64_t heaviest;
  std::vector<double> below;  ///< the weight of counts less than k
  std::vector<double> above;  ///< the weight of counts greater than k
};

/// How many cells a vector may read or write past those that it needs.
inline constexpr std::int64_t rung_margin = 8;

/// Sets cell v of `to`, for 0 ≤ v < count, to the mixture over k of the cells v + k.
/// Those are 0 outside `band`. `from` holds them from band.first − rung_margin to band.last + rung_margin.
/// The result starts at `start` in `to`, which has room for a margin after it.
void mix_cells(const Cells& from, Range band, const Forgotten& forgotten, std::int64_t count, Cells& to,
               std::size_t start, std::vector<double>& scratch);

}  // namespace antiphon::detail
