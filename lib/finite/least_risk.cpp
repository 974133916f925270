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

/// No total between two thresholds is lower than this.
double floor_between(const Risk& low, const Risk& high) {
  const double larger = std::max(low.misses, high.false_alarms);
  const double smaller = std::min(low.misses, high.false_alarms);
  return log_add(larger, low.overlap ? smaller + log_subtract(0, larger) : smaller);
}

class Search {
 public:
  Search(const std::function<Risk(Count)>& risk, Count start) : risk_(risk), best_{start, HUGE_VAL} {
    visit(start);
  }

  const LeastRisk& best() const { return best_; }

  const Risk& visit(Count threshold) {
    const auto [place, fresh] = seen_.try_emplace(threshold);
    if (fresh) place->second = risk_(threshold);
    if (place->second.total < best_.total - least_gain) best_ = {threshold, place->second.total};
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
  Search search(risk, start);
  search.gallop(start, stride, range, &Risk::misses);
  search.gallop(start, -stride, range, &Risk::false_alarms);

  // Halving closes in on a smooth minimum slowly, so once little can be gained a descent finishes the work.
  int close_halvings = 10;
  for (int halvings = 0; const auto stretch = search.most_promising(); ++halvings) {
    const auto& [open, floor] = *stretch;
    if (halvings == 200 || (floor > search.best().total - 0.3 && --close_halvings < 0)) {
      descend([&](Count threshold) { return search.visit(threshold).total; }, search.best().threshold,
              open.size() / 2 + 1, range, 1e-5);
      break;
    }
    search.visit(open.first + open.size() / 2);
  }
  return search.best();
}

}  // namespace antiphon::detail
