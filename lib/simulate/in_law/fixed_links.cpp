#include "simulate/in_law/fixed_links.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "network/network_size.hpp"
#include "network/random_links.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "numerics/hypergeometric.hpp"

namespace antiphon::detail {
namespace {

/// Up to this many links a built trial takes about 0.1 ms, and it gives the rates of single nodes too.
constexpr double most_links_built = 50'000;

/// The greatest sum among the unexcited nodes, when `best` β-nodes have the higher of the two weights. A
/// node's links to those are hypergeometric, and the nodes are independent.
double draw_strongest_rival(const TrialSetup& setup, Count links, Count best, Random& random) {
  const Setting& setting = setup.setting;
  if (setting.M == setting.s) return -std::numeric_limits<double>::infinity();
  const std::vector<double> law = hypergeometric_row(setting.N, best, links);
  // The upper tail of one node's law that the greatest of them reaches.
  double tail = -std::expm1(std::log(random.uniform()) / static_cast<double>(setting.M - setting.s));
  Count hits = links;
  while (hits > 0 && (tail -= law[static_cast<std::size_t>(hits)]) > 0) --hits;
  const auto [low, high] = std::minmax({setup.weight(0), setup.weight(1)});
  return high * static_cast<double>(hits) + low * static_cast<double>(links - hits);
}

void run(const TrialSetup& setup, Count links, Range trials, std::span<Count> tallies) {
  const Setting& setting = setup.setting;
  RandomNetwork excited({.N = setting.N, .M = setting.s, .links = links}, true);
  for (Count number = trials.first; number <= trials.last; ++number) {
    Random random = stream(setup.seed, Stream::trial_in_law, number);
    excited.draw(setup.seed, number);
    std::vector<double> y = setup.sampler.draw(all_inputs(excited.links()), random);
    setup.weigh(y);
    const double weakest = std::ranges::min(plain_fields(excited.links(), y));
    const Count best = std::ranges::count(y, std::max(setup.weight(0), setup.weight(1)));
    const double rival = draw_strongest_rival(setup, links, best, random);
    Tallies(tallies).add(Tallies::kept, {setup.reached(rival), setup.reached(weakest)});
  }
}

}  // namespace

std::optional<Method> fixed_links_in_law(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  const Count links = setting.links.value_or(0);
  if (setting.balanced || setting.steps > 1 || !has_threshold(setting.rule) ||
      setup.sampler.channel().values().size() != 2 ||
      static_cast<double>(setting.M) * static_cast<double>(links) <= most_links_built)
    return {};
  const double excited_links = static_cast<double>(setting.s) * static_cast<double>(links);
  require_built_size(setting.s, setting.N, excited_links * sizeof(Node));
  // Measured: 8 ns for each output, and 4 ns for each excited link.
  const auto N = static_cast<double>(setting.N);
  return Method::in_law(std::bind_front(run, std::cref(setup), links),
                        1e-9 * (1000 + 8 * N + 4 * excited_links), 20 * N + excited_links * sizeof(Node));
}

}  // namespace antiphon::detail
