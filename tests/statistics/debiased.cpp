#include "antiphon/debiased.hpp"

#include <cmath>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/optimum.hpp"
#include "antiphon/shannon.hpp"
#include "statistics/neurons.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

constexpr Binomial law{4, 0.3};

/// Means over repeated experiments.
struct Outcome {
  double covered = 0;
  double bias = 0;
  double standard_error = 0;
};

template <class Debias>
Outcome repeat(const Channel& neuron, const std::vector<Count>& trials, long experiments, double truth,
               Debias debias) {
  Outcome mean;
  const double share = 1 / static_cast<double>(experiments);
  for (long i = 0; i < experiments; ++i) {
    const Estimate estimate = debias(measure(neuron, trials, i));
    if (std::abs(estimate.debiased - truth) <= 2 * estimate.standard_error) mean.covered += share;
    mean.bias += share * (estimate.debiased - truth);
    mean.standard_error += share * estimate.standard_error;
  }
  return mean;
}

Outcome at_point(const Channel& neuron, const std::vector<Count>& trials, Rule rule = Rule::efficient) {
  return repeat(neuron, trials, extreme_calls(100), capacity(neuron, law, rule),
                [&](const Channel& counts) { return debiased_capacity(counts, law, rule); });
}

/// Its information lies in whether the output is odd or even, which pooling neighbours destroys.
Channel parity_neuron() {
  Matrix matrix{.rows = std::vector(5, std::vector<double>(40))};
  for (std::size_t u = 0; u < 5; ++u) {
    for (std::size_t y = 0; y < 40; ++y) matrix.rows[u][y] = (y % 2 == u % 2 ? 0.9 : 0.1) / 20;
  }
  return matrix_channel(matrix);
}

}  // namespace

// A true coverage of 95% falls below 90% in 100 experiments once in a hundred times.
TEST_CASE("two standard errors cover the truth, however many outputs there are") {
  const std::vector<Measurement> experiments{{"untuned, mean 50", spiking_neuron(50, 0), {20}},
                                             {"untuned, mean 2000", spiking_neuron(2000, 0), {20}},
                                             {"10 + 10u", spiking_neuron(10, 10), {20}},
                                             {"1 + 2u, 5 trials", spiking_neuron(1, 2), {5}},
                                             {"1 + 2u, 100 trials", spiking_neuron(1, 2), {100}},
                                             {"20 + 3u, unequal trials", spiking_neuron(20, 3), {10'000, 20}},
                                             {"parity", parity_neuron(), {20}},
                                             {"a good assay", assay(0.01, 0.98), {100}},
                                             {"a weak assay", assay(0.4, 0.5), {300}},
                                             {"rare firing", assay(0.001, 0.02), {100}}};
  for (const Measurement& experiment : experiments) {
    for (const Rule rule : {Rule::efficient, Rule::neuronal, Rule::separate}) {
      INFO(experiment.label, ", ", name(rule));
      const Outcome found = at_point(experiment.neuron, experiment.trials, rule);
      CHECK(found.covered >= 0.9);
      if (rule == Rule::efficient)
        MESSAGE("covered ", found.covered, ", bias ", found.bias, ", standard error ", found.standard_error);
    }
  }
}

TEST_CASE("they also cover the optimum and the Shannon capacity") {
  for (const Channel& neuron : {spiking_neuron(50, 0), spiking_neuron(10, 10), spiking_neuron(1, 2)}) {
    const auto top = [](const Channel& counts) { return debiased_optimum(counts, 4); };
    const auto shannon = [](const Channel& counts) { return debiased_shannon_capacity(counts, 4); };
    CHECK(repeat(neuron, {20}, 30, optimum(neuron, 4).capacity, top).covered >= 0.9);
    CHECK(repeat(neuron, {20}, 30, shannon_capacity(neuron, 4).capacity, shannon).covered >= 0.9);
  }
}

TEST_CASE("the estimate is nearly unbiased and its standard error is not padded") {
  CHECK(std::abs(at_point(spiking_neuron(50, 0), {20}).bias) < 0.03);
  CHECK(std::abs(at_point(spiking_neuron(10, 10), {20}).bias) < 0.03);
  const Outcome ample = at_point(spiking_neuron(1, 2), {100});
  CHECK(std::abs(ample.bias) < 0.01);
  CHECK(ample.standard_error < 0.04);
}

TEST_CASE("huge counts give the normal limit, the same on any number of threads") {
  constexpr Count trials = 1'000'000'000'000;
  const Channel channel = matrix_channel({.rows = {{0.9, 0.1}, {0.1, 0.9}}, .trials = {trials, trials}});
  const Estimate estimate = debiased_capacity(channel, Binomial{1, 0.5});
  CHECK(relative_error(estimate.standard_error, std::log(9.0) * std::sqrt(0.09 / 2 / trials)) < 0.25);
  CHECK(std::abs(estimate.debiased - capacity(channel, Binomial{1, 0.5})) < 1e-3 * estimate.standard_error);
  std::vector<Estimate> batch(2);
  debiased_capacity(channel, std::vector<Count>{1}, std::vector{0.2, 0.5}, batch, Rule::efficient,
                    {.threads = 2});
  CHECK(relative_error(batch[1].standard_error, estimate.standard_error) < 1e-6);
}

TEST_CASE("the estimate heeds output values and needs counts") {
  const Channel channel = matrix_channel({.rows = {{0.9, 0.1}, {0.2, 0.8}}, .trials = {50, 50}});
  CHECK(debiased_capacity(channel.with_values({1.0, 0.0}), Binomial{1, 0.5}, Rule::neuronal).debiased == 0);
  CHECK_FALSE(has_counts(without_counts(channel)));
  CHECK_THROWS_AS(debiased_capacity(or_channel(), Binomial{1, 0.5}), InvalidInput);
}
