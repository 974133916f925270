#include "numerics/random/alias.hpp"

#include <numeric>

namespace antiphon::detail {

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

}  // namespace antiphon::detail
