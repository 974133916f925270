#include "numerics/hypergeometric.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/binomial.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// A probability that has come too near to underflow to start a recurrence from.
constexpr double too_small = 1e-280;

double hypergeometric(std::int64_t hits, std::int64_t all, std::int64_t marked, std::int64_t drawn) {
  return std::exp(log_choose(marked, hits) + log_choose(all - marked, drawn - hits) - log_choose(all, drawn));
}

}  // namespace

std::vector<double> hypergeometric_row(std::int64_t all, std::int64_t marked, std::int64_t drawn) {
  const Range possible{std::max<std::int64_t>(drawn - (all - marked), 0), std::min(drawn, marked)};
  const std::int64_t mode = possible.clamp((drawn + 1) * (marked + 1) / (all + 2));
  const auto ratio = [&](std::int64_t hits) {
    return static_cast<double>((marked - hits) * (drawn - hits)) /
           static_cast<double>((hits + 1) * (all - marked - drawn + hits + 1));
  };
  std::vector<double> row(drawn + 1);
  row[mode] = hypergeometric(mode, all, marked, drawn);
  for (const std::int64_t end : {possible.first, possible.last}) {
    walk(mode, end, row[mode], ratio,
         [&](std::int64_t hits, double term) { return (row[hits] = term) > least_normal; });
  }
  return row;
}

// One more mark adds to the chance when a draw that is one hit short holds the newly marked item.
std::vector<double> hits_at_least(std::int64_t hits, std::int64_t all, Range marked, std::int64_t drawn) {
  if (hits <= 0 || hits > drawn) return std::vector<double>(marked.size(), hits <= 0 ? 1 : 0);
  const std::vector<double> row = hypergeometric_row(all, marked.first, drawn);
  std::vector<double> chances{std::accumulate(row.begin() + hits, row.end(), 0.0)};
  double one_short = 0;
  for (std::int64_t marks = marked.first; marks < marked.last; ++marks) {
    if (one_short < too_small) one_short = hypergeometric(hits - 1, all, marks, drawn);
    const auto unmarked = static_cast<double>(all - marks);
    const auto misses = static_cast<double>(drawn - hits + 1);
    chances.push_back(chances.back() + one_short * misses / unmarked);
    if (one_short == 0) continue;
    one_short *=
        static_cast<double>(marks + 1) / static_cast<double>(marks + 2 - hits) * (1 - misses / unmarked);
  }
  return chances;
}

// One more draw takes from the chance when it hits and the earlier ones are at the limit.
std::vector<double> hits_at_most(std::int64_t hits, std::int64_t all, std::int64_t marked,
                                 std::int64_t most_drawn) {
  std::vector<double> chances(most_drawn + 1, 1.0);
  double at_limit = 0;
  for (std::int64_t drawn = hits; drawn < std::min(most_drawn, all); ++drawn) {
    if (at_limit < too_small) at_limit = hypergeometric(hits, all, marked, drawn);
    const double next_hits = static_cast<double>(marked - hits) / static_cast<double>(all - drawn);
    chances[drawn + 1] = std::max(chances[drawn] - at_limit * next_hits, 0.0);
    at_limit *= static_cast<double>(drawn + 1) / static_cast<double>(drawn + 1 - hits) * (1 - next_hits);
  }
  return chances;
}

}  // namespace antiphon::detail
