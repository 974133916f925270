#include "antiphon/recall.hpp"

#include <array>
#include <bit>
#include <numbers>
#include <random>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/hopfield.hpp"
#include "antiphon/kanerva.hpp"
#include "antiphon/two_phase.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

/// The share of all sets of traces in which unit 0 of trace 0 has an input of the wrong sign.
double enumerated_bit_error(int N, int M) {
  int wrong = 0;
  for (unsigned bits = 0; bits < 1U << N * M; ++bits) {
    const auto x = [&](int trace, int unit) { return (bits >> (trace * N + unit) & 1) != 0 ? 1 : -1; };
    int input = 0;
    for (int trace = 0; trace < M; ++trace) {
      for (int unit = 1; unit < N; ++unit) input += x(trace, 0) * x(trace, unit) * x(0, unit);
    }
    wrong += input * x(0, 0) < 0 ? 1 : 0;
  }
  return std::ldexp(wrong, -N * M);
}

bool is_within_noise(const RecallResult& result, double truth) {
  return std::abs(result.error - truth) <
         4 * std::sqrt(truth * (1 - truth) / static_cast<double>(result.setting.trials));
}

const Bracket unknown{NAN, NAN};

bool covers(Bracket interval, double value) { return interval.lower <= value && value <= interval.upper; }

bool is_probability(double p) { return p >= 0 && p <= 1; }

}  // namespace

TEST_CASE("Hopfield's one-step bit error matches enumeration") {
  for (int N = 1; N <= 5; ++N) {
    for (int M = 1; N * M <= 16; ++M)
      CHECK(relative_error(hopfield_bit_error(N, M), enumerated_bit_error(N, M)) < 1e-13);
  }
}

TEST_CASE("Hopfield's overlap is the fixed point of the replica-symmetric equations") {
  // The same theory in its coupled form, iterated from the trace itself.
  const auto iterated = [](double load) {
    double overlap = 1;
    double noise = 1;
    for (int i = 0; i < 20'000; ++i) {
      const double y = overlap / std::sqrt(2 * load * noise);
      const double response = std::sqrt(2 / (std::numbers::pi * load * noise)) * std::exp(-y * y);
      overlap = std::erf(y);
      noise = (noise + 1 / ((1 - response) * (1 - response))) / 2;
    }
    return overlap;
  };
  for (const double load : {0.01, 0.05, 0.1, 0.13, 0.1379})
    CHECK(relative_error(hopfield_overlap(load), iterated(load)) < 1e-12);
  const double critical = hopfield_critical_load();
  CHECK(iterated(critical * (1 - 1e-5)) > 0.96);
  CHECK(iterated(critical * (1 + 1e-5)) < 1e-6);
  CHECK(hopfield_overlap(critical) > 0.967);
  CHECK(hopfield_overlap(std::nextafter(critical, 1)) == 0);
  CHECK(hopfield_overlap(0) == 1);
}

TEST_CASE("simulated Hopfield nets follow the theory, and collapse past the critical load") {
  const auto at = [](const Channel& channel, Count M) {
    return simulate_recall(channel, {.memory = Memory::hopfield, .N = 2000, .M = M, .trials = 100});
  };
  const RecallResult below = at(bsc_channel(0.05), 200);
  CHECK(std::abs(below.overlap - below.predicted_overlap.value_or(NAN)) < 1e-3);
  CHECK(below.unsettled == 0);
  CHECK(at(erasure_channel(0.4), 200).overlap > 0.99);
  CHECK(at(bsc_channel(0), 400).overlap < 0.5);
  const double exact = 2000 * hopfield_exact_recall_load(2000);
  CHECK(at(bsc_channel(0), static_cast<Count>(exact / 2)).errors == 0);
  CHECK(at(bsc_channel(0), static_cast<Count>(exact * 2)).error > 0.9);
}

TEST_CASE("the larger output of a channel stands for 1") {
  const RecallSetting setting{.memory = Memory::hopfield, .N = 100, .M = 1, .trials = 20};
  CHECK(simulate_recall(bsc_channel(0.1).with_values(std::array{-1.0, 1.0}), setting).overlap == 1);
  CHECK(simulate_recall(bsc_channel(0.1).with_values(std::array{1.0, -1.0}), setting).overlap == -1);
  CHECK(simulate_recall(erasure_channel(0.5).with_values(std::array{1.0, -1.0}), setting).overlap == -1);
  const RecallResult blank = simulate_recall(erasure_channel(1), setting);
  CHECK(blank.overlap == 0);
  CHECK(blank.error == 1);
}

TEST_CASE("Kanerva's activation and coincidence match enumeration") {
  for (const int N : {1, 2, 7, 12}) {
    for (int radius = 0; radius <= N; ++radius) {
      for (int distance = 0; distance <= N; ++distance) {
        int both = 0;
        for (unsigned address = 0; address < 1U << N; ++address) {
          both += std::max(std::popcount(address), std::popcount(address ^ ((1U << distance) - 1))) <= radius
                      ? 1
                      : 0;
        }
        CHECK(relative_error(kanerva_coincidence(N, radius, distance), std::ldexp(both, -N)) < 1e-13);
        if (distance == 0) CHECK(relative_error(kanerva_activation(N, radius), std::ldexp(both, -N)) < 1e-13);
      }
    }
  }
}

TEST_CASE("Kanerva's default radius and Chou's rate") {
  const Count radius = kanerva_radius(1000, 10'000, 1'000'000);
  CHECK(kanerva_activation(1000, radius) >= std::cbrt(0.5e-10));
  CHECK(kanerva_activation(1000, radius - 1) < std::cbrt(0.5e-10));
  CHECK(relative_error(kanerva_limiting_rate(0.1), std::log(2) + 0.1 * std::log(0.1) + 0.9 * std::log(0.9)) <
        1e-13);
  CHECK(kanerva_limiting_rate(0.5) == 0);
}

TEST_CASE("a Kanerva memory with one trace fails as often as no address is near both trace and cue") {
  double expected = 0;
  double chance = std::pow(0.8, 30);
  for (int flips = 1; flips <= 30; ++flips) {
    chance *= (31.0 - flips) / flips / 4;
    expected += chance * std::pow(1 - kanerva_coincidence(30, 10, flips), 70);
  }
  const RecallSetting setting{.memory = Memory::kanerva,
                              .N = 30,
                              .M = 1,
                              .trials = 20'000,
                              .trials_per_network = 1,
                              .locations = 70,
                              .radius = 10};
  CHECK(is_within_noise(simulate_recall(bsc_channel(0.2), setting), expected));
}

TEST_CASE("the first pass of the two-phase memory has the predicted error") {
  for (const Rule rule : {Rule::neuronal, Rule::winner, Rule::efficient}) {
    const RecallResult result = simulate_recall(
        or_channel(0.15, 0.7), {.N = 50, .M = 40, .trials = 20'000, .rule = rule, .theta = 0.3});
    CAPTURE(name(rule));
    CHECK(is_within_noise(result, result.predicted_error.value_or(NAN)));
  }
}

TEST_CASE("scaling the values and the threshold together changes no recall") {
  const auto errors = [](double value, double threshold) {
    const Channel channel = erasure_channel(0.2).with_values(std::array{-value, value});
    return simulate_recall(channel, {.N = 20, .M = 10, .threshold = threshold}).errors;
  };
  CHECK(errors(0.1, 0.7) == errors(1, 7));
  CHECK(errors(0.1, 0.7) != errors(1, 8));
}

TEST_CASE("intervals allow for shared networks") {
  RecallSetting setting{
      .memory = Memory::hopfield, .N = 60, .M = 9, .trials = 30'000, .trials_per_network = 1};
  const RecallResult truth = simulate_recall(bsc_channel(0), setting);
  setting.trials = 1000;
  setting.trials_per_network = 100;
  int covered = 0;
  int overlap_covered = 0;
  for (setting.seed = 1; setting.seed <= 100; ++setting.seed) {
    const RecallResult result = simulate_recall(bsc_channel(0), setting);
    covered += covers(result.interval, truth.error);
    overlap_covered += covers(result.overlap_interval.value_or(unknown), truth.overlap);
  }
  CHECK(covered >= 90);
  CHECK(overlap_covered >= 85);
}

TEST_CASE("recall does not depend on the number of threads") {
  for (const RecallSetting& setting :
       {RecallSetting{.N = 40, .M = 50, .trials = 10'000, .passes = 3, .rule = Rule::winner},
        RecallSetting{.memory = Memory::hopfield, .N = 500, .M = 70, .trials = 500},
        RecallSetting{.memory = Memory::kanerva, .N = 100, .M = 60, .locations = 2000},
        RecallSetting{.memory = Memory::kanerva,
                      .N = 100,
                      .M = 900,
                      .trials = 150,
                      .trials_per_network = 100,
                      .locations = 30'000}}) {
    const RecallResult one = simulate_recall(bsc_channel(0.15), setting);
    const RecallResult two = simulate_recall(bsc_channel(0.15), setting, {.threads = 2});
    CHECK(one.errors == two.errors);
    CHECK(one.overlap == two.overlap);
    CHECK(one.overlap_interval.value_or(unknown).lower == two.overlap_interval.value_or(unknown).lower);
  }
}

TEST_CASE("an interruption reaches a long recall before it ends") {
  double reached = -1;
  const Execution stop{.keep_going = [&](double done) { return reached = done, false; }};
  CHECK_THROWS_AS(
      simulate_recall(bsc_channel(0.5), {.memory = Memory::hopfield, .N = 3000, .M = 900, .trials = 1}, stop),
      Interrupted);
  CHECK(reached == 0);
}

TEST_CASE("extreme arguments: the associative memories") {
  std::mt19937_64 random(7);
  const auto pick = [&](const auto& options) { return options[random() % options.size()]; };
  const auto sometimes = [&](auto value) { return random() % 8 == 0 ? std::optional(value) : std::nullopt; };
  constexpr std::array<Count, 14> counts{
      INT64_MIN, -1, 0, 1, 1, 2, 2, 3, 7, 64, 65, 3'000'000'000, 1'000'000'000'000'000'000, INT64_MAX};
  const std::array reals{0.0,       -1.0, 5e-324, 1e-300,       0.1379,   0.5,
                         1 - 1e-16, 1.0,  1e18,   std::nan(""), HUGE_VAL, -HUGE_VAL};
  const std::array channels{bsc_channel(0),        bsc_channel(0.3),       or_channel(5e-324, 1 - 1e-16),
                            erasure_channel(1),    erasure_channel(0.5),   adder_channel(),
                            poisson_channel(0, 3), gaussian_channel(1e-9), threshold_channel(5)};
  const std::array rules{Rule::neuronal, Rule::winner, Rule::efficient, Rule::separate};
  const std::vector<std::int8_t> ones(6, 1);
  const auto experiment = [&] {
    const RecallSetting setting{pick(std::array{Memory::two_phase, Memory::hopfield, Memory::kanerva}),
                                pick(counts),
                                pick(counts),
                                static_cast<Count>(random() % 4),
                                random(),
                                sometimes(pick(counts)),
                                sometimes(pick(counts)),
                                sometimes(pick(rules)),
                                sometimes(pick(reals)),
                                sometimes(pick(reals)),
                                sometimes(pick(counts)),
                                sometimes(pick(counts))};
    const RecallResult result = simulate_recall(pick(channels), setting);
    return covers(result.interval, result.error) && std::abs(result.overlap) <= 1;
  };
  const auto two_phase = [&] {
    const TwoPhaseTest test{pick(rules), sometimes(pick(reals)), sometimes(pick(channels)), pick(counts)};
    return TwoPhaseMemory({2, ones}).recall({2, std::array{pick(reals), pick(reals)}}, test).outputs.at(1) <=
           3;
  };
  const std::array<std::function<bool()>, 11> calls{
      experiment,
      two_phase,
      [&] { return is_probability(hopfield_overlap(pick(reals))); },
      [&] { return is_probability(hopfield_bit_error(pick(counts), pick(counts))); },
      [&] { return is_probability(hopfield_exact_recall_load(pick(counts))); },
      [&] { return is_probability(kanerva_activation(pick(counts), pick(counts))); },
      [&] { return is_probability(kanerva_coincidence(pick(counts), pick(counts), pick(counts))); },
      [&] { return is_probability(kanerva_limiting_rate(pick(reals))); },
      [&] { return kanerva_radius(pick(counts), pick(counts), pick(counts)) >= 0; },
      [&] {
        return HopfieldMemory({pick(counts), ones}).recall({pick(counts), ones}, pick(counts)).outputs ==
               ones;
      },
      [&] {
        return KanervaMemory({pick(counts), ones}, {pick(counts), sometimes(pick(counts))})
                   .test(std::span(ones).first(2), pick(reals))
                   .size() <= 3;
      }};
  for (long i = 0; i < extreme_calls(5000); ++i) {
    CAPTURE(i);
    bool valid = true;
    try {
      valid = calls[i % calls.size()]();
    } catch (const InvalidInput& refusal) {
      valid = *refusal.what() != '\0';
    }
    REQUIRE(valid);
  }
}
