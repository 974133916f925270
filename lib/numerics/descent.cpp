#include "numerics/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "antiphon/exceptions.hpp"

namespace antiphon::detail {

std::int64_t descend(const std::function<double(std::int64_t)>& f, std::int64_t start, std::int64_t stride,
                     Range range, double flat) {
  std::vector<std::pair<std::int64_t, double>> seen;
  const auto height = [&](std::int64_t x) {
    x = range.clamp(x);
    for (const auto& [place, value] : seen) {
      if (place == x) return value;
    }
    return seen.emplace_back(x, f(x)).second;
  };
  std::int64_t best = range.clamp(start);
  const auto move_by = [&](std::int64_t step) {
    const bool lower = height(best + step) < height(best);
    if (lower) best = range.clamp(best + step);
    return lower;
  };

  constexpr int most_rounds = 10'000;
  std::int64_t direction = 1;
  bool closing_in = false;
  for (int round = 0; round < most_rounds; ++round) {
    const bool onward = move_by(direction * stride);
    if (!onward) direction = -direction;
    if (onward || move_by(direction * stride)) {
      // Just after the stride has shrunk, the minimum is likely to be within one more.
      if (!closing_in) stride = std::min(2 * stride, range.size());
      closing_in = false;
      continue;
    }
    const double left = height(best - stride) - height(best);
    const double right = height(best + stride) - height(best);
    if (stride == 1 || !(left > flat || right > flat)) return best;
    const double vertex = static_cast<double>(stride) * (left - right) / (2 * (left + right));
    if (std::isfinite(vertex)) move_by(std::llround(vertex));
    stride = std::max<std::int64_t>(stride / 4, 1);
    closing_in = true;
  }
  throw NotConverged("the search for a minimum over the integers did not settle");
}

}  // namespace antiphon::detail
