#include "antiphon/debiased.hpp"

#include <cmath>
#include <random>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/optimum.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

/// A neuron with Poisson spike counts, as a matrix of `levels` rows.
Matrix neuron(double base, double gain, Count levels) {
  const Channel channel = poisson_channel(base, gain);
  Matrix matrix;
  for (Count u = 0; u < levels; ++u) matrix.rows.push_back(channel.row(u).probabilities);
  for (auto& row : matrix.rows) row.resize(matrix.rows.back().size());
  return matrix;
}

Channel measure(Matrix matrix, Count trials, std::mt19937_64& random) {
  for (auto& row : matrix.rows) {
    std::discrete_distribution<std::size_t> output(row.begin(), row.end());
    std::vector<double> counts(row.size());
    for (Count i = 0; i < trials; ++i) ++counts[output(random)];
    for (std::size_t y = 0; y < row.size(); ++y) row[y] = counts[y] / static_cast<double>(trials);
    matrix.trials.push_back(trials);
  }
  return matrix_channel(matrix);
}

/// Means over repeated experiments.
struct Outcome {
  double plain_bias = 0;
  double bias = 0;
  double spread = 0;  ///< of the plain estimate
  double standard_error = 0;
};

template <class Plain, class Debiased>
Outcome repeat(const Matrix& truth, Count trials, int experiments, Plain plain, Debiased debiased) {
  std::mt19937_64 random(1);
  const double exact = plain(matrix_channel(truth));
  Outcome mean;
  for (int i = 0; i < experiments; ++i) {
    const Channel sample = measure(truth, trials, random);
    const double error = plain(sample) - exact;
    const Estimate estimate = debiased(sample);
    mean.plain_bias += error / experiments;
    mean.spread += error * error / experiments;
    mean.bias += (estimate.debiased - exact) / experiments;
    mean.standard_error += estimate.standard_error / experiments;
  }
  mean.spread = std::sqrt(mean.spread - mean.plain_bias * mean.plain_bias);
  return mean;
}

Outcome at_point(const Matrix& truth, Count trials, int experiments, Rule rule) {
  const Binomial law{.s = std::ssize(truth.rows) - 1, .theta = 0.4};
  return repeat(
      truth, trials, experiments, [&](const Channel& channel) { return capacity(channel, law, rule); },
      [&](const Channel& channel) { return debiased_capacity(channel, law, rule); });
}

Outcome at_optimum(const Matrix& truth, Count trials, int experiments) {
  const Count s = std::ssize(truth.rows) - 1;
  return repeat(
      truth, trials, experiments, [&](const Channel& channel) { return optimum(channel, s).capacity; },
      [&](const Channel& channel) { return debiased_optimum(channel, s); });
}

}  // namespace

TEST_CASE("the correction removes at least half of the bias at 100 trials a level") {
  for (const Outcome& found : {at_point(neuron(5, 0, 5), 100, 100, Rule::efficient),
                               at_point(neuron(5, 0, 5), 100, 100, Rule::separate),
                               at_point(neuron(1, 2, 5), 100, 200, Rule::efficient),
                               at_point(neuron(5, 1, 30), 100, 20, Rule::efficient),
                               at_optimum(neuron(5, 0, 5), 100, 20), at_optimum(neuron(1, 2, 5), 100, 40)}) {
    CHECK(std::abs(found.bias) < found.plain_bias / 2);
  }
}

TEST_CASE("the standard error matches the spread of repeated experiments") {
  for (const Rule rule : {Rule::efficient, Rule::neuronal}) {
    const Outcome found = at_point(neuron(1, 2, 5), 100, 100, rule);
    CHECK(relative_error(found.standard_error, found.spread) < 0.25);
  }
}

TEST_CASE("at 20 trials a level part of the bias remains") {
  const Outcome found = at_point(neuron(5, 0, 5), 20, 100, Rule::efficient);
  CHECK(found.bias > 0.01);
  CHECK(found.bias < found.plain_bias / 2);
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
  CHECK(debiased_capacity(channel.with_values(std::vector{1.0, 0.0}), Binomial{1, 0.5}, Rule::neuronal)
            .debiased == 0);
  CHECK_FALSE(has_counts(or_channel()));
  CHECK_THROWS_AS(debiased_capacity(or_channel(), Binomial{1, 0.5}), InvalidInput);
}
