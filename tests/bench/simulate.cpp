#include "antiphon/simulate.hpp"

#include <benchmark/benchmark.h>

#include <vector>

#include "antiphon/check.hpp"
#include "antiphon/families.hpp"

namespace {

using namespace antiphon;

constexpr const char* noisy_or = "or:p0=0.05,p1=0.9";
const Setting usual{.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .threshold = 118};
const Setting by_winner{.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .rule = Rule::winner};

void simulation(benchmark::State& state, const char* spec, const Setting& setting, Experiment experiment) {
  const Channel channel = parse_channel(spec);
  for ([[maybe_unused]] auto _ : state) {
    ++experiment.seed;
    benchmark::DoNotOptimize(simulate(channel, setting, experiment));
  }
  state.SetItemsProcessed(state.iterations() * experiment.trials);
}

void checking(benchmark::State& state, Count errors) {
  const std::vector<Run> runs{
      {.channel = parse_channel(noisy_or), .setting = usual, .trials = 2000, .errors = errors}};
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(check(runs));
}

BENCHMARK_CAPTURE(simulation, fresh, noisy_or, usual, {.trials = 200'000});
BENCHMARK_CAPTURE(simulation, fresh_trillion, noisy_or,
                  {.N = 2000, .M = 1'000'000'000'000, .s = 2, .theta = 0.2, .threshold = 230},
                  {.trials = 200'000});
BENCHMARK_CAPTURE(simulation, fresh_winner, noisy_or, by_winner, {.trials = 50'000});
BENCHMARK_CAPTURE(simulation, fresh_poisson, "poisson:base=0.5,gain=2", by_winner, {.trials = 5000});
BENCHMARK_CAPTURE(simulation, fresh_gaussian, "gaussian:sigma=1", by_winner, {.trials = 200});
BENCHMARK_CAPTURE(simulation, literal, noisy_or, usual, {.trials = 100, .literal = true});
BENCHMARK_CAPTURE(simulation, one_network, noisy_or, usual, {.trials = 10'240, .trials_per_network = 10'240});
BENCHMARK_CAPTURE(simulation, one_network_gaussian, "gaussian:sigma=1", by_winner,
                  {.trials = 200, .trials_per_network = 200});
BENCHMARK_CAPTURE(simulation, efficient, noisy_or,
                  {.N = 150, .M = 100, .s = 3, .theta = 0.2, .rule = Rule::efficient}, {.trials = 200});
BENCHMARK_CAPTURE(checking, consistent, 200);
BENCHMARK_CAPTURE(checking, inconsistent, 110);

}  // namespace
