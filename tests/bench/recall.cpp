#include "antiphon/recall.hpp"

#include <benchmark/benchmark.h>

#include "antiphon/families.hpp"

namespace {

using namespace antiphon;

/// Storing and recalling, both.
void recall(benchmark::State& state, const char* spec, RecallSetting setting) {
  const Channel channel = parse_channel(spec);
  for ([[maybe_unused]] auto _ : state) {
    ++setting.seed;
    benchmark::DoNotOptimize(simulate_recall(channel, setting));
  }
  state.SetItemsProcessed(state.iterations() * setting.trials);
}

RecallSetting two_phase(Rule rule, Count passes) {
  return {.memory = Memory::two_phase, .N = 200, .M = 1000, .passes = passes, .rule = rule};
}

RecallSetting hopfield(Count N, Count M, Count trials) {
  return {.memory = Memory::hopfield, .N = N, .M = M, .trials = trials};
}

RecallSetting kanerva(Count N, Count M, Count locations, Count trials = 100) {
  return {.memory = Memory::kanerva,
          .N = N,
          .M = M,
          .trials = trials,
          .trials_per_network = trials,
          .locations = locations};
}

BENCHMARK_CAPTURE(recall, two_phase_neuronal, "bsc:flip=0.1", two_phase(Rule::neuronal, 1));
BENCHMARK_CAPTURE(recall, two_phase_five_passes, "bsc:flip=0.1", two_phase(Rule::neuronal, 5));
BENCHMARK_CAPTURE(recall, two_phase_efficient, "gaussian:sigma=1", two_phase(Rule::efficient, 1));
BENCHMARK_CAPTURE(recall, hopfield_small, "bsc:flip=0.1", hopfield(100, 10, 1000));
BENCHMARK_CAPTURE(recall, hopfield, "bsc:flip=0.1", hopfield(4000, 500, 250));
BENCHMARK_CAPTURE(recall, hopfield_erased, "erasure:prob=0.3", hopfield(4000, 500, 250));
BENCHMARK_CAPTURE(recall, hopfield_overloaded, "bsc:flip=0.1", hopfield(4000, 800, 20));
BENCHMARK_CAPTURE(recall, kanerva_small, "bsc:flip=0.05", kanerva(256, 100, 2000));
BENCHMARK_CAPTURE(recall, kanerva, "bsc:flip=0.1", kanerva(1000, 1000, 100'000));
BENCHMARK_CAPTURE(recall, kanerva_many_cues, "bsc:flip=0.1", kanerva(256, 1000, 10'000, 2000));

}  // namespace
