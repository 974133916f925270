#include "network/values.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace antiphon::detail {

std::vector<Count> largest(std::span<const double> values, std::size_t count) {
  // A heap of the best so far, with the worst on top.
  const auto better = [&](Count a, Count b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  };
  std::vector<Count> best(std::min(count, values.size()));
  std::iota(best.begin(), best.end(), 0);
  if (best.empty()) return best;
  std::make_heap(best.begin(), best.end(), better);
  double worst = values[best.front()];
  for (Count j = std::ssize(best); j < std::ssize(values); ++j) {
    if (values[j] <= worst) [[likely]]
      continue;
    std::pop_heap(best.begin(), best.end(), better);
    best.back() = j;
    std::push_heap(best.begin(), best.end(), better);
    worst = values[best.front()];
  }
  return best;
}

DistinctValues distinct_values(std::span<const double> list, std::size_t most) {
  std::vector<double> values;
  std::vector<std::uint32_t> places(list.size());
  // A hash table, at most a quarter full, of places counted from 1. A node-based map takes several times as
  // long as drawing the values did. The hash is the top of a product with 2⁶⁴ over the golden ratio.
  int slot_bits = 8;
  std::vector<std::uint32_t> slots(std::size_t{1} << slot_bits);
  const auto slot_of = [&](double value) -> std::uint32_t& {
    const auto key = std::bit_cast<std::uint64_t>(value);
    std::size_t i = key * 0x9e3779b97f4a7c15 >> (64 - slot_bits);
    while (slots[i] != 0 && std::bit_cast<std::uint64_t>(values[slots[i] - 1]) != key)
      i = (i + 1) & (slots.size() - 1);
    return slots[i];
  };
  for (std::size_t k = 0; k < list.size(); ++k) {
    const double value = list[k] + 0.0;  // −0 becomes 0
    std::uint32_t& slot = slot_of(value);
    if (slot != 0) [[likely]] {
      places[k] = slot - 1;
      continue;
    }
    places[k] = static_cast<std::uint32_t>(values.size());
    slot = places[k] + 1;
    values.push_back(value);
    if (values.size() > most) break;
    if (4 * values.size() <= slots.size()) continue;
    slots.assign(std::size_t{1} << ++slot_bits, 0);
    for (std::uint32_t place = 0; place < values.size(); ++place) slot_of(values[place]) = place + 1;
  }
  return {std::move(values), std::move(places)};
}

}  // namespace antiphon::detail
