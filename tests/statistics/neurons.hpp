#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/families.hpp"
#include "numerics/random/variates.hpp"

/// A neuron with Poisson spike counts of mean base + gain·u, as a saturating matrix of `levels` rows.
inline antiphon::Channel spiking_neuron(double base, double gain, antiphon::Count levels = 5) {
  const antiphon::Channel poisson = antiphon::poisson_channel(base, gain);
  antiphon::Matrix matrix{.saturates = true};
  const auto outputs = static_cast<std::size_t>(poisson.row(levels - 1).values.back()) + 1;
  for (antiphon::Count u = 0; u < levels; ++u) {
    const antiphon::OutputLaw law = poisson.row(u);
    std::vector<double>& row = matrix.rows.emplace_back(outputs);
    for (std::size_t j = 0; j < law.values.size(); ++j)
      row[static_cast<std::size_t>(law.values[j])] = law.probabilities[j];
  }
  return antiphon::matrix_channel(std::move(matrix));
}

/// A pooled test that was measured with no positive sample and with some.
inline antiphon::Channel assay(double p0, double p1) {
  return antiphon::matrix_channel({.rows = {{1 - p0, p0}, {1 - p1, p1}}, .saturates = true});
}

struct Measurement {
  std::string label;
  antiphon::Channel neuron;
  std::vector<antiphon::Count> trials;
};

/// The counts of one experiment on a matrix channel. The last number of trials holds for all further levels.
/// As in a file of trials, only the outputs that were seen are listed.
inline antiphon::Channel measure(const antiphon::Channel& neuron, std::vector<antiphon::Count> trials,
                                 antiphon::Count experiment) {
  const antiphon::Matrix& truth = *neuron.matrix();
  const std::size_t levels = truth.rows.size();
  trials.resize(levels, antiphon::Count{trials.back()});
  antiphon::detail::Random random(1, 0, experiment);
  antiphon::Matrix counted{
      .rows = std::vector<std::vector<double>>(levels), .saturates = true, .trials = trials};
  std::vector<double> mass_left(levels, 1);
  std::vector<antiphon::Count> counts(levels);
  for (std::size_t y = 0; y < truth.values.size(); ++y) {
    for (std::size_t u = 0; u < levels; ++u) {
      const double p = truth.rows[u][y];
      const bool is_last = y + 1 == truth.values.size() || p >= mass_left[u];
      counts[u] = is_last ? trials[u] : antiphon::detail::draw_binomial(trials[u], p / mass_left[u], random);
      trials[u] -= counts[u];
      mass_left[u] -= p;
    }
    if (std::ranges::max(counts) == 0) continue;
    counted.values.push_back(truth.values[y]);
    for (std::size_t u = 0; u < levels; ++u)
      counted.rows[u].push_back(static_cast<double>(counts[u]) / static_cast<double>(counted.trials[u]));
  }
  return antiphon::matrix_channel(std::move(counted), "counts");
}
