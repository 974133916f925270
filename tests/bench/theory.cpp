#include <benchmark/benchmark.h>

#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/expansion.hpp"
#include "antiphon/families.hpp"
#include "antiphon/measured.hpp"
#include "antiphon/overlap.hpp"
#include "antiphon/scaling.hpp"
#include "antiphon/shannon.hpp"

namespace {

using namespace antiphon;

/// Times a calculation on a fresh channel, so that building its tables counts.
template <class Work>
void time_fresh(benchmark::State& state, const char* spec, Work work) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(work(parse_channel(spec)));
}

void gamma_all_r(benchmark::State& state, const char* spec, Count s, double theta) {
  time_fresh(state, spec, [&](const Channel& channel) { return all_overlaps(channel, {s, theta}); });
}

void shannon_family(benchmark::State& state, const char* spec, Count s) {
  time_fresh(state, spec, [&](const Channel& channel) { return shannon_capacity(channel, s); });
}

void scaling_best(benchmark::State& state, const char* spec) {
  time_fresh(state, spec, [](const Channel& channel) { return best_scaling(channel, 0.5); });
}

void expansion_at(benchmark::State& state, const char* spec, double lambda) {
  time_fresh(state, spec, [&](const Channel& channel) { return expansion(channel, lambda); });
}

void shannon_matrix(benchmark::State& state) {
  const auto size = static_cast<std::size_t>(state.range(0));
  std::mt19937_64 random(1);
  Matrix matrix{.rows = std::vector(size, std::vector<double>(size))};
  for (auto& row : matrix.rows) {
    for (double& cell : row) cell = std::exponential_distribution<double>()(random);
    const double sum = std::reduce(row.begin(), row.end());
    for (double& cell : row) cell /= sum;
  }
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(shannon_capacity(matrix_channel(matrix), state.range(0) - 1));
}

std::string raw_trials(Count trials, Count levels) {
  std::mt19937_64 random(1);
  std::string text = "u,y\n";
  for (Count i = 0; i < trials; ++i) {
    const Count u = i % levels;
    text += std::to_string(u) + ',' + std::to_string(u + static_cast<Count>(random() % 6)) + '\n';
  }
  return text;
}

void read_trials(benchmark::State& state) {
  std::istringstream in(raw_trials(state.range(0), 20));
  for ([[maybe_unused]] auto _ : state) {
    in.clear();
    benchmark::DoNotOptimize(read_channel(in.seekg(0), "trials"));
  }
}

void debiased_top(benchmark::State& state) {
  std::istringstream in(raw_trials(100 * state.range(0), state.range(0)));
  const Channel channel = read_channel(in, "trials");
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(debiased_optimum(channel, state.range(0) - 1));
}

constexpr auto ms = benchmark::kMillisecond;

BENCHMARK_CAPTURE(gamma_all_r, or_1000, "or:p0=0.05,p1=0.9", 1000, 7e-4)->Unit(ms);
BENCHMARK_CAPTURE(gamma_all_r, logistic_1000, "logistic:gain=0.01,level=500", 1000, 0.5)->Unit(ms);
BENCHMARK_CAPTURE(gamma_all_r, logistic_10000, "logistic:gain=0.01,level=5000", 10000, 0.5)->Unit(ms);
BENCHMARK_CAPTURE(gamma_all_r, adder_1000, "adder", 1000, 0.5)->Unit(ms);
BENCHMARK_CAPTURE(gamma_all_r, gaussian_1000, "gaussian:sigma=1", 1000, 0.5)->Unit(ms);
BENCHMARK_CAPTURE(gamma_all_r, poisson_1000, "poisson:base=0.5,gain=2", 1000, 0.5)->Unit(ms);
BENCHMARK_CAPTURE(shannon_family, z_channel, "binary:0,0.001", 1)->Unit(ms);
BENCHMARK_CAPTURE(shannon_family, logistic_inf, "logistic:gain=0.01,level=500", infinite)->Unit(ms);
BENCHMARK_CAPTURE(shannon_family, gaussian_1000, "gaussian:sigma=1", 1000)->Unit(ms);
BENCHMARK_CAPTURE(shannon_family, poisson_1000, "poisson:base=0.5,gain=2", 1000)->Unit(ms);
BENCHMARK(shannon_matrix)->Arg(100)->Arg(1000)->Unit(ms);
BENCHMARK_CAPTURE(scaling_best, or, "or:p0=0.05,p1=0.9")->Unit(ms);
BENCHMARK_CAPTURE(scaling_best, adder, "adder")->Unit(ms);
BENCHMARK_CAPTURE(scaling_best, gaussian, "gaussian:sigma=1")->Unit(ms);
BENCHMARK_CAPTURE(expansion_at, poisson, "poisson:base=0.5,gain=2", 10)->Unit(ms);
BENCHMARK(read_trials)->Arg(10'000'000)->Unit(ms);
BENCHMARK(debiased_top)->Arg(5)->Arg(100)->Unit(ms);

}  // namespace
