#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/simulate.hpp"
#include "network/every_family.hpp"
#include "numerics/binomial.hpp"
#include "simulate/in_law/rivals.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon;

namespace {

const Channel noisy_or = or_channel(0.05, 0.9);

/// Whether the count is not a one-in-100,000 event under some probability in the bracket.
bool fits(const ErrorCount& count, Bracket bracket) {
  return detail::binomial_at_least(count.errors, count.trials, std::min(bracket.upper * (1 + 1e-9), 1.0))
                 .yes > 1e-5 &&
         detail::binomial_at_least(count.errors + 1, count.trials, bracket.lower * (1 - 1e-9)).no > 1e-5;
}

bool agree(const ErrorCount& a, const ErrorCount& b) {
  const auto n = static_cast<double>(a.trials);
  const auto m = static_cast<double>(b.trials);
  const double pooled = static_cast<double>(a.errors + b.errors) / (n + m);
  return std::abs(a.error() - b.error()) <= 4.4 * std::sqrt(pooled * (1 - pooled) * (1 / n + 1 / m)) + 1 / n;
}

/// Thresholds around the scores of excited nodes on a sample network.
std::vector<double> telling_thresholds(const Channel& channel, const Setting& setting) {
  std::vector<Count> excited(static_cast<std::size_t>(setting.s));
  std::iota(excited.begin(), excited.end(), 0);
  std::vector<double> scores;
  for (Count index = 0; index < 20; ++index) {
    const Network network =
        Network::random({.N = setting.N, .M = setting.s, .theta = setting.theta}, 9, index);
    scores.push_back(network.fields(network.outputs(channel, excited, 9, index)).front());
  }
  std::sort(scores.begin(), scores.end());
  return {scores[0], scores[2], scores[6]};
}

std::vector<Count> errors_of(const std::vector<ErrorCount>& counts) {
  std::vector<Count> errors;
  errors.reserve(counts.size());
  for (const ErrorCount& count : counts) errors.push_back(count.errors);
  return errors;
}

/// The chance that a rule recovers the excited set, given every set's score, for a tiny network.
double chance_of_top(const std::vector<double>& scores, std::size_t truth) {
  const auto above = [&](double margin) {
    return std::count_if(scores.begin(), scores.end(), [&](double x) { return x > scores[truth] + margin; });
  };
  return above(1e-11) > 0 ? 0 : 1.0 / static_cast<double>(above(-1e-11));
}

/// The one-step error on a network, summed over every excited set and every vector of outputs.
double enumerated_error(const Channel& channel, const Network& network, Count s, Rule rule) {
  std::vector<std::vector<Count>> sets;
  for (unsigned mask = 0; mask < 1U << network.M(); ++mask) {
    if (std::popcount(mask) != s) continue;
    sets.emplace_back();
    for (Count j = 0; j < network.M(); ++j) {
      if ((mask >> j & 1) != 0) sets.back().push_back(j);
    }
  }
  const std::vector<double> values = channel.values();
  double success = 0;
  for (Count code = 0; code < std::llround(std::pow(values.size(), network.N())); ++code) {
    std::vector<double> likelihoods;
    std::vector<double> scores;
    for (const std::vector<Count>& set : sets) {
      double likelihood = 1;
      double total_field = 0;
      std::size_t digits = code;
      for (const Count u : network.inputs(set)) {
        likelihood *= channel.row(u).probabilities[digits % values.size()];
        total_field += static_cast<double>(u) * values[digits % values.size()];
        digits /= values.size();
      }
      likelihoods.push_back(likelihood);
      scores.push_back(rule == Rule::winner ? total_field : std::log(likelihood + 1e-300));
    }
    for (std::size_t i = 0; i < sets.size(); ++i) success += likelihoods[i] * chance_of_top(scores, i);
  }
  return 1 - success / static_cast<double>(sets.size());
}

}  // namespace

TEST_CASE("the literal simulator falls inside the theory's brackets for every family") {
  std::mt19937_64 random(1);
  for (const Channel& channel : every_family()) {
    for (const Rule rule : {Rule::neuronal, Rule::winner, Rule::efficient, Rule::separate}) {
      if (rule == Rule::separate && channel.is_continuous()) continue;
      Setting setting{.N = 20 + static_cast<Count>(random() % 50),
                      .M = 6 + static_cast<Count>(random() % 10),
                      .s = 1 + static_cast<Count>(random() % 3),
                      .rule = rule};
      setting.theta = (0.3 + 0.01 * static_cast<double>(random() % 40)) / static_cast<double>(setting.s);
      setting.steps = random() % 4 == 0 ? 3 : 1;
      if (rule == Rule::efficient) setting.N /= 4;
      if (rule == Rule::neuronal) setting.threshold = telling_thresholds(channel, setting)[1];
      INFO(channel.name(), " ", name(rule), " N=", setting.N, " M=", setting.M, " s=", setting.s,
           " theta=", setting.theta);
      const ErrorCount count = simulate(channel, setting, {.trials = extreme_calls(1500), .literal = true});
      CHECK(fits(count, error_probability(channel, setting).error));
    }
  }
}

TEST_CASE("sampling in law agrees with built networks for every family, rule and number of steps") {
  const std::vector<Setting> shapes{{.N = 40, .M = 12, .s = 3, .theta = 0.2},
                                    {.N = 64, .M = 520, .s = 2, .theta = 0.3},
                                    {.N = 12, .M = 40, .s = 1, .theta = 0.6},
                                    {.N = 64, .M = 5000, .s = 1, .theta = 0.4, .steps = 3}};
  for (const Channel& channel : every_family()) {
    for (Setting setting : shapes) {
      for (const Rule rule : {Rule::neuronal, Rule::winner, Rule::efficient, Rule::separate}) {
        if ((rule == Rule::efficient && setting.s > 1) || (rule == Rule::separate && channel.is_continuous()))
          continue;
        Setting here = setting;
        here.rule = rule;
        if (rule == Rule::efficient || rule == Rule::separate) here.N /= 3;
        if (rule == Rule::separate) here.threshold = 2;
        // Where so small a network would be built, take one that is not.
        if (rule == Rule::neuronal) here.threshold = 0;
        while (simulate(channel, here, {.trials = 1}).literal) here.M *= 3;
        INFO(channel.name(), " ", name(rule), " M=", here.M);
        const auto thresholds =
            rule == Rule::neuronal ? telling_thresholds(channel, here) : std::vector<double>();
        const Count trials = extreme_calls(here.M > 1000 ? 100 : 500);
        const auto in_law = simulate(channel, here, thresholds, {.trials = trials});
        const auto built = simulate(channel, here, thresholds, {.trials = trials, .literal = true});
        for (std::size_t i = 0; i < built.size(); ++i) {
          INFO(in_law[i].error(), " against ", built[i].error());
          CHECK((!in_law[i].literal && built[i].literal));
          CHECK(agree(in_law[i], built[i]));
        }
      }
    }
  }
}

TEST_CASE("sampling in law agrees with built networks on many Gaussian outputs") {
  for (const double theta : {0.2, 0.7}) {
    const Setting setting{.N = 600, .M = 500, .theta = theta, .rule = Rule::winner};
    const Channel channel = gaussian_channel(3.5);
    const ErrorCount in_law = simulate(channel, setting, {.trials = extreme_calls(3000)});
    CHECK((!in_law.literal && in_law.error() > 0.2 && in_law.error() < 0.8));
    CHECK(agree(in_law, simulate(channel, setting, {.trials = extreme_calls(3000), .literal = true})));
  }
}

TEST_CASE("sampling in law matches the exact error at M = 1e12 and 1e18") {
  for (const Count M : {Count{1'000'000'000'000}, max_alpha_nodes}) {
    for (const Rule rule : {Rule::neuronal, Rule::winner, Rule::efficient}) {
      const Count N = (rule == Rule::efficient ? 100
                       : rule == Rule::winner  ? 190
                                               : 260) *
                      (M == max_alpha_nodes ? 3 : 2) / 2;
      const Setting setting{.N = N, .M = M, .theta = 0.35, .rule = rule};
      const ErrorCount count = simulate(noisy_or, setting, {.trials = extreme_calls(10'000)});
      const Bracket exact = error_probability(noisy_or, setting).error;
      INFO(name(rule), " ", count.error(), " against ", exact.lower);
      CHECK(!count.literal);
      CHECK((count.errors > 0 && count.errors < count.trials));
      CHECK(fits(count, exact));
    }
  }
}

TEST_CASE("the highest rival has its law where a steep tilt draws only a score that none may have") {
  using namespace detail;
  // The light node makes the tilt so steep that it always links the five heavy ones. Only the first step can
  // reach a level, and 2.7 rivals are expected to have those five links.
  const Setting setting{.N = 6, .M = 27'000'000'001, .theta = 0.01};
  std::vector<StepWeights> steps(
      8, {.groups = {{1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {0.001, 1}}, .score_to_beat = 100});
  steps.front().score_to_beat = 0;
  const Execution execution;
  const Cancellation cancellation(execution);
  const TrialSetup setup{setting, OutputSampler(noisy_or, 1), {}, {}, {3.5, 4.5, 5.0005}, 1, cancellation};
  const Count trials = extreme_calls(400);
  std::vector<Count> reaching(3);
  for (Count trial = 0; trial < trials; ++trial) {
    Random random(1, 0, trial);
    for (std::size_t level = levels_above_rivals(setup, steps, setup.all_levels(), random).first; level > 0;
         --level)
      ++reaching[level - 1];
  }
  CHECK(reaching[0] == trials);
  for (const auto& [level, expected] : {std::pair(1, 2.7), std::pair(2, 0.027)}) {
    const double exact = -std::expm1(-expected);
    CHECK(fits({.trials = trials, .errors = reaching[level]}, {exact, exact}));
  }
}

TEST_CASE("a noiseless channel loses as many patterns in many steps as in one, at M = 1e12") {
  Setting setting{.N = 300, .M = 1'000'000'000'000, .s = 2, .theta = 0.2, .threshold = 55};
  const Bracket exact = error_probability(or_channel(), setting).error;
  setting.steps = 4;
  CHECK(exact.upper < 0.9);
  CHECK(fits(simulate(or_channel(), setting, {.trials = extreme_calls(1500)}), exact));
}

TEST_CASE("the winner and efficient rules match enumeration on one network, ties included") {
  const Network network = Network::random({.N = 5, .M = 6, .theta = 0.4}, 3);
  const Channel three_outputs =
      matrix_channel({.rows = {{1, 0, 0}, {0.2, 0.8, 0}, {0, 0.3, 0.7}}, .saturates = true});
  for (const Channel& channel : {or_channel(), bsc_channel(0.15), parse_channel("binary:0.1,0.9,0.2"),
                                 erasure_channel(0.3), three_outputs}) {
    for (const Rule rule : {Rule::winner, Rule::efficient}) {
      for (const Count s : {1, 2, 3, 6}) {
        const double exact = std::max(0.0, enumerated_error(channel, network, s, rule));
        INFO(channel.name(), " ", name(rule), " s=", s, " exact=", exact);
        CHECK(fits(simulate(channel, {.N = 5, .M = 6, .s = s, .rule = rule},
                            {.trials = extreme_calls(5000), .network = network}),
                   {exact, exact}));
      }
    }
  }
}

TEST_CASE("steps run on one network") {
  // A lone node with three links that each fire with probability 0.8 passes d = 3 with probability 0.512.
  const Network network(1, 3, std::vector<std::uint8_t>{1, 1, 1});
  const double exact = 1 - std::pow(0.512, 3);
  CHECK(fits(simulate(or_channel(0, 0.8), {.N = 3, .threshold = 3, .steps = 3},
                      {.trials = 20'000, .network = network}),
             {exact, exact}));
}

TEST_CASE("counts do not depend on threads, shards, vector targets or the other thresholds") {
  for (const Channel& channel : {noisy_or, poisson_channel(0.3, 2), gaussian_channel(0.5)}) {
    for (Experiment experiment : {Experiment{},
                                  {.literal = true},
                                  {.trials_per_network = 7},
                                  {.trials_per_network = 350},
                                  {.trials_per_network = 5000}}) {
      experiment.trials = 800;
      const Setting setting{.N = 100, .M = 510, .s = 2, .theta = 0.25};
      const std::vector<double> thresholds = telling_thresholds(channel, setting);
      INFO(channel.name(), " ", experiment.trials_per_network);
      const std::vector<Count> whole = errors_of(simulate(channel, setting, thresholds, experiment));
      CHECK(errors_of(simulate(channel, setting, thresholds, experiment, {.threads = 2})) == whole);
      CHECK(simulate(channel, setting, std::vector{thresholds[1]}, experiment).front().errors == whole[1]);
      if (experiment.trials_per_network != 7)
        on_every_vector_target(
            [&] { CHECK(errors_of(simulate(channel, setting, thresholds, experiment)) == whole); });
      Count trials = 0;
      Count errors = 0;
      for (experiment.shard = {1, 11}; experiment.shard.index <= 11; ++experiment.shard.index) {
        const ErrorCount part = simulate(channel, setting, thresholds, experiment).back();
        CHECK(part.first_trial == trials);
        trials += part.trials;
        errors += part.errors;
      }
      CHECK(trials == 800);
      CHECK(errors == whole.back());
    }
  }
}

TEST_CASE("an interruption on two threads carries the first trials of the run") {
  const Setting setting{.N = 400, .M = 50, .s = 4, .theta = 0.09, .threshold = 22};
  for (const Count per_network : {1, 10, 1'000'000'000}) {
    int calls = 0;
    try {
      simulate(noisy_or, setting, {.trials = 1'000'000'000, .trials_per_network = per_network},
               {.threads = 2, .keep_going = [&](double) { return ++calls < 2; }});
      FAIL("it ran to the end");
    } catch (const SimulationInterrupted& stop) {
      const ErrorCount finished = stop.finished().front();
      CHECK(
          finished.errors ==
          simulate(noisy_or, setting, {.trials = finished.trials, .trials_per_network = per_network}).errors);
    }
  }
}

TEST_CASE("an interruption reaches a trial of many steps before it ends") {
  const Setting setting{.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .threshold = 130, .steps = 100};
  for (const bool literal : {false, true}) {
    try {
      simulate(noisy_or, setting, {.trials = 1, .literal = literal},
               {.keep_going = [](double) { return false; }});
      FAIL("it ran to the end");
    } catch (const SimulationInterrupted& stop) {
      for (const ErrorCount& finished : stop.finished()) CHECK(finished.trials == 0);
    }
  }
}

TEST_CASE("intervals over reused networks cover the average network, where binomial ones do not") {
  const Setting setting{.N = 100, .M = 20, .s = 2, .theta = 0.2, .threshold = 14};
  const double truth = error_probability(noisy_or, setting).error.upper;
  const auto covers = [&](Bracket interval) { return interval.lower <= truth && truth <= interval.upper; };
  const long runs = extreme_calls(150);
  long covered = 0;
  long covered_naively = 0;
  for (long seed = 0; seed < runs; ++seed) {
    const ErrorCount count =
        simulate(noisy_or, setting,
                 {.trials = 3000, .seed = static_cast<std::uint64_t>(seed), .trials_per_network = 250});
    covered += covers(count.interval);
    covered_naively += covers(exact_interval(count.errors, count.trials));
  }
  CHECK(covered >= 0.9 * runs);
  CHECK(covered_naively < 0.5 * runs);
}

TEST_CASE("extreme arguments: simulate") {
  std::mt19937_64 random(2);
  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> chances{0, 5e-324, 1e-300, 1e-17, 0.03, 0.5, 1 - 1e-16, 1};
  const std::vector<double> reals{0, -5e-324, 1e-300, -1,    0.5,      1,
                                  3, 1e18,    -1e308, 1e308, infinity, std::nan("")};
  const std::vector<Count> sizes{1, 1, 2, 3, 5, 64, 600, 6000, 1'000'000'000, max_alpha_nodes, 0, -1};
  std::vector<Channel> channels = every_family();
  for (const char* const spec : {"gaussian:sigma=1e-9", "gaussian:sigma=1e60", "poisson:base=1e14,gain=1",
                                 "poisson:base=0,gain=1e-300", "binary:0", "binary:1",
                                 "or:p0=5e-324,p1=1e-300", "threshold:level=1000000"}) {
    channels.push_back(parse_channel(spec));
  }
  channels.push_back(noisy_or.with_values(std::vector{-1e100, 1e-100}));
  long answered = 0;
  for (long call = 0; call < extreme_calls(1500); ++call) {
    const Channel channel = any(channels);
    Setting setting{.N = any(sizes),
                    .M = any(sizes),
                    .s = sizes[random() % (random() % 4 == 0 ? sizes.size() : 4)],
                    .theta = random() % 10 == 0 ? any(reals) : any(chances)};
    setting.rule = any(std::vector{Rule::neuronal, Rule::neuronal, Rule::winner, Rule::efficient});
    if (setting.rule == Rule::neuronal) setting.threshold = any(reals);
    if (random() % 3 == 0) setting.steps = any(sizes);
    Experiment experiment{.trials = 3, .seed = random(), .literal = random() % 4 == 0};
    if (random() % 4 == 0) experiment.trials_per_network = any(sizes);
    if (random() % 8 == 0) experiment.shard = {any(sizes), any(sizes)};
    INFO(channel.name(), " ", name(setting.rule), " N=", setting.N, " M=", setting.M, " s=", setting.s,
         " theta=", setting.theta, " d=", setting.threshold.value_or(0), " steps=", setting.steps);
    if (setting.theta >= 0 && setting.theta <= 1 && setting.N >= 1 && setting.N <= 6000 &&
        random() % 4 == 0) {
      setting.links = static_cast<Count>(setting.theta * static_cast<double>(setting.N));
      setting.balanced = random() % 2 == 0;
    }
    const bool has_theta = setting.theta >= 0 && setting.theta <= 1;
    if (setting.links) setting.theta = no_value;
    if (setting.rule != Rule::winner && setting.s >= 1 && setting.s <= setting.M && setting.M <= 600 &&
        random() % 3 == 0)
      setting.prevalence = any(chances);
    INFO("links=", setting.links.value_or(-1), " prevalence=", setting.prevalence.value_or(-1));
    const auto [index, shards] = experiment.shard;
    const bool is_valid =
        std::min({setting.N, setting.s, setting.steps, experiment.trials_per_network, index}) >= 1 &&
        setting.s <= setting.M && index <= shards && has_theta &&
        std::isfinite(setting.threshold.value_or(0));
    if (!is_valid) {
      CHECK_THROWS_AS(simulate(channel, setting, experiment), InvalidInput);
      continue;
    }
    try {
      if (trial_seconds(channel, setting, experiment) > 2e-4) continue;
      const ErrorCount count = simulate(channel, setting, experiment);
      CHECK((count.errors_lower >= 0 && count.errors_lower <= count.errors && count.errors <= count.trials &&
             count.trials <= 3));
      CHECK((count.interval.lower >= 0 && count.interval.lower < count.interval.upper &&
             count.interval.upper <= 1));
      ++answered;
    } catch (const LimitExceeded& refusal) {
      INFO(std::string(refusal.what()));
      const double largest = static_cast<double>(std::max({setting.N, setting.M, setting.steps}));
      CHECK(std::max(largest, static_cast<double>(setting.N) * static_cast<double>(setting.steps)) >
            max_built_nodes);
    }
  }
  CHECK(answered > extreme_calls(200));
}
