#include "antiphon/simulate.hpp"

#include <benchmark/benchmark.h>

#include <vector>

#include "antiphon/check.hpp"
#include "antiphon/decode.hpp"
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

void decoding_a_plate(benchmark::State& state) {
  const Channel channel = or_channel(0.01, 0.95);
  const Network plan = Network::random({.N = 48, .M = 384, .links = 6, .balanced = true});
  const std::vector<Count> positives{7, 100, 222, 380};
  Count draw = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(
        decode(channel, plan, plan.outputs(channel, positives, 1, draw++), {.prevalence = 0.01}));
  }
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
BENCHMARK_CAPTURE(simulation, decoder, noisy_or,
                  {.N = 250, .M = 10'000, .s = 10, .theta = 0.07, .rule = Rule::efficient}, {.trials = 100});
BENCHMARK_CAPTURE(simulation, decoder_poisson, "poisson:base=0.1,gain=3",
                  {.N = 190, .M = 10'000, .s = 10, .rule = Rule::efficient, .links = 21}, {.trials = 20});
BENCHMARK_CAPTURE(simulation, decoder_million, noisy_or,
                  {.N = 30'000, .M = 1'000'000, .s = 1000, .rule = Rule::efficient, .links = 20},
                  {.trials = 1});
BENCHMARK_CAPTURE(simulation, fresh_fixed_links, noisy_or,
                  {.N = 700, .M = 10'000, .s = 10, .threshold = 36, .links = 45}, {.trials = 5000});
// With `fresh`, `literal` and `one_network`, these show what each way to run a trial gains on the next.
BENCHMARK_CAPTURE(simulation, fresh_two_steps, noisy_or,
                  {.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .threshold = 118, .steps = 2},
                  {.trials = 2000});
BENCHMARK_CAPTURE(simulation, literal_fixed_links, noisy_or,
                  {.N = 700, .M = 10'000, .s = 10, .threshold = 36, .links = 45},
                  {.trials = 20, .literal = true});
BENCHMARK_CAPTURE(simulation, too_few_for_a_batch, noisy_or, usual,
                  {.trials = 990, .trials_per_network = 99});
BENCHMARK(decoding_a_plate);
BENCHMARK_CAPTURE(checking, consistent, 200);
BENCHMARK_CAPTURE(checking, inconsistent, 110);

}  // namespace
