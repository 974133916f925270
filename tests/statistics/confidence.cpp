#include <cmath>
#include <utility>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/design.hpp"
#include "antiphon/error.hpp"
#include "antiphon/exceptions.hpp"
#include "statistics/neurons.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

constexpr Rule all_rules[] = {Rule::neuronal, Rule::separate, Rule::winner, Rule::efficient};

}  // namespace

// A true coverage of 95% misses more than 5 of 40 once in seventy times.
TEST_CASE("from counts, the error's bracket covers the true neuron's") {
  const Channel spiking = spiking_neuron(1, 2, 3);
  const Channel test = assay(0.03, 0.95);
  const std::vector<std::pair<Channel, Setting>> cases{
      {spiking, {.N = 500, .M = 100, .s = 2, .theta = 0.25, .threshold = 350}},
      {test, {.N = 300, .M = 100, .s = 2, .theta = 0.15, .threshold = 28}},
      {test, {.N = 30, .M = 10, .s = 1, .theta = 0.4, .rule = Rule::separate}},
      {test, {.N = 60, .M = 100, .s = 1, .theta = 0.4, .rule = Rule::winner}},
      {test, {.N = 30, .M = 100, .s = 1, .theta = 0.5, .rule = Rule::efficient}},
      {spiking, {.N = 100, .M = 100, .s = 2, .theta = 0.4, .rule = Rule::efficient}}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [neuron, setting] = cases[i];
    const Bracket truth = error_probability(neuron, setting).error;
    const long experiments = extreme_calls(setting.rule == Rule::separate ? 8 : 40);  // its brackets are dear
    long missed = 0;
    for (long experiment = 0; experiment < experiments; ++experiment) {
      const Bracket found = error_probability(measure(neuron, {100}, experiment), setting).error;
      missed += found.upper < truth.lower || found.lower > truth.upper;
    }
    MESSAGE("case ", i, ": missed ", missed, " of ", experiments);
    CHECK(missed * 40 <= 5 * experiments);
  }
}

// So the coverage above is also that of designs.
TEST_CASE("a design from counts has the upper bound of that bracket, and is not much too large") {
  const Channel neuron = assay(0.05, 0.9);
  const Channel counts = measure(neuron, {1000}, 0);
  for (const Rule rule : all_rules) {
    INFO(name(rule));
    const Target target{.M = 100, .s = 2, .error = 0.01, .rule = rule};
    const Design plan = design(counts, target);
    CHECK(plan.confidence == 0.95);
    CHECK(plan.error_upper <= target.error);
    CHECK(relative_error(error_probability(counts, plan.setting).error.upper, plan.error_upper) < 1e-9);
    CHECK(error_probability(neuron, plan.setting).error.upper <= target.error);
    Setting smaller = plan.setting;
    smaller.N = smaller.N * 2 / 3;
    smaller.threshold.reset();
    CHECK(error_probability(neuron, smaller).error.upper > target.error);
  }
}

TEST_CASE("a neuron that ignores its input gets no network") {
  for (const Rule rule : all_rules) {
    for (int i = 0; i < 4; ++i) {
      const Channel counts = measure(spiking_neuron(i % 2 == 0 ? 5 : 50, 0), {i < 2 ? 20 : 1000}, i);
      const doctest::Contains refusal("more trials are needed");
      CHECK_THROWS_WITH_AS(design(counts, {.M = 1000, .s = 4, .rule = rule}), refusal, InvalidInput);
      CHECK_THROWS_WITH_AS(
          error_probability(counts, {.N = 255, .M = 1000, .s = 4, .theta = 0.4, .rule = rule}), refusal,
          InvalidInput);
    }
  }
}

TEST_CASE("with more and more trials the bracket closes on that of the probabilities, which stays certain") {
  const Channel counts = measure(assay(0.05, 0.9), {1'000'000'000'000}, 0);
  for (const Rule rule : all_rules) {
    const Setting setting{.N = 200, .M = 100, .s = 2, .theta = 0.25, .rule = rule};
    const ErrorProbability exact = error_probability(without_counts(counts), setting);
    const ErrorProbability found = error_probability(counts, setting);
    CHECK(!exact.confidence);
    CHECK(found.confidence == 0.95);
    CHECK(relative_error(found.error.lower, exact.error.lower) < 0.01);
    CHECK(relative_error(found.error.upper, exact.error.upper) < 0.01);
  }
}

TEST_CASE("from counts, a design may keep θ, fix the links or seek the largest M") {
  const Channel counts = measure(assay(0.05, 0.9), {300}, 0);
  for (const Target& target : {Target{.M = 100, .s = 2, .error = 0.01, .theta = 0.1},
                               Target{.M = 100, .s = 2, .error = 0.01, .links = 20},
                               Target{.M = 100, .s = 2, .error = 0.01, .best_links = true},
                               Target{.s = 2, .error = 0.01, .N = 600}}) {
    const Design plan = design(counts, target);
    CHECK(plan.setting.links.has_value() == (target.links || target.best_links));
    CHECK(plan.error_upper <= target.error);
    CHECK(relative_error(error_probability(counts, plan.setting).error.upper, plan.error_upper) < 1e-9);
  }
  const ErrorProbability chosen = error_probability(counts, {.N = 400, .M = 100, .s = 2});
  CHECK(chosen.error.upper <
        error_probability(counts, {.N = 400, .M = 100, .s = 2, .theta = 0.4}).error.upper);
}

TEST_CASE("a θ at which the counts vouch for nothing gets an upper bound of 1") {
  const Channel counts = measure(assay(0.05, 0.9), {100}, 0);
  CHECK(error_probability(counts, {.N = 400, .M = 100, .s = 4, .theta = 0.9}).error.upper == 1);
}

TEST_CASE("extreme arguments: counts") {
  detail::Random random(2, 0, 0);
  const auto any = [&](const auto& choices) { return choices[random.below(std::ssize(choices))]; };
  const std::vector neurons{assay(0, 0),
                            assay(0, 1),
                            assay(1, 0),
                            assay(0.1, 0.9).with_values({-1e100, 1e-100}),
                            spiking_neuron(0, 3, 3),
                            spiking_neuron(2, 0, 1)};
  const std::vector<Count> trials{1, 2, 3, 30, 30, 1'000'000, 9'000'000'000'000'000};
  int answered = 0;
  for (long call = 0; call < extreme_calls(100); ++call) {
    const Channel counts = measure(any(neurons), {any(trials), any(trials)}, call);
    const Setting setting{.N = 30,
                          .M = 100,
                          .s = any(std::vector<Count>{1, 2, 100}),
                          .theta = any(std::vector{0.0, 1e-300, 1e-9, 0.3, 0.3, 1 - 1e-16, 1.0}),
                          .rule = any(all_rules)};
    const Estimate estimate = debiased_capacity(counts, Binomial{setting.s, setting.theta}, setting.rule);
    CHECK((estimate.debiased >= 0 && estimate.standard_error >= 0 && std::isfinite(estimate.standard_error)));
    try {
      const Bracket error = error_probability(counts, setting).error;
      CHECK((0 <= error.lower && error.lower <= error.upper && error.upper <= 1));
      ++answered;
    } catch (const InvalidInput& refusal) {
      CHECK(refusal.what() == doctest::Contains("more trials"));
    }
  }
  CHECK(answered > 10);
}
