#include "finite/least_risk.hpp"

#include <cmath>
#include <iterator>
#include <map>
#include <optional>

#include "numerics/descent.hpp"
#include "numerics/log_scale.hpp"

namespace antiphon::detail {
namespace {

/// A gain smaller than this may be rounding.
constexpr double least_gain = 1e-9;

/// Halving closes in on a smooth minimum slowly. So after a few halvings that could gain no more than a
/// factor of e^0.3, or very many of any kind, a descent finishes the work to within `flat`.
constexpr double small_gain = 0.3;
constexpr int most_small_halvings = 10;
constexpr int most_halvings = 200;
constexpr double flat = 1e-5;

/// No total between two steps is lower than this.
double floor_between(const Risk& low, const Risk& high) {
  const double larger = std::max(low.misses, high.false_alarms);
  const double smaller = std::min(low.misses, high.false_alarms);
  return log_add(larger, low.overlap ? smaller + log_subtract(0, larger) : smaller);
}

class BranchAndBound {
 public:
  BranchAndBound(const std::function<Risk(Count)>& risk, Count start) : risk_(risk), best_{start, HUGE_VAL} {
    visit(start);
  }

  const LeastRisk& best() const { return best_; }

  const Risk& visit(Count step) {
    const auto [place, fresh] = seen_.try_emplace(step);
    if (fresh) place->second = risk_(step);
    if (place->second.total < best_.total - least_gain) best_ = {step, place->second.total};
    return place->second;
  }

  /// Goes on in one direction until the part that grows that way is too large by itself.
  void gallop(Count from, Count stride, Range range, double Risk::* growing) {
    while (visit(from).*growing < best_.total - least_gain && range.clamp(from + stride) != from) {
      from = range.clamp(from + stride);
      stride *= 2;
    }
  }

  /// The unvisited stretch with the lowest floor, if that is below the best total.
  std::optional<std::pair<Range, double>> most_promising() const {
    std::optional<std::pair<Range, double>> found;
    double lowest = best_.total - least_gain;
    for (auto low = seen_.begin(), high = std::next(low); high != seen_.end(); ++low, ++high) {
      const double floor = floor_between(low->second, high->second);
      if (high->first - low->first > 1 && floor < lowest) {
        lowest = floor;
        found = {Range{low->first + 1, high->first - 1}, floor};
      }
    }
    return found;
  }

 private:
  const std::function<Risk(Count)>& risk_;
  std::map<Count, Risk> seen_;
  LeastRisk best_;
};

}  // namespace

LeastRisk least_risk(const std::function<Risk(Count)>& risk, Count start, Count stride, Range range) {
  start = range.clamp(start);
  BranchAndBound search(risk, start);
  search.gallop(start, stride, range, &Risk::misses);
  search.gallop(start, -stride, range, &Risk::false_alarms);

  int small_halvings = 0;
  for (int halvings = 0; const auto stretch = search.most_promising(); ++halvings) {
    const auto& [open, floor] = *stretch;
    if (halvings == most_halvings ||
        (floor > search.best().total - small_gain && ++small_halvings > most_small_halvings)) {
      descend([&](Count step) { return search.visit(step).total; }, search.best().step, open.size() / 2 + 1,
              range, flat);
      break;
    }
    search.visit(open.first + open.size() / 2);
  }
  return search.best();
}

}  // namespace antiphon::detail
