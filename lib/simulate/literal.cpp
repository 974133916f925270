#include "simulate/literal.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "antiphon/simulate.hpp"
#include "network/likelihood_search.hpp"
#include "network/network_size.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "numerics/random/variates.hpp"
#include "simulate/runner.hpp"
#include "simulate/trial_batch.hpp"

namespace antiphon::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A batch takes as long whether it is full or not, and it holds 64 bytes for each β-node.
constexpr Count smallest_batch = 100;
constexpr Count most_batched_nodes = 1'000'000;

/// A trial under way.
struct Trial {
  Random random;
  std::vector<Count> excited;
  Safe safe;
  BitRow bits;  ///< the latest outcomes, if they are bits
};

Trial begin_trial(const TrialSetup& setup, Count number) {
  Trial trial{stream(setup.seed, Stream::literal_trial, number), {}, setup.all_levels(), {}};
  draw_subset(setup.setting.M, setup.setting.s, trial.random, trial.excited);
  return trial;
}

Extremes extremes(std::span<double> x, std::span<const Count> excited) {
  Extremes found{infinity, -infinity};
  for (const Count j : excited) {
    found.weakest = std::min(found.weakest, std::exchange(x[static_cast<std::size_t>(j)], -infinity));
  }
  for (const double rival : x) {
    if (rival > found.strongest_rival) [[unlikely]]
      found.strongest_rival = rival;
  }
  return found;
}

void apply_thresholds(const TrialSetup& setup, Extremes x, Safe& safe) {
  safe = {std::max(safe.first, setup.reached(x.strongest_rival)),
          std::min(safe.end, setup.reached(x.weakest))};
}

void decide(const TrialSetup& setup, std::vector<double> x, Trial& trial) {
  if (setup.setting.rule == Rule::neuronal) {
    apply_thresholds(setup, extremes(x, trial.excited), trial.safe);
  } else if (winners(x, setup.setting.s, trial.random) != trial.excited) {
    trial.safe = {};
  }
}

void draw_bits(const TrialSetup& setup, const BitMatrix& links, Trial& trial) {
  trial.bits.resize(links.row_words());
  setup.sampler.draw_bits(links, trial.excited, trial.random, trial.bits);
}

void decide_from_bits(const TrialSetup& setup, const BitMatrix& links, Trial& trial) {
  decide(setup, fields(links, trial.bits, setup.weight(0), setup.weight(1)), trial);
}

void step(const TrialSetup& setup, const BitMatrix& links, Trial& trial) {
  const bool efficient = setup.setting.rule == Rule::efficient;
  if (setup.sampler.draws_bits() && !efficient) {
    draw_bits(setup, links, trial);
    decide_from_bits(setup, links, trial);
    return;
  }
  const std::vector<Count> u = inputs(links, trial.excited);
  std::vector<double> y = setup.sampler.draw(u, trial.random);
  if (!efficient) {
    for (double& outcome : y) outcome = setup.sampler.scaled_value(outcome);
    decide(setup, fields(links, y), trial);
  } else if (setup.setting.s == 1) {
    decide(setup, single_likelihoods(links, setup.sampler, y), trial);
  } else if (!likeliest_is(links, trial.excited, u, setup.sampler, y, trial.random)) {
    trial.safe = {};
  }
}

/// Until its first error a trial starts each step from the same set, and after that it is lost anyway.
void finish(const TrialSetup& setup, const BitMatrix& links, Trial& trial, Count steps,
            std::span<Count> tallies) {
  for (; steps > 0 && !trial.safe.empty(); --steps) {
    setup.cancellation.throw_if_cancelled(steps);
    step(setup, links, trial);
  }
  trial.safe.tally(tallies);
}

bool can_batch(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  return setting.rule != Rule::efficient && setup.sampler.draws_bits() && setup.weight(0) == 0 &&
         setup.weight(1) > 0 && setting.s < setting.M &&
         std::max(setting.N, setting.s * 100) <= most_batched_nodes;
}

/// One step of all the trials, with the same draws and results as `step` gives each.
void step_together(const TrialSetup& setup, const BitMatrix& links, TrialBatch& batch,
                   std::span<Trial> trials) {
  for (Trial& trial : trials) {
    draw_bits(setup, links, trial);
    batch.add(trial.excited, trial.bits);
  }
  const std::vector<Extremes> counts = batch.finish();
  const double value = setup.weight(1);
  for (std::size_t t = 0; t < trials.size(); ++t) {
    const auto [weakest, rival] = counts[t];
    if (setup.setting.rule == Rule::neuronal) {
      apply_thresholds(setup, {value * weakest, value * rival}, trials[t].safe);
    } else if (rival > weakest) {
      trials[t].safe = {};
    } else if (rival == weakest) {
      decide_from_bits(setup, links, trials[t]);
    }
  }
}

void run_batches(const TrialSetup& setup, const BitMatrix& links, Range numbers, std::span<Count> tallies) {
  TrialBatch batch(links);
  std::vector<Trial> trials;
  for (Count next = numbers.first; next <= numbers.last; trials.clear()) {
    while (next <= numbers.last && trials.size() < TrialBatch::capacity)
      trials.push_back(begin_trial(setup, next++));
    Count steps = setup.setting.steps;
    for (; steps > 0 && std::ssize(trials) >= smallest_batch; --steps) {
      setup.cancellation.throw_if_cancelled(steps);
      step_together(setup, links, batch, trials);
      std::erase_if(trials, [](const Trial& trial) { return trial.safe.empty(); });
    }
    for (Trial& trial : trials) finish(setup, links, trial, steps, tallies);
  }
}

double searched_sets(Count M, Count s) { return std::round(std::exp(log_choose(M, s))); }

bool searches(const Setting& setting) { return setting.rule == Rule::efficient && setting.s > 1; }

}  // namespace

void require_literal_limits(const Setting& setting) {
  const auto N = static_cast<double>(setting.N);
  const auto M = static_cast<double>(setting.M);
  const auto steps = static_cast<double>(setting.steps);
  if (searches(setting)) {
    require_within_limit("the number of sets C(M, s) that the efficient rule searches",
                         searched_sets(setting.M, setting.s), max_searched_sets);
    require_within_limit("N × M under the efficient rule", N * M, max_searched_links);
    require_within_limit("the efficient rule's work, N × C(M + 1, s) × steps,",
                         N * searched_sets(setting.M + 1, setting.s) * steps, max_search_work);
  }
  require_buildable(setting.M, setting.N);
  require_within_limit("N × steps", N * steps, max_trial_outputs);
  require_within_limit("N × M × steps on a built network", N * M * steps, max_trial_links);
}

void run_on_network(const TrialSetup& setup, const BitMatrix& links, Range trials, std::span<Count> tallies) {
  if (trials.size() >= smallest_batch && can_batch(setup)) return run_batches(setup, links, trials, tallies);
  for (Count number = trials.first; number <= trials.last; ++number) {
    Trial trial = begin_trial(setup, number);
    finish(setup, links, trial, setup.setting.steps, tallies);
  }
}

void run_on_fresh_networks(const TrialSetup& setup, Range trials, std::span<Count> tallies) {
  const BernoulliBits link(setup.setting.theta);
  BitMatrix links(setup.setting.M, setup.setting.N);
  for (Count number = trials.first; number <= trials.last; ++number) {
    Random random = stream(setup.seed, Stream::network, number);
    links.randomize(link, random);
    run_on_network(setup, links, {number, number}, tallies);
  }
}

double literal_trial_seconds(const TrialSetup& setup, Count trials_per_network) {
  const Setting& setting = setup.setting;
  const auto N = static_cast<double>(setting.N);
  const double words = BitMatrix::bytes(setting.M, setting.N) / 8;
  const bool as_bits = setup.sampler.draws_bits() && setting.rule != Rule::efficient;
  double step_ns = as_bits ? N / 8 + words / 8 : 20 * N + words;
  step_ns += static_cast<double>(setting.M);
  if (trials_per_network >= smallest_batch && can_batch(setup)) step_ns /= 8;
  if (searches(setting)) step_ns += searched_sets(setting.M + 1, setting.s) * (1 + N * setting.theta) / 4;
  return 1e-9 * ((500 + step_ns) * static_cast<double>(setting.steps) +
                 words / static_cast<double>(trials_per_network));
}

Count literal_trials_per_task(const TrialSetup& setup, Count trials_per_network) {
  const double seconds = literal_trial_seconds(setup, trials_per_network);
  const Count trials = trials_per_task(seconds);
  // Fresh networks share their task's memory, which takes as long to get as a few of them take to draw.
  if (trials_per_network == 1)
    return std::clamp<Count>(std::llround(0.1 / seconds), trials, std::max<Count>(trials, 100));
  // A full batch is worth a task of a few seconds, and no more.
  constexpr auto batch = static_cast<Count>(TrialBatch::capacity);
  if (trials_per_network < smallest_batch || !can_batch(setup) || seconds > 0.01) return trials;
  return (trials + batch - 1) / batch * batch;
}

}  // namespace antiphon::detail
