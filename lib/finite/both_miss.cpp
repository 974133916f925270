// The plain recursion keeps a d × d table for each m. Conditioning on the number K of β-nodes that are linked
// to either node leaves one sum for each m, and makes the chance for each K a sum of closed forms.
#include "finite/both_miss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/binomial.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// The chance that both miss given K, for each K of `linked`.
///
/// It falls from K to K + 1 when one node is at its last count, d − 1, and gets a link. The other node then
/// has the K − (d − 1) links that the first lacks and a binomial share of the first's.
std::vector<double> given_linked(PairLinks links, Count d, Range linked, double nats) {
  const Count last = d - 1;
  const Chance first_node = Chance::share(links.both + links.one, links.one);
  const Chance shared = Chance::share(links.both, links.one);
  // By Hoeffding's inequality it is as good as 1 before this range, and 0 after it.
  const double spread = std::sqrt(nats * static_cast<double>(d)) + 1;
  const auto at_count = [&](double count) { return std::llround(count / std::max(first_node.yes, 0.5)); };
  const Range falling = Range{last, 2 * last}.overlap(
      {at_count(static_cast<double>(last) - spread), at_count(static_cast<double>(last) + spread)});

  const Range room{2 * last - falling.last, 2 * last - falling.first};
  const std::vector<double> at_last = binomial_column(last, falling, first_node);
  const std::vector<double> shares = binomial_row(room, last, shared);
  double other_misses = binomial_at_least(room.first, last, shared).no;
  std::vector<double> chances(linked.size());
  double total = 0;
  for (Count k = falling.last; k >= std::max(falling.first, linked.first); --k) {
    const double other_at_last = shares[falling.last - k];
    other_misses += other_at_last;
    total += at_last[k - falling.first] * first_node.yes * (2 * other_misses - shared.yes * other_at_last);
    if (linked.contains(k)) chances[k - linked.first] = total;
  }
  std::fill_n(chances.begin(), std::clamp<Count>(falling.first - linked.first, 0, linked.size()), 1.0);
  return chances;
}

}  // namespace

std::optional<std::vector<double>> both_miss(PairLinks links, Count d, Range firing, double nats,
                                             double work) {
  const Chance either = Chance::share(links.both + 2 * links.one, links.neither);
  const Range at_first = binomial_window(firing.first, either, nats);
  const Range at_last = binomial_window(firing.last, either, nats);
  if (static_cast<double>(firing.size()) * static_cast<double>(at_last.size()) > work) return {};
  // Past 2(d − 1) linked β-nodes, one of the two nodes must fire.
  const Range linked{at_first.first, std::min(std::max(at_first.last, at_last.last), 2 * (d - 1))};
  std::vector<double> chances(firing.size());
  if (linked.empty()) return chances;
  const std::vector<double> given = given_linked(links, d, linked, nats);

  // Pascal's rule takes the law of K from one m to the next, over the band where it matters.
  std::vector<double> law = binomial_row(linked, firing.first, either);
  std::vector<double> next(law.size());
  const double negligible = std::max(std::exp(-nats) / static_cast<double>(firing.size()), least_normal);
  Count low = 0;
  Count high = std::min(at_first.last, linked.last) - linked.first + 1;
  for (double& chance : chances) {
    chance = std::transform_reduce(law.begin() + low, law.begin() + high, given.begin() + low, 0.0);
    if (high < linked.size() && law[high - 1] > negligible) law[high++] = 0;
    next[low] = either.no * law[low];
    for (Count k = low + 1; k < high; ++k) next[k] = either.no * law[k] + either.yes * law[k - 1];
    law.swap(next);
    while (low + 1 < high && law[low] < negligible) ++low;
  }
  return chances;
}

}  // namespace antiphon::detail
