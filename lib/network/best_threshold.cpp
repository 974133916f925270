// The pilot run that chooses a threshold where the theory has none.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "network/step.hpp"
#include "network/streams.hpp"
#include "numerics/parallel.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon::detail {
namespace {

/// The pilot reads about this many links, in about a tenth of a second, within these numbers of trials.
constexpr double pilot_links = 1.5e8;
constexpr double fewest_trials = 64;
constexpr double most_trials = 10'000;

/// Drawing a network takes as long as a few trials.
constexpr Count trials_per_network = 8;

std::vector<Extremes> run_pilot(const OutputSampler& sampler, const Scores& scores, const Setting& setting,
                                const BitMatrix* network, const Cancellation& cancellation) {
  const auto N = static_cast<double>(setting.N);
  // A word of bits costs about as much as a listed link, and a node as much as ten.
  const double degree =
      N * std::min(link_density(setting), network || !can_draw_lists(setting) ? 1.0 / 64 : 1);
  const double links = static_cast<double>(setting.M) * (degree + 10) + 10 * N;
  const auto trials = static_cast<Count>(std::clamp(pilot_links / links, fewest_trials, most_trials));
  Random random = stream(default_seed, Stream::pilot, 0);
  const std::uint64_t seed = random.word();
  RandomNetwork drawn(setting, network || can_draw_lists(setting));
  std::vector<Extremes> all;
  for (Count trial = 0; trial < trials; ++trial) {
    cancellation.throw_if_cancelled(trial);
    if (!network && trial % trials_per_network == 0) drawn.draw(seed, trial);
    const Links in_hand = network ? Links(*network) : drawn.links();
    const std::vector<Count> excited = draw_pattern(setting, random);
    std::vector<double> y = outcomes(sampler, inputs(in_hand, excited), random);
    for (double& outcome : y) outcome = scores(outcome);
    std::vector<double> x = fields(in_hand, y);
    all.push_back(take_extremes(x, excited));
  }
  return all;
}

/// Moves the sums that are infinite, or stand for that, to just beyond 0 and the others.
void make_finite(std::span<Extremes> trials) {
  double lowest = 0;
  double highest = 0;
  for (const Extremes& trial : trials) {
    for (const double x : {trial.weakest, trial.strongest_rival}) {
      if (std::abs(x) >= Scores::certain / 2) continue;
      lowest = std::min(lowest, x);
      highest = std::max(highest, x);
    }
  }
  for (Extremes& trial : trials) {
    for (double* x : {&trial.weakest, &trial.strongest_rival}) *x = std::clamp(*x, lowest - 1, highest + 1);
  }
}

}  // namespace

double best_threshold(const OutputSampler& sampler, const Scores& scores, const Setting& setting,
                      const BitMatrix* network, const Cancellation& cancellation) {
  std::vector<Extremes> trials = run_pilot(sampler, scores, setting, network, cancellation);
  make_finite(trials);
  // How the merit changes as the level passes each sum. A level gets one point for each kind of node that it
  // gets right in a trial, and for getting both right more than all those together.
  std::map<double, Count> changes;
  for (const auto [weakest, rival] : trials) {
    const Count points = weakest > rival ? 2 * std::ssize(trials) + 1 : 1;
    changes[rival] += points;
    changes[weakest] -= points;
  }
  Count merit = 0;
  Count most = 0;
  double below = changes.begin()->first;
  double level = below;
  for (const auto& [sum, change] : changes) {
    if (change == 0) continue;
    if (merit > most) level = (below + sum) / 2;
    most = std::max(most, merit);
    merit += change;
    below = sum;
  }
  if (scores.are_whole()) level = std::ceil(level);
  // So that 3 × 0.1 reads 0.3.
  return round_to_digits(level * scores.unit(), 15);
}

}  // namespace antiphon::detail
