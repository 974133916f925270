#include <benchmark/benchmark.h>

#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"

namespace {

using namespace antiphon;

constexpr const char* neuron = "or:p0=0.05,p1=0.9";
constexpr const char* counts = "poisson:base=1,gain=2";
constexpr const char* noisy_sum = "gaussian:sigma=1";

// Each starts from a fresh channel, so that building its tables counts.

void error_one_setting(benchmark::State& state, const char* spec, const Setting& setting) {
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(error_probability(parse_channel(spec), setting));
}

void error_100_thresholds(benchmark::State& state, const char* spec, double first) {
  std::vector<Setting> sweep(100, {2000, 5000, 5, 0.1});
  for (Setting& setting : sweep) setting.threshold = first++;
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(error_probability(parse_channel(spec), sweep));
}

void design_network(benchmark::State& state, const char* spec, const Target& target) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(design(parse_channel(spec), target));
}

constexpr auto ms = benchmark::kMillisecond;

BENCHMARK_CAPTURE(error_one_setting, N2000_given_d, neuron, {2000, 5000, 5, 0.1, 118})->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_best_d, neuron, {2000, 5000, 5, 0.1})->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_poisson, counts, {2000, 5000, 5, 0.1})->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_gaussian, noisy_sum, {2000, 5000, 5, 0.1})->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_efficient, neuron, {2000, 5000, 5, 0.1, {}, Rule::efficient})
    ->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_exact_efficient, "binary:0.3,0.4",
                  {2000, 5000, 1, 0.5, {}, Rule::efficient})
    ->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N1000_separate, neuron, {1000, 5000, 5, 0.1, {}, Rule::separate})
    ->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N700_links, neuron, {.N = 700, .M = 10'000, .s = 10, .links = 40})
    ->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N2000_best_theta, neuron, {2000, 5000, 5})->Unit(ms);
BENCHMARK_CAPTURE(error_one_setting, N1e6_best_d, "bsc:flip=0.48", {1'000'000, 5000, 5, 0.1})->Unit(ms);
BENCHMARK_CAPTURE(error_100_thresholds, binary, neuron, 80)->Unit(ms);
BENCHMARK_CAPTURE(error_100_thresholds, poisson, counts, 550)->Unit(ms);
BENCHMARK_CAPTURE(error_100_thresholds, gaussian, noisy_sum, 150)->Unit(ms);
BENCHMARK_CAPTURE(design_network, neuronal, neuron, {10'000, 10, 1e-3})->Unit(ms);
BENCHMARK_CAPTURE(design_network, neuronal_s100, neuron, {1'000'000, 100, 1e-3})->Unit(ms);
BENCHMARK_CAPTURE(design_network, separate, neuron, {10'000, 10, 1e-3, Rule::separate})->Unit(ms);
BENCHMARK_CAPTURE(design_network, winner, neuron, {10'000, 10, 1e-3, Rule::winner})->Unit(ms);
BENCHMARK_CAPTURE(design_network, best_links, neuron, {.M = 10'000, .s = 10, .best_links = true})->Unit(ms);
BENCHMARK_CAPTURE(design_network, large_counts, "poisson:base=100,gain=1000", {1000, 5, 0.01})->Unit(ms);
BENCHMARK_CAPTURE(design_network, gaussian, noisy_sum, {10'000, 10, 1e-3})->Unit(ms);
BENCHMARK_CAPTURE(design_network, efficient, neuron, {10'000, 10, 1e-3, Rule::efficient})->Unit(ms);

}  // namespace
