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
  for (std::size_t g = 0; g < groups.size(); ++g) sum += groups[g].score(static_cast<double>(links[g]));
  return sum;
}

Response group_weights(std::span<const double> weights, bool distinct) {
  Response response{.distinct = distinct};
  if (distinct) {
    response.groups.resize(weights.size());
    for (std::size_t k = 0; k < weights.size(); ++k) response.groups[k] = {weights[k], 1};
    return response;
  }
  response.group_of.resize(weights.size());
  std::unordered_map<double, std::uint32_t> known;
  // Most weights repeat, and a small table of recent groups spares them the map. Its hash is the top
  // byte of a product with 2⁶⁴ over the golden ratio.
  std::array<std::uint32_t, 256> recent{};
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const auto fresh = static_cast<std::uint32_t>(response.groups.size());
    std::uint32_t& group = recent[std::bit_cast<std::uint64_t>(weights[k]) * 0x9e3779b97f4a7c15 >> 56];
    if (group >= fresh || response.groups[group].weight != weights[k])
      group = known.try_emplace(weights[k], fresh).first->second;
    if (group == fresh) response.groups.push_back({weights[k], 0});
    response.group_of[k] = group;
  }
  std::vector<Count> sizes(response.groups.size());
  for (const std::uint32_t group : response.group_of) ++sizes[group];
  for (std::size_t g = 0; g < sizes.size(); ++g) response.groups[g].size = static_cast<double>(sizes[g]);
  return response;
}

}  // namespace antiphon::detail
