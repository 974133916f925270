#include "finite/node_pair.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

/// The multiple of `direction`, from e^from to e^to, at the saddle point of Chernoff's bound over |t| for
/// each node. Those poles keep it away from 0. Every tilt gives valid bounds, so a few per cent will do.
Tilts saddle(const NodePair& pair, Tilts direction, double from, double to) {
  const double poles = direction[0] != 0 && direction[1] != 0 ? 2 : 1;
  const auto scaled = [&](double x) { return Tilts{direction[0] * std::exp(x), direction[1] * std::exp(x)}; };
  const auto height = [&](double x) { return std::asinh(log_chernoff(pair, scaled(x)) - poles * x); };
  return scaled(minimize(height, from, to, 0.02 / (to - from)).at);
}

}  // namespace

double tilt_for(Tilts tilts, std::size_t links) {
  return ((links & 1) != 0 ? tilts[0] : 0) + ((links & 2) != 0 ? tilts[1] : 0);
}

std::pair<std::vector<double>, double> tilted_shares(const NodePair& pair, Tilts tilts) {
  std::vector<double> shares;
  for (const std::vector<Atom>& atoms : pair.by_links) {
    for (const Atom& y : atoms) shares.push_back(std::max(y.mass, std::numeric_limits<double>::min()));
  }
  take_logarithms(shares);
  auto share = shares.begin();
  for (std::size_t links = 0; links < pair.by_links.size(); ++links) {
    const double t = tilt_for(tilts, links);
    for (const Atom& y : pair.by_links[links]) *share++ += t == 0 ? 0 : t * (y.value + t * y.variance / 2);
  }
  const double log_total = to_shares(shares);
  return {std::move(shares), log_total};
}

double centre_of(const NodePair& pair) {
  return pair.unit ? (std::ceil(std::ceil(pair.level) / *pair.unit) - 0.5) * *pair.unit : pair.level;
}

double log_chernoff(const NodePair& pair, Tilts tilts) {
  return static_cast<double>(pair.beta_nodes) * tilted_shares(pair, tilts).second -
         (tilts[0] + tilts[1]) * centre_of(pair);
}

double single_tilt(const NodePair& pair, std::size_t node, Side side) {
  double squares = 0;
  double largest = 0;
  for (const std::size_t links : {node + 1, std::size_t{3}}) {
    for (const Atom& y : pair.by_links[links]) {
      if (std::isinf(y.value)) continue;
      squares += y.mass * (y.value * y.value + y.variance);
      largest = std::max(largest, std::abs(y.value) + std::sqrt(y.variance));
    }
  }
  // The tilt is at least 1 over the distance from the level to any sum, and one of e⁷ = 1000 over a standard
  // deviation leaves nothing of any tail.
  const auto n = static_cast<double>(pair.beta_nodes);
  const double furthest = std::abs(centre_of(pair)) + n * largest;
  const double from = furthest > 0 ? -std::log(furthest) : 0;
  const double to = squares > 0 ? std::max(-std::log(n * squares) / 2, from) + 7 : from + 7;
  Tilts direction{};
  direction[node] = side == Side::at_least ? 1 : -1;
  return saddle(pair, direction, from, to)[node];
}

// Each node's tilt helps or hinders the other's, by less than a factor of e.
Tilts joint_tilts(const NodePair& pair, Tilts single) { return saddle(pair, single, -1, 1); }

}  // namespace antiphon::detail
