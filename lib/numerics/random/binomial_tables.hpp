#pragma once

#include <cstddef>
#include <cstdint>

#include "numerics/binomial.hpp"
#include "numerics/random/alias.hpp"
#include "numerics/random/variates.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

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
