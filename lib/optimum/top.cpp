#include "optimum/top.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// Heights that differ by less than this share count as equal.
constexpr double same_height = 1e-10;

struct Contender {
  std::size_t sample;
  Peak peak;
};

std::vector<Contender> refine_contenders(const Curve& curve, const Samples& samples, double highest) {
  const auto& [x, y] = samples;
  std::vector<Contender> contenders;
  for (std::size_t i = 1; i < x.size(); ++i) {
    const bool last = i + 1 == x.size();
    if (y[i] < highest / 2 || y[i] <= y[i - 1] || (!last && y[i] < y[i + 1])) continue;
    const bool level = last || std::min(y[i - 1], y[i + 1]) >= y[i] * (1 - same_height / 4);
    contenders.push_back({i, level ? Peak{x[i], y[i], false} : refine_peak(curve, x[i - 1], x[i + 1])});
  }
  return contenders;
}

/// Where the curve falls below `level`, going from a point on a plateau by `direction`.
double plateau_end(const Curve& curve, const Samples& samples, double from, double level,
                   std::ptrdiff_t direction) {
  const auto& [x, y] = samples;
  const auto above_level = [&](double at) {
    double value = 0;
    curve({&at, 1}, {&value, 1});
    return value - level;
  };
  std::ptrdiff_t i = std::ranges::lower_bound(x, from) - x.begin() - (direction < 0 ? 1 : 0);
  for (; i >= 0 && i < std::ssize(x); i += direction) {
    // A sample that is close to the level may fall on either side of it when evaluated again.
    if (y[i] < level && above_level(x[i]) < 0) {
      return above_level(from) <= 0
                 ? from
                 : find_root(above_level, std::min(from, x[i]), std::max(from, x[i]), 1e-9);
    }
    from = x[i];
  }
  return from;
}

}  // namespace

Top find_top(const Curve& curve, const Samples& samples) {
  const auto& [x, y] = samples;
  const double highest_sample = std::ranges::max(y);
  if (highest_sample == 0) return {};

  std::vector<Contender> winners = refine_contenders(curve, samples, highest_sample);
  const double highest =
      std::ranges::max(winners, {}, [](const Contender& c) { return c.peak.value; }).peak.value;
  const double level = highest * (1 - same_height);
  std::erase_if(winners, [level](const Contender& c) { return c.peak.value < level; });

  const Contender& first = winners.front();
  if (first.sample + 1 == x.size() && y[first.sample - 1] < level) return {Status::rising, x.back(), highest};
  if (!first.peak.sharp) {
    const double from = plateau_end(curve, samples, first.peak.x, level, -1);
    const double to = plateau_end(curve, samples, first.peak.x, level, 1);
    return {Status::flat, (from + to) / 2, highest, {from, to}};
  }
  Top top{Status::ok, first.peak.x, highest};
  for (std::size_t k = 1; k < winners.size(); ++k) {
    const auto between =
        std::span(y).subspan(winners[k - 1].sample, winners[k].sample - winners[k - 1].sample);
    if (std::ranges::min(between) >= level) continue;
    top.status = Status::tie;
    top.ties.push_back(winners[k].peak.x);
  }
  return top;
}

}  // namespace antiphon::detail
