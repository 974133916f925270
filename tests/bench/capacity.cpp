#include "antiphon/capacity.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

#include "antiphon/families.hpp"
#include "antiphon/optimum.hpp"

using namespace antiphon;

namespace {

constexpr const char* threshold = "threshold:level=2,p0=0.01,p1=0.95";
constexpr const char* gentle = "logistic:gain=0.05,level=100";
constexpr const char* steep = "logistic:gain=2,level=1.5";
constexpr const char* spikes = "poisson:base=0.5,gain=1.5,cap=16";

/// Random loads between 0.001 and `highest`.
struct Grid {
  const char* channel;
  Count s;
  double highest;
  std::size_t points;
  Rule rule = Rule::efficient;
  bool sorted = true;
  std::size_t batch = 0;  ///< points in each call; 0 for all at once
  int threads = 1;
};

std::vector<double> loads_of(const Grid& grid) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(0.001, grid.highest);
  std::vector<double> loads(grid.points);
  std::ranges::generate(loads, [&] { return uniform(random); });
  if (grid.sorted) std::ranges::sort(loads);
  return loads;
}

void count_points(benchmark::State& state, std::size_t each_iteration) {
  state.SetItemsProcessed(state.iterations() * static_cast<Count>(each_iteration));
}

void capacity_grid(benchmark::State& state, const Grid& grid) {
  const Channel channel = parse_channel(grid.channel);
  const std::vector<double> loads = loads_of(grid);
  std::vector<double> nats(loads.size());
  const std::size_t batch = grid.batch == 0 ? loads.size() : grid.batch;
  for ([[maybe_unused]] auto round : state) {
    for (std::size_t first = 0; first < loads.size(); first += batch) {
      capacity(channel, grid.s, std::span(loads).subspan(first, batch), std::span(nats).subspan(first, batch),
               grid.rule, {.threads = grid.threads});
    }
    benchmark::ClobberMemory();
  }
  count_points(state, loads.size());
}

void capacity_single_call(benchmark::State& state) {
  const Channel channel = parse_channel(threshold);
  const std::vector<double> loads =
      loads_of({.channel = threshold, .s = 10, .highest = 0.999, .points = 1000, .sorted = false});
  for ([[maybe_unused]] auto round : state) {
    for (const double theta : loads) benchmark::DoNotOptimize(capacity(channel, Binomial{10, theta}));
  }
  count_points(state, loads.size());
}

std::vector<Count> one_to(std::size_t last) {
  std::vector<Count> counts(last);
  std::iota(counts.begin(), counts.end(), 1);
  return counts;
}

void capacity_many_s(benchmark::State& state, const char* spec, double theta) {
  const Channel channel = parse_channel(spec);
  const std::vector<Count> s = one_to(2000);
  std::vector<double> nats(s.size());
  for ([[maybe_unused]] auto round : state) {
    capacity(channel, s, std::span(&theta, 1), nats);
    benchmark::ClobberMemory();
  }
  count_points(state, s.size());
}

/// Each point makes its own channel, and so pays for the set-up.
void capacity_channel_sweep(benchmark::State& state, Channel (*make)(double share)) {
  constexpr std::size_t points = 100;
  for ([[maybe_unused]] auto round : state) {
    for (std::size_t i = 0; i < points; ++i) {
      benchmark::DoNotOptimize(capacity(make(static_cast<double>(i) / points), Binomial{10, 0.2}));
    }
  }
  count_points(state, points);
}

void optimum_each_s(benchmark::State& state, Rule rule) {
  const Channel channel = parse_channel(steep);
  const std::vector<Count> s = one_to(1000);
  std::vector<Optimum> optima(s.size());
  for ([[maybe_unused]] auto round : state) {
    optimum(channel, s, optima, rule);
    benchmark::ClobberMemory();
  }
  count_points(state, s.size());
}

/// Each round starts without tables, as a run of the program does.
void optimum_far_out(benchmark::State& state, const char* spec, Count s, Rule rule) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(optimum(parse_channel(spec), s, rule));
}

Channel swept_bsc(double share) { return bsc_channel(share / 2); }
Channel swept_logistic(double share) { return logistic_channel(1 + share, 1.5); }
Channel swept_poisson(double share) { return poisson_channel(0.5, 1 + share, 4); }

// The workloads of race_capacity.py.
BENCHMARK_CAPTURE(capacity_grid, threshold, Grid{threshold, 10, 0.999, 4000});
BENCHMARK_CAPTURE(capacity_grid, logistic, Grid{gentle, 1000, 0.3, 2000});
BENCHMARK_CAPTURE(capacity_grid, dilution_limit, Grid{"dilution:miss=0.3,p0=0.01", infinite, 10, 4000});
BENCHMARK_CAPTURE(capacity_grid, poisson, Grid{spikes, 50, 0.4, 2000});
BENCHMARK_CAPTURE(capacity_grid, gaussian, Grid{"gaussian:sigma=0.5,cap=8", 20, 0.5, 2000});
BENCHMARK_CAPTURE(capacity_grid, poisson_neuronal,
                  Grid{"poisson:base=0.5,gain=1.5,cap=4", 10, 0.4, 2000, Rule::neuronal});
BENCHMARK_CAPTURE(optimum_each_s, efficient, Rule::efficient);

// Other shapes.
BENCHMARK_CAPTURE(optimum_each_s, neuronal, Rule::neuronal);
BENCHMARK_CAPTURE(optimum_far_out, dilution, "dilution:miss=0.99999999", infinite, Rule::neuronal);
BENCHMARK_CAPTURE(optimum_far_out, gaussian, "gaussian:sigma=2.74e7", infinite, Rule::neuronal);
BENCHMARK_CAPTURE(optimum_far_out, poisson, "poisson:base=0.5,gain=2", 100'000, Rule::efficient);
BENCHMARK(capacity_single_call);
BENCHMARK_CAPTURE(capacity_grid, threshold_unsorted,
                  Grid{.channel = threshold, .s = 10, .highest = 0.999, .points = 4000, .sorted = false});
BENCHMARK_CAPTURE(capacity_grid, logistic_unsorted,
                  Grid{.channel = gentle, .s = 1000, .highest = 0.3, .points = 2000, .sorted = false});
BENCHMARK_CAPTURE(capacity_grid, threshold_batches_of_16,
                  Grid{.channel = threshold, .s = 10, .highest = 0.999, .points = 4000, .batch = 16});
BENCHMARK_CAPTURE(capacity_grid, poisson_batches_of_16,
                  Grid{.channel = spikes, .s = 50, .highest = 0.4, .points = 2000, .batch = 16});
BENCHMARK_CAPTURE(capacity_many_s, threshold, threshold, 0.002);
BENCHMARK_CAPTURE(capacity_many_s, logistic, gentle, 0.1);
BENCHMARK_CAPTURE(capacity_channel_sweep, bsc, swept_bsc);
BENCHMARK_CAPTURE(capacity_channel_sweep, logistic, swept_logistic);
BENCHMARK_CAPTURE(capacity_channel_sweep, poisson, swept_poisson);
BENCHMARK_CAPTURE(capacity_grid, million_on_1_thread, Grid{spikes, 50, 0.4, 1'000'000})->UseRealTime();
BENCHMARK_CAPTURE(capacity_grid, million_on_2_threads,
                  Grid{.channel = spikes, .s = 50, .highest = 0.4, .points = 1'000'000, .threads = 2})
    ->UseRealTime();

}  // namespace
