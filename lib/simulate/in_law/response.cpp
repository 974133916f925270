#include "simulate/in_law/response.hpp"

#include <array>
#include <bit>
#include <unordered_map>

namespace antiphon::detail {

double Response::score(std::span<const std::uint32_t> linked) const {
  double sum = 0;
  if (distinct) {
    for (const std::uint32_t k : linked) sum += groups[k].weight;
    return sum;
  }
  std::vector<Count> links(groups.size());
  for (const std::uint32_t k : linked) ++links[group_of[k]];
  for (std::size_t g = 0; g < groups.size(); ++g) sum += groups[g].score(links[g]);
  return sum;
}

Response group_weights(std::span<const double> weights, bool distinct) {
  Response response{.group_of = std::vector<std::uint32_t>(weights.size()), .distinct = distinct};
  std::unordered_map<double, std::uint32_t> known;
  // Most weights repeat, and a small table of recent groups spares them the map.
  std::array<std::uint32_t, 256> recent{};
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const auto fresh = static_cast<std::uint32_t>(response.groups.size());
    std::uint32_t group = fresh;
    if (!distinct) {
      std::uint32_t& guess = recent[std::bit_cast<std::uint64_t>(weights[k]) * 0x9e3779b97f4a7c15 >> 56];
      if (guess >= fresh || response.groups[guess].weight != weights[k])
        guess = known.try_emplace(weights[k], fresh).first->second;
      group = guess;
    }
    if (group == fresh) response.groups.push_back({weights[k], 0});
    ++response.groups[group].size;
    response.group_of[k] = group;
  }
  return response;
}

}  // namespace antiphon::detail
