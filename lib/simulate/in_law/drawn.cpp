// Trials that draw the links of the excited nodes and every β-node's output, but not the rivals' links.
#include <algorithm>
#include <cmath>
#include <utility>

#include "network/built_network.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "network/values.hpp"
#include "numerics/hypergeometric.hpp"
#include "simulate/in_law/rivals.hpp"

namespace antiphon::detail {
namespace {

/// Up to this many fixed links a built trial takes about 0.1 ms, and it gives the rates of single nodes too.
constexpr double most_links_built = 50'000;

/// Below this many α-nodes, building them all is quicker than drawing the outputs one by one.
Count fewest_worth_skipping(const TrialSetup& setup) { return setup.sampler.draws_bits() ? 5000 : 500; }

/// The weights of one step's outcomes.
std::vector<double> draw_weights(const TrialSetup& setup, std::span<const Count> u, Random& random) {
  std::vector<double> y = setup.sampler.draw(u, random);
  setup.weigh(y);
  return y;
}

StepWeights draw_response(const TrialSetup& setup, std::span<const Count> u, Random& random) {
  const std::vector<double> weights = draw_weights(setup, u, random);
  if (setup.sampler.is_normal()) {
    std::vector<Group> groups(weights.size());
    for (std::size_t k = 0; k < weights.size(); ++k) groups[k] = {weights[k], 1};
    return {std::move(groups)};
  }
  auto [values, places] = distinct_values(weights);
  std::vector<Count> sizes(values.size());
  for (const Node g : places) ++sizes[g];
  std::vector<Group> groups(values.size());
  for (std::size_t g = 0; g < groups.size(); ++g) groups[g] = {values[g], static_cast<double>(sizes[g])};
  return {std::move(groups), std::move(places)};
}

LevelRange independent_links_trial(const TrialSetup& setup, const BernoulliBits& link, Count number) {
  const Setting& setting = setup.setting;
  Random random = stream(setup.seed, Stream::trial_in_law, number);
  LinkLists excited;
  BitRow row(words_for(setting.N));
  std::vector<Node> linked(setting.N + BitMatrix::list_slack);
  for (Count j = 0; j < setting.s; ++j) {
    link.fill_row(row, setting.N, random);
    excited.links.insert(excited.links.end(), linked.data(), linked.data() + list_ones(row, linked.data()));
    excited.end_row();
  }
  std::vector<Count> u(setting.N);
  for (const Node k : excited.links) ++u[k];

  LevelRange safe = setup.all_levels();
  std::vector<StepWeights> steps;
  while (std::ssize(steps) < setting.steps && !safe.empty()) {
    setup.cancellation.throw_if_cancelled(std::ssize(steps) + 1);
    StepWeights& response = steps.emplace_back(draw_response(setup, u, random));
    Weakest weakest;
    for (std::size_t j = 0; j < excited.rows(); ++j) weakest.add(response.score(excited[j]));
    response.set_weakest(weakest, setup, safe, random);
  }
  return levels_above_rivals(setup, steps, safe, random);
}

/// The greatest sum among the rivals with fixed links, given two weights. A rival's links to the β-nodes with
/// the higher one are hypergeometric.
double draw_strongest_rival(const TrialSetup& setup, Count links, std::span<const double> weights,
                            Random& random) {
  const Setting& setting = setup.setting;
  if (setting.M == setting.s) return -HUGE_VAL;
  const auto [low, high] = std::minmax({setup.weight(0), setup.weight(1)});
  const std::vector<double> law = hypergeometric_row(setting.N, std::ranges::count(weights, high), links);
  // The upper tail of one rival's law that the greatest of them reaches.
  double tail = -std::expm1(std::log(random.uniform()) / static_cast<double>(setting.M - setting.s));
  Count hits = links;
  while (hits > 0 && (tail -= law[hits]) > 0) --hits;
  return high * static_cast<double>(hits) + low * static_cast<double>(links - hits);
}

/// It serves one step of a rule with a threshold, on two outputs.
std::optional<Method> fixed_links_trials(const TrialSetup& setup, Count links) {
  const Setting& setting = setup.setting;
  if (setting.balanced || setting.steps > 1 || !has_threshold(setting.rule) ||
      setup.sampler.channel().values().size() != 2 ||
      static_cast<double>(setting.M) * static_cast<double>(links) <= most_links_built)
    return {};
  const double excited_links = static_cast<double>(setting.s) * static_cast<double>(links);
  require_built_size(setting.s, setting.N, excited_links * sizeof(Node));
  const auto run = [&setup, links](Range trials, std::span<Count> tallies) {
    RandomNetwork excited({.N = setup.setting.N, .M = setup.setting.s, .links = links}, true);
    for (Count number = trials.first; number <= trials.last; ++number) {
      Random random = stream(setup.seed, Stream::trial_in_law, number);
      excited.draw(setup.seed, number);
      const std::vector<double> weights = draw_weights(setup, all_inputs(excited.links()), random);
      const double weakest = std::ranges::min(fields(excited.links(), weights));
      const double rival = draw_strongest_rival(setup, links, weights, random);
      Tallies(tallies).add(Tallies::kept, {setup.reached(rival), setup.reached(weakest)});
    }
  };
  // Measured: 8 ns for each output, and 4 ns for each excited link.
  const auto N = static_cast<double>(setting.N);
  return Method::in_law(run, 1e-9 * (1000 + 8 * N + 4 * excited_links),
                        20 * N + excited_links * sizeof(Node));
}

}  // namespace

std::optional<Method> drawn_trials(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  if (setting.links) return fixed_links_trials(setup, *setting.links);
  if (setting.M < fewest_worth_skipping(setup)) return {};
  const auto N = static_cast<double>(setting.N);
  const auto s = static_cast<double>(setting.s);
  const auto steps = static_cast<double>(setting.steps);
  // The lists of the excited links, and for each step its outcomes, groups and tilt.
  const double bytes = 64 * s + N * (24 + 8 * s * setting.theta + 36 * steps) + 200 * steps;
  if (bytes > max_network_bytes && BitMatrix::bytes(setting.M, setting.N) <= max_network_bytes) return {};
  require_within_limit("the size in bytes of one trial's outputs and excited links", bytes,
                       max_network_bytes);
  require_within_limit("N × s/8, the bytes of the excited links as bits,", N * s / 8, max_network_bytes);
  const auto run = [&setup, link = BernoulliBits(setting.theta)](Range trials, std::span<Count> tallies) {
    for (Count number = trials.first; number <= trials.last; ++number)
      Tallies(tallies).add(Tallies::kept, independent_links_trial(setup, link, number));
  };
  // Measured: 60 ns for each output, and 3 ns for each excited link.
  return Method::in_law(run, 1e-9 * N * steps * (60 + s * (0.05 + 3 * setting.theta)) + 1e-7 * s, bytes);
}

}  // namespace antiphon::detail
