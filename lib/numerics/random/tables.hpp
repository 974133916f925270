#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/binomial.hpp"
#include "numerics/random/variates.hpp"
#include "numerics/range.hpp"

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

/// The counts within five standard deviations of the mean of Binomial(n, p).
Range likely_counts(std::int64_t n, double p);

/// Binomial variates for a few fixed chances and an n that changes from draw to draw.
///
/// A likely n is split into a multiple of 16 and the rest, each of which has a table. Any other n, and any
/// law that comes after the tables have filled the cache, is drawn from by `draw_binomial`.
class BinomialTables {
 public:
  struct Law {
    Chance chance;
    std::int64_t least_n = 0;
    std::uint32_t tabulated = 0;  ///< how many n, from the least on
    std::uint32_t first_table = 0;
  };

  Law add(Chance chance, Range likely_n);

  std::int64_t draw(const Law& law, std::int64_t n, Random& random) const {
    const auto offset = static_cast<std::uint64_t>(n - law.least_n);
    if (offset >= law.tabulated) return draw_binomial(n, law.chance, random);
    const std::int64_t rest = tables_.draw(law.first_table + offset % stride, random);
    return rest + tables_.draw(law.first_table + stride + offset / stride, random);
  }

 private:
  static constexpr std::size_t stride = 16;

  void add_table(std::int64_t n, Chance chance);

  AliasTables tables_;
};

}  // namespace antiphon::detail
