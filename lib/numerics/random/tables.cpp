#include "numerics/random/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// All the tables take about a millisecond to build.
constexpr double most_cells = 150'000;

/// Less than a table can resolve.
constexpr double negligible = 1e-20;

}  // namespace

void AliasTables::add(std::int64_t first, std::span<const double> weights) {
  const std::size_t start = cells_.size();
  const std::size_t size = weights.size();
  laws_.push_back({first, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(size)});
  cells_.resize(start + size, Cell{.stay = 0, .jump = 0});

  const double scale = static_cast<double>(size) / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> height(size);
  // Cells below the average height stack up from the front, and the others from the back.
  std::vector<std::size_t> stack(size);
  std::size_t low_end = 0;
  std::size_t high_start = size;
  for (std::size_t i = 0; i < size; ++i) {
    height[i] = weights[i] * scale;
    stack[height[i] < 1 ? low_end++ : --high_start] = i;
  }
  while (low_end > 0 && high_start < size) {
    const std::size_t low = stack[--low_end];
    const std::size_t high = stack[high_start];
    cells_[start + low] = {.stay = static_cast<std::uint64_t>(height[low] * 0x1p64),
                           .jump = static_cast<std::int64_t>(high) - static_cast<std::int64_t>(low)};
    height[high] = (height[high] - 1) + height[low];
    if (height[high] < 1) stack[low_end++] = stack[high_start++];
  }
}

Range likely_counts(std::int64_t n, double p) {
  const double mean = static_cast<double>(n) * p;
  const double reach = 5 * std::sqrt(mean * std::max(1 - p, 0.0)) + 1;
  return Range{0, n}.clamp(
      {static_cast<std::int64_t>(mean - reach), static_cast<std::int64_t>(mean + reach)});
}

BinomialTables::Law BinomialTables::add(Chance chance, Range likely_n) {
  constexpr auto step = static_cast<std::int64_t>(stride);
  const std::int64_t multiples = (likely_n.size() + step - 1) / step;
  // A table reaches about 9.5 standard deviations each way, where the normal density falls to `negligible`.
  const double width = 20 + 19 * std::sqrt(static_cast<double>(likely_n.last) * chance.yes * chance.no);
  const double cells =
      static_cast<double>(tables_.cells() + stride * stride) + static_cast<double>(multiples) * width;
  if (chance.yes == 0 || chance.no == 0 || likely_n.last <= 1 || cells > most_cells)
    return {.chance = chance};
  const Law law{chance, likely_n.first, static_cast<std::uint32_t>(multiples * step),
                static_cast<std::uint32_t>(tables_.size())};
  for (std::int64_t n = 0; n < step; ++n) add_table(n, chance);
  for (std::int64_t i = 0; i < multiples; ++i) add_table(likely_n.first + i * step, chance);
  return law;
}

void BinomialTables::add_table(std::int64_t n, Chance chance) {
  Weights law = weights({static_cast<double>(n), std::min(chance.yes, chance.no)}, {0, n}, negligible);
  if (chance.yes <= chance.no) return tables_.add(law.counts.first, law.values);
  std::reverse(law.values.begin(), law.values.end());
  tables_.add(n - law.counts.last, law.values);
}

}  // namespace antiphon::detail
