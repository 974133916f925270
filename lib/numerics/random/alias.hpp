#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/random/random.hpp"

namespace antiphon::detail {

/// Many laws on ranges of integers, each drawn from in constant time by Walker's alias method.
class AliasTables {
 public:
  /// Adds the law under which `first + i` has a probability proportional to `weights[i]`.
  /// Laws are numbered from 0 in the order they are added.
  void add(std::int64_t first, std::span<const double> weights);

  std::size_t size() const { return laws_.size(); }
  std::size_t cells() const { return cells_.size(); }

  std::int64_t draw(std::size_t law, Random& random) const {
    const Law& chosen = laws_[law];
    const WideProduct point = multiply_wide(random.word(), chosen.size);
    const Cell& cell = cells_[chosen.start + point.high];
    // A mask, since a branch here would be mispredicted half of the time.
    return chosen.first + static_cast<std::int64_t>(point.high) +
           (cell.jump & -std::int64_t{point.low >= cell.stay});
  }

 private:
  struct Law {
    std::int64_t first;
    std::uint32_t start;
    std::uint32_t size;
  };
  struct Cell {
    std::uint64_t stay;  ///< the probability of staying, times 2⁶⁴
    std::int64_t jump;   ///< from here to the alias
  };

  std::vector<Law> laws_;
  std::vector<Cell> cells_;
};

}  // namespace antiphon::detail
