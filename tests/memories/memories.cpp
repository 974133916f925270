#include <hwy/targets.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/hopfield.hpp"
#include "antiphon/kanerva.hpp"
#include "antiphon/two_phase.hpp"
#include "support.hpp"

// Each memory on the user's own patterns, against its definition written out in plain loops.

using namespace antiphon;

namespace {

using Cells = std::vector<std::int8_t>;

Cells random_signs(Count count, std::mt19937& random) {
  Cells cells(count);
  for (auto& cell : cells) cell = random() % 2 == 0 ? 1 : -1;
  return cells;
}

/// Copies of the traces in turn, with a share of their components flipped and another missing.
Cells noisy_copies(const Cells& traces, Count cells, double flipped, double missing, std::mt19937& random) {
  Cells cues(cells);
  for (std::size_t i = 0; i < cues.size(); ++i) {
    const double chance = std::uniform_real_distribution()(random);
    const int factor = chance < flipped ? -1 : chance < flipped + missing ? 0 : 1;
    cues[i] = static_cast<std::int8_t>(factor * traces[i % traces.size()]);
  }
  return cues;
}

/// Applies `pass` to each cue until it changes nothing, and compares the outcome with what was recalled.
template <class Pass>
void check_recall(const Recalled<std::int8_t>& got, Cells cues, Count N, Count most, Pass pass) {
  for (Count cue = 0; cue * N < std::ssize(cues); ++cue) {
    Count passes = 0;
    bool settled = false;
    for (; passes < most && !settled; ++passes) settled = !pass(&cues[cue * N]);
    CHECK(got.passes[cue] == passes);
    CHECK(got.settled[cue] == settled);
  }
  CHECK(got.outputs == cues);
}

bool take_sign(std::int8_t& unit, Count input) {
  if (input == 0 || input * unit > 0) return false;
  unit = input > 0 ? 1 : -1;
  return true;
}

void check_hopfield(Count N, const Cells& traces, const Cells& cues, Count passes) {
  std::vector<int> weights(N * N);
  for (Count first = 0; first < std::ssize(traces); first += N) {
    for (Count i = 0; i < N; ++i) {
      for (Count j = 0; j < N; ++j) weights[i * N + j] += i == j ? 0 : traces[first + i] * traces[first + j];
    }
  }
  check_recall(HopfieldMemory({N, traces}).recall({N, cues}, passes), cues, N, passes,
               [&](std::int8_t* state) {
                 bool changed = false;
                 for (Count i = 0; i < N; ++i)
                   changed |= take_sign(state[i], std::inner_product(state, state + N, &weights[i * N], 0));
                 return changed;
               });
}

bool is_near(const std::int8_t* a, const std::int8_t* b, Count N, Count radius) {
  return N - std::inner_product(a, a + N, b, Count{0}) <= 2 * radius;
}

void check_kanerva(Count N, const Cells& traces, const Cells& cues, const KanervaLayout& layout,
                   Count passes) {
  const KanervaMemory memory({N, traces}, layout);
  const Cells addresses = memory.addresses();
  REQUIRE(std::ssize(addresses) == N * layout.locations);
  std::vector<Count> counters(addresses.size());
  std::vector<double> coincidences(traces.size() / N);
  for (Count at = 0; at < std::ssize(addresses); at += N) {
    const bool near_cue = is_near(&addresses[at], cues.data(), N, memory.radius());
    for (Count first = 0; first < std::ssize(traces); first += N) {
      if (!is_near(&addresses[at], &traces[first], N, memory.radius())) continue;
      for (Count k = 0; k < N; ++k) counters[at + k] += traces[first + k];
      coincidences[first / N] += near_cue ? 1 : 0;
    }
  }
  check_recall(memory.recall({N, cues}, passes), cues, N, passes, [&](std::int8_t* state) {
    std::vector<Count> sums(N);
    for (Count at = 0; at < std::ssize(addresses); at += N) {
      if (!is_near(&addresses[at], state, N, memory.radius())) continue;
      for (Count k = 0; k < N; ++k) sums[k] += counters[at + k];
    }
    bool changed = false;
    for (Count k = 0; k < N; ++k) changed |= take_sign(state[k], sums[k]);
    return changed;
  });
  for (double& count : coincidences) count /= static_cast<double>(layout.locations);
  CHECK(memory.coincidences(std::span(cues).first(N)) == coincidences);
}

/// Three traces, of which the last contains the first.
const Cells nested{1, 1, 0, 0, 0, 0,  //
                   0, 0, 0, 0, 1, 1,  //
                   1, 1, 1, 1, 0, 0};

std::vector<std::int32_t> evoked_by(const std::vector<double>& cue, const TwoPhaseTest& test) {
  return TwoPhaseMemory({6, nested}).recall({6, cue}, test).outputs;
}

}  // namespace

TEST_CASE("the Hopfield memory follows its weights unit by unit") {
  std::mt19937 random(1);
  for (const Count N : {1, 2, 7, 63, 64, 65, 128, 200}) {
    for (const Count M : {1, 2, 4, 20, 64, 65, 513}) {
      CAPTURE(N);
      CAPTURE(M);
      const Cells traces = random_signs(N * M, random);
      check_hopfield(N, traces, noisy_copies(traces, 4 * N, 0.2, 0, random), max_passes);
      check_hopfield(N, traces, noisy_copies(traces, 4 * N, 0.1, 0.5, random), 1 + M % 3);
    }
  }
  const Cells traces = random_signs(Count{600} * 80, random);
  check_hopfield(600, traces, noisy_copies(traces, Count{600} * 6, 0.15, 0.1, random), max_passes);
}

TEST_CASE("Hopfield overlaps hold at the ends of their range") {
  for (const Count N : {63, 64, 127, 128}) {
    Cells cues(3 * N, 0);
    std::fill_n(cues.begin(), N, -1);
    std::fill_n(cues.begin() + N, N / 2, 1);
    check_hopfield(N, Cells(N * 300, 1), cues, max_passes);
  }
}

TEST_CASE("the Kanerva memory follows its counters") {
  std::mt19937 random(2);
  for (const Count N : {1, 9, 64, 100, 515}) {
    for (const Count locations : {1, 64, 333}) {
      for (const std::optional<Count> radius : {std::optional<Count>(), {0}, {N / 2}, {N}}) {
        CAPTURE(N);
        CAPTURE(locations);
        const Cells traces = random_signs(N * static_cast<Count>(2 + random() % 70), random);
        check_kanerva(N, traces, noisy_copies(traces, 3 * N, 0.1, 0, random), {locations, radius, random()},
                      3);
      }
    }
  }
}

TEST_CASE("the memories hold across blocks, strips and batches") {
  std::mt19937 random(5);
  const Cells many = random_signs(Count{20} * 9000, random);
  check_hopfield(20, many, noisy_copies(many, Count{20} * 70, 0.2, 0.1, random), max_passes);
  const Cells few = random_signs(Count{40} * 35, random);
  check_kanerva(40, few, noisy_copies(few, Count{40} * 35, 0.1, 0, random), {1100, 16}, 3);
  const Cells long_traces = random_signs(Count{4200} * 2, random);
  check_kanerva(4200, long_traces, noisy_copies(long_traces, 4200, 0.1, 0, random), {70, 2090}, 2);
}

TEST_CASE("a Hopfield memory too long to keep its weights recalls its trace") {
  constexpr Count N = 300'000;
  std::mt19937 random(6);
  const Cells trace = random_signs(N, random);
  CHECK(HopfieldMemory({N, trace}).recall({N, noisy_copies(trace, N, 0.01, 0.01, random)}).outputs == trace);
}

TEST_CASE("units past those whose weights are kept follow the same rule") {
  // Every trace is 1 on a long head, and has a twin with the opposite tail. So a head that is missing from
  // the cue has no input, and the tail settles as it would alone.
  constexpr Count head = 130'000;
  constexpr Count tail = 100;
  std::mt19937 random(6);
  Cells tails = random_signs(tail * 12, random);
  for (Count i = 0; i < tail * 12; ++i) tails.push_back(static_cast<std::int8_t>(-tails[i]));
  const auto with_head = [&](const Cells& patterns, std::int8_t cell) {
    Cells longer;
    for (auto start = patterns.begin(); start != patterns.end(); start += tail) {
      longer.insert(longer.end(), head, cell);
      longer.insert(longer.end(), start, start + tail);
    }
    return longer;
  };
  const Cells cues = noisy_copies(tails, 3 * tail, 0.3, 0.1, random);
  const Cells alone = HopfieldMemory({tail, tails}).recall({tail, cues}, 2).outputs;
  const HopfieldMemory memory({head + tail, with_head(tails, 1)});
  CHECK(memory.recall({head + tail, with_head(cues, 0)}, 2).outputs == with_head(alone, 0));
}

TEST_CASE("Kanerva's addresses may agree with a trace in every place, or in none") {
  constexpr Count N = 1200;
  const KanervaLayout layout{.locations = 3, .radius = 0};
  const Cells addresses = KanervaMemory({N, Cells(N, 1)}, layout).addresses();
  Cells traces = addresses;
  for (const std::int8_t cell : addresses) traces.push_back(static_cast<std::int8_t>(-cell));
  check_kanerva(N, traces, traces, layout, 2);
  check_kanerva(N, traces, traces, {.locations = 3, .radius = N - 1}, 2);
}

TEST_CASE("the memories are the same with every instruction set") {
  std::mt19937 random(4);
  const Cells wide = random_signs(Count{530} * 9, random);
  const Cells tall = random_signs(Count{70} * 1100, random);
  const Cells long_traces = random_signs(Count{1200} * 5, random);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check_kanerva(1200, long_traces, noisy_copies(long_traces, 1200, 0.1, 0, random), {130, 600}, 2);
    check_hopfield(130, Cells(Count{130} * 9, -1), noisy_copies(tall, 130, 0, 0.2, random), max_passes);
    check_hopfield(70, tall, noisy_copies(tall, Count{70} * 3, 0.1, 0.2, random), max_passes);
    check_kanerva(530, wide, noisy_copies(wide, Count{530} * 3, 0.1, 0, random), {100, 262}, 3);
    check_kanerva(70, tall, noisy_copies(tall, Count{70} * 3, 0.1, 0, random), {100, 28}, 3);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("Kanerva's counters do not overflow") {
  for (const Count copies : {127, 128, 256, 32768, 65536}) {
    Cells traces;
    for (Count i = 0; i < copies; ++i) traces.insert(traces.end(), {1, -1, 1});
    const Cells cue{-1, 1, -1};
    CHECK(KanervaMemory({3, traces}, {.locations = 4, .radius = 3}).recall({3, cue}).outputs ==
          Cells{1, -1, 1});
  }
}

TEST_CASE("the paper's test of a cue picks out its trace, at about I(D)") {
  std::mt19937 random(3);
  const Cells traces = random_signs(Count{200} * 30, random);
  Cells cue(traces.begin() + 1400, traces.begin() + 1600);
  for (int k = 0; k < 20; ++k) cue[k] = static_cast<std::int8_t>(-cue[k]);
  const KanervaMemory memory({200, traces}, {.locations = 100'000, .radius = 85});
  const double expected = kanerva_coincidence(200, 85, 20);
  CHECK(std::abs(memory.coincidences(cue)[7] - expected) < 4 * std::sqrt(expected / 1e5));
  CHECK(memory.test(cue, expected / 2) == std::vector<Count>{7});
}

TEST_CASE("a cue's sum reaches a threshold of 0 but for its rounding, and a tiny component breaks a tie") {
  const Cells traces{1, 1, 1, 1, 1, 0};
  const TwoPhaseMemory memory({3, traces});
  const std::vector<double> cancelling{0.3, -0.1, -0.2};
  CHECK(memory.recall({3, cancelling}, {.rule = Rule::neuronal, .threshold = 0}).outputs ==
        std::vector{2, 2, 1});
  const std::vector<double> nearly_tied{1, 1, -1e-20};
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CHECK(memory.recall({3, nearly_tied}, {.seed = seed}).outputs == std::vector{1, 1, 0});
  }
}

TEST_CASE("the two-phase memory sums the traces that it evokes") {
  using Output = std::vector<std::int32_t>;
  const double missing = std::nan("");
  CHECK(evoked_by({1, 1, 0, 0, 0, 0}, {Rule::neuronal, 2.0}) == Output{2, 2, 1, 1, 0, 0});
  CHECK(evoked_by({1, 1, 0, 0, 0, 0}, {Rule::neuronal, 2.5}) == Output(6));
  CHECK(evoked_by({0.5, missing, -1, 0, 0, 0.25}, {Rule::winner}) == Output{1, 1, 0, 0, 0, 0});
  CHECK(evoked_by({1, 1, 0, 0, 0, 0}, {Rule::efficient, {}, bsc_channel(0.1)}) == Output{1, 1, 0, 0, 0, 0});
  CHECK(evoked_by({1, 1, missing, 1, 0, 0}, {Rule::efficient, {}, erasure_channel(0.5)}) ==
        Output{1, 1, 1, 1, 0, 0});
  CHECK(evoked_by({1, 1, 0.4, 0.4, 0, 0}, {Rule::efficient, {}, gaussian_channel(1)}) ==
        Output{1, 1, 0, 0, 0, 0});

  // A second pass does harm here: the right trace evokes the one inside it.
  const std::vector<double> cue{0, 0, 1, 1, 0, 0};
  CHECK(evoked_by(cue, {Rule::neuronal, 2.0}) == Output{1, 1, 1, 1, 0, 0});
  const auto later =
      TwoPhaseMemory({6, nested}).recall({6, cue}, {.rule = Rule::neuronal, .threshold = 2, .passes = 9});
  CHECK(later.outputs == Output{2, 2, 1, 1, 0, 0});
  CHECK(later.passes[0] == 3);
  CHECK(later.settled[0]);
}

TEST_CASE("memories refuse patterns that they cannot take") {
  const Cells signs{1, -1, 1, 1, 1, -1};
  CHECK_THROWS_WITH_AS(HopfieldMemory({6, nested}), "component 2 of trace 0 is 0, but it must be -1 or 1",
                       InvalidInput);
  CHECK_THROWS_WITH_AS(TwoPhaseMemory({3, signs}), "component 1 of trace 0 is -1, but it must be 0 or 1",
                       InvalidInput);
  CHECK_THROWS_AS(HopfieldMemory({4, signs}), InvalidInput);
  CHECK_THROWS_AS(HopfieldMemory({4, {}}), InvalidInput);
  CHECK_THROWS_AS(HopfieldMemory({3, signs}).recall({2, signs}), InvalidInput);
  CHECK_THROWS_AS(KanervaMemory({6, signs}).recall({6, nested}), InvalidInput);
  CHECK_THROWS_AS(KanervaMemory({6, signs}, {.radius = 7}), InvalidInput);
  CHECK_THROWS_AS(KanervaMemory({6, signs}, {.locations = 1'000'000'000}), LimitExceeded);
  CHECK_THROWS_AS(evoked_by({1, 1, 0, 0, 0, 0}, {Rule::neuronal}), InvalidInput);
  CHECK_THROWS_AS(evoked_by({1, 1, 0, 0, 0, 0}, {Rule::efficient}), InvalidInput);
  CHECK_THROWS_AS(evoked_by({1, 2, 0, 0, 0, 0}, {Rule::efficient, {}, bsc_channel(0.1)}), InvalidInput);
  CHECK_THROWS_AS(evoked_by({1, HUGE_VAL, 0, 0, 0, 0}, {}), InvalidInput);
  CHECK(HopfieldMemory({3, signs}).recall({3, {}}).outputs.empty());
}
