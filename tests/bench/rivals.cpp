#include <benchmark/benchmark.h>

#include <cmath>
#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"

namespace {

using namespace antiphon;

constexpr const char* neuron = "or:p0=0.05,p1=0.9";
constexpr const char* diluted = "dilution:miss=0.3,p0=0.01";
constexpr const char* counts = "poisson:base=0.5,gain=2";
constexpr const char* noisy_sum = "gaussian:sigma=1";
constexpr Rule efficient = Rule::efficient;
constexpr Rule winner = Rule::winner;

/// A neuron with 100 inputs and 100 outputs, whose response saturates and grows noisier.
Matrix large_table() {
  Matrix table{.saturates = true};
  for (int u = 0; u < 100; ++u) {
    const double mean = 5 + 80 * u / (u + 20.0);
    std::vector<double>& row = table.rows.emplace_back();
    double total = 0;
    for (int y = 0; y < 100; ++y) total += row.emplace_back(std::exp(-std::pow(y - mean, 2) / (2 * mean)));
    for (double& p : row) p /= total;
  }
  return table;
}

// Each starts from a fresh channel, so that building its tables counts.

void rival_bracket(benchmark::State& state, const char* spec, const Setting& setting) {
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(error_probability(parse_channel(spec), setting));
}

void rival_design(benchmark::State& state, const char* spec, Count M, Count s, Rule rule) {
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(design(parse_channel(spec), {.M = M, .s = s, .error = 1e-3, .rule = rule}));
}

void rival_design_on_large_table(benchmark::State& state) {
  const Matrix table = large_table();
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(
        design(matrix_channel(table), {.M = 100'000, .s = 100, .error = 1e-3, .rule = efficient}));
}

constexpr auto ms = benchmark::kMillisecond;

BENCHMARK_CAPTURE(rival_bracket, efficient_or, neuron, {447, 10'000, 10, 0.09, {}, efficient})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_dilution, diluted, {506, 10'000, 10, 0.1, {}, efficient})
    ->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_adder, "adder", {48, 10'000, 10, 0.5, {}, efficient})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_poisson, counts, {372, 10'000, 10, 0.19, {}, efficient})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_gaussian, noisy_sum, {250, 10'000, 10, 0.5, {}, efficient})
    ->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_s300, counts, {5000, 100'000, 300, 0.5, {}, efficient})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, efficient_exact, "binary:0.3,0.4", {8000, 5000, 1, 0.5, {}, efficient})
    ->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, winner_or, neuron, {2968, 10'000, 10, 0.036, {}, winner})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, winner_poisson, counts, {3639, 10'000, 10, 0.078, {}, winner})->Unit(ms);
BENCHMARK_CAPTURE(rival_bracket, winner_gaussian, noisy_sum, {3000, 10'000, 10, 0.1, {}, winner})->Unit(ms);
BENCHMARK_CAPTURE(rival_design, efficient_or, neuron, 10'000, 10, efficient)->Unit(ms);
BENCHMARK_CAPTURE(rival_design, efficient_poisson, counts, 10'000, 10, efficient)->Unit(ms);
BENCHMARK_CAPTURE(rival_design, efficient_gaussian, noisy_sum, 10'000, 10, efficient)->Unit(ms);
BENCHMARK_CAPTURE(rival_design, efficient_exact, "binary:0.3,0.4", 5000, 1, efficient)->Unit(ms);
BENCHMARK_CAPTURE(rival_design, winner_or, neuron, 10'000, 10, winner)->Unit(ms);
BENCHMARK_CAPTURE(rival_design, winner_gaussian, noisy_sum, 10'000, 10, winner)->Unit(ms);
BENCHMARK(rival_design_on_large_table)->Unit(ms);

}  // namespace
