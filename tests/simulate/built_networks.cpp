// What only built networks have: the decoder's two counts, fixed links, a prevalence and the rates of nodes.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/simulate.hpp"
#include "network/every_family.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon;

namespace {

const Channel noisy_or = or_channel(0.01, 0.95);

/// Whether a share of independent trials lies within 4.5 standard deviations of its expectation.
bool is_near(std::optional<double> share, double expected, double trials) {
  return std::abs(share.value_or(-1) - expected) <= 4.5 * std::sqrt(expected * (1 - expected) / trials);
}

/// An α-node for each cell of a grid, linked to its row and its column.
Network grid(Count rows, Count columns) {
  std::vector<std::uint8_t> links(rows * columns * (rows + columns));
  for (Count j = 0; j < rows * columns; ++j) {
    links[j * (rows + columns) + j / columns] = 1;
    links[j * (rows + columns) + rows + j % columns] = 1;
  }
  return {rows * columns, rows + columns, links};
}

auto all_of(const ErrorCount& count) {
  return std::tuple(count.errors, count.errors_lower, count.lost_ties, count.miss, count.false_alarm,
                    count.threshold);
}

}  // namespace

TEST_CASE("literal trials are the plain equations (9)-(12), draw for draw") {
  using namespace detail;
  const Setting setting{.N = 70, .M = 12, .s = 2, .links = 14};
  RandomNetwork lists(setting, true);  // on which every equation takes its plain form
  lists.draw(default_seed, 0);
  for (const Channel& channel : every_family()) {
    const OutputSampler sampler(channel, setting.s);
    // Outputs 0 and 1 are drawn 64 at a time, from other random numbers.
    if (sampler.draws_bits()) continue;
    INFO(channel.name());
    const Experiment experiment{.trials = 200, .network = Network::random(setting)};
    const ErrorCount count = simulate(channel, {.N = 70, .M = 12, .s = 2}, experiment);
    Count errors = 0;
    for (Count trial = 0; trial < experiment.trials; ++trial) {
      Random random = stream(default_seed, Stream::literal_trial, trial);
      const std::vector<Count> excited = draw_pattern(setting, random);
      errors += excited != one_step(lists.links(), sampler, Scores(channel, setting), excited,
                                    count.threshold.value_or(0), random);
    }
    CHECK(errors < experiment.trials);
    CHECK(count.errors == errors);
  }
}

TEST_CASE("the decoder's two counts are close, and lie within the theory's bounds") {
  for (const auto& [spec, N, M, s, theta] : {std::tuple("or", 100, 500, 10, 0.09),
                                             {"or:p0=0.01,p1=0.95", 160, 500, 10, 0.09},
                                             {"dilution:miss=0.2,p0=0.01", 200, 500, 8, 0.1},
                                             {"poisson:base=0.5,gain=2", 250, 500, 8, 0.12}}) {
    const Channel channel = parse_channel(spec);
    const Setting setting{.N = N, .M = M, .s = s, .theta = theta, .rule = Rule::efficient};
    const ErrorCount count = simulate(channel, setting, {.trials = extreme_calls(600)});
    const Bracket theory = error_probability(channel, setting).error;
    INFO(channel.name(), " ", count.errors_lower, " to ", count.errors);
    CHECK(count.errors_lower > 0);
    CHECK(count.errors - count.errors_lower <= count.trials / 50);
    CHECK((count.interval.lower < theory.upper && count.interval.upper > theory.lower));
  }
}

TEST_CASE("the two counts are equal where the search is exact, and part where the decoder fails") {
  const ErrorCount exact = simulate(
      bsc_channel(0.2), {.N = 60, .M = 100, .s = 3, .theta = 0.23, .rule = Rule::efficient}, {.trials = 300});
  CHECK((exact.errors > 100 && exact.errors_lower == exact.errors));
  // 30 sums pin down the set, but belief propagation cannot find it.
  const ErrorCount hard = simulate(
      adder_channel(), {.N = 30, .M = 200, .s = 10, .theta = 0.5, .rule = Rule::efficient}, {.trials = 20});
  CHECK(hard.errors_lower < hard.errors);
  CHECK(hard.interval.lower == exact_interval(hard.errors_lower, 20).lower);
  CHECK(hard.interval.upper == exact_interval(hard.errors, 20).upper);
}

TEST_CASE("the efficient rule draws lots afresh in every step") {
  // Two cells in different rows and columns tie with the other two corners: 18 of the 36 pairs.
  const Setting setting{.N = 6, .M = 9, .s = 2, .rule = Rule::efficient, .steps = 3};
  const ErrorCount count = simulate(or_channel(), setting, {.trials = 4000, .network = grid(3, 3)});
  CHECK(is_near(count.error(), 0.5 * 7 / 8, 4000));
  CHECK(count.lost_ties == count.errors);
  CHECK(is_near(count.miss, 0.25, 4000));
}

TEST_CASE("under a prevalence, nodes with a link each of their own err independently") {
  const Network alone(3, 3, std::vector<std::uint8_t>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const Rule rule : {Rule::efficient, Rule::neuronal, Rule::separate}) {
    const ErrorCount count =
        simulate(or_channel(0.05, 0.8), {.N = 3, .M = 3, .rule = rule, .prevalence = 0.3},
                 {.trials = 10'000, .network = alone});
    CHECK(is_near(count.error(), 1 - std::pow(0.3 * 0.8 + 0.7 * 0.95, 3), 10'000));
    CHECK(is_near(count.miss, 0.2, 9000));
    CHECK(is_near(count.false_alarm, 0.05, 21'000));
  }
}

TEST_CASE("misses, false alarms and errors match the theory, with independent and with fixed links") {
  for (Setting setting : {Setting{.theta = 0.15, .threshold = 10}, {.threshold = 9, .links = 10}}) {
    setting.N = 80;
    setting.M = 40;
    setting.s = 2;
    const ErrorProbability theory = error_probability(noisy_or, setting);
    const ErrorCount count = simulate(noisy_or, setting, {.trials = 20'000, .literal = true});
    CHECK(is_near(count.error(), theory.error.upper, 20'000));
    CHECK(is_near(count.miss, theory.miss.value_or(0), 20'000));
    CHECK(is_near(count.false_alarm, theory.false_alarm.value_or(0), 200'000));
  }
}

TEST_CASE("with fixed links, sampling in law matches the exact error") {
  for (const auto& [M, N, links] : {std::tuple(Count{10'000}, 130, 16), {1'000'000'000'000, 330, 50}}) {
    for (const Rule rule : {Rule::neuronal, Rule::separate}) {
      const Setting setting{.N = N, .M = M, .s = 4, .rule = rule, .links = links};
      const ErrorCount count = simulate(noisy_or, setting, {.trials = 10'000});
      CHECK((!count.literal && count.errors > 100 && count.errors < 9900));
      CHECK(is_near(count.error(), error_probability(noisy_or, setting).error.upper, 10'000));
    }
  }
  CHECK_THROWS_AS(simulate(dilution_channel(0.2), {.N = 300, .M = 1'000'000'000'000, .s = 2, .links = 50}),
                  LimitExceeded);
}

TEST_CASE("the default threshold suits the matrix in hand") {
  const Experiment on_array{.trials = 500, .network = grid(8, 12)};
  const ErrorCount count = simulate(or_channel(), {.N = 20, .M = 96}, on_array);
  CHECK((count.threshold == 2 && count.errors == 0));
  CHECK(simulate(or_channel().with_values({0, 0.1}), {.N = 20, .M = 96}, on_array).threshold == 0.2);
  CHECK(simulate(or_channel(), {.N = 20, .M = 96, .rule = Rule::separate}, on_array).errors == 0);

  const Channel channel = gaussian_channel(0.5);
  const Setting setting{.N = 100, .M = 30, .s = 2, .links = 12};
  const ErrorCount chosen = simulate(channel, setting, {.trials = 3000});
  const std::vector<double> thresholds{7, 8, 8.5, 9, 9.5, 10, 11};
  for (const ErrorCount& other : simulate(channel, setting, thresholds, {.trials = 3000}))
    CHECK(chosen.errors < other.errors + 20);
}

TEST_CASE("no count on built networks depends on threads, vector targets or batches") {
  for (const Setting& setting :
       {Setting{.N = 70, .M = 600, .s = 4, .theta = 0.2, .rule = Rule::efficient},
        {.N = 48, .M = 96, .rule = Rule::efficient, .links = 6, .balanced = true, .prevalence = 0.04},
        {.N = 100, .M = 90, .s = 2, .theta = 0.2, .threshold = 15, .steps = 2},
        {.N = 60, .M = 90, .s = 2, .theta = 0.2, .rule = Rule::winner},
        {.N = 60, .M = 90, .s = 2, .theta = 0.2, .rule = Rule::winner, .steps = 3}}) {
    Experiment experiment{.trials = 240, .trials_per_network = 240};
    const ErrorCount whole = simulate(noisy_or, setting, experiment);
    CHECK(all_of(simulate(noisy_or, setting, experiment, {.threads = 2})) == all_of(whole));
    on_every_vector_target([&] { CHECK(all_of(simulate(noisy_or, setting, experiment)) == all_of(whole)); });
    if (setting.prevalence) continue;
    Count errors = 0;
    double misses = 0;
    double false_alarms = 0;
    for (experiment.shard = {1, 4}; experiment.shard.index <= 4; ++experiment.shard.index) {
      const ErrorCount part = simulate(noisy_or, setting, experiment);
      errors += part.errors;
      misses += part.miss.value_or(0) / 4;
      false_alarms += part.false_alarm.value_or(0) / 4;
    }
    CHECK(errors == whole.errors);
    CHECK(relative_error(misses, whole.miss.value_or(0)) < 1e-12);
    CHECK(relative_error(false_alarms, whole.false_alarm.value_or(0)) < 1e-12);
  }
}

TEST_CASE("a sparse network gives the same counts as lists and as a given matrix of bits") {
  const Setting setting{.N = 1500, .M = 2000, .s = 60, .theta = 0.003, .rule = Rule::efficient};
  const ErrorCount on_lists = simulate(noisy_or, setting, {.trials = 10, .trials_per_network = 10});
  CHECK(on_lists.miss > 0);
  CHECK(on_lists.errors_lower ==
        simulate(noisy_or, setting, {.trials = 10, .network = Network::random(setting)}).errors_lower);
}

TEST_CASE("a sum that equals the threshold but for rounding reaches it") {
  const Network network(2, 3, std::vector<std::uint8_t>{1, 1, 1, 0, 0, 0});
  const Channel channel = or_channel().with_values({0, 0.7});
  CHECK(network.step(channel, std::vector<Count>{0}, 2.1, 1) == std::vector<Count>{0});
  const Setting tiny{.N = 8, .M = 3, .theta = 0.5, .rule = Rule::winner};
  const Channel lopsided = bsc_channel(0.3).with_values({-1e-20, 1});
  const double exact = error_probability(lopsided, tiny).error.upper;
  for (const bool literal : {false, true})
    CHECK(is_near(simulate(lopsided, tiny, {.trials = 50'000, .literal = literal}).error(), exact, 50'000));
}
