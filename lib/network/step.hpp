#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "network/bit_matrix.hpp"
#include "network/output_sampler.hpp"
#include "numerics/random/random.hpp"

/// The parts of one step on a network whose rows are α-nodes and whose columns are β-nodes.
namespace antiphon::detail {

/// u_k = Σ_j ξ_j a_jk: equation (9).
std::vector<Count> inputs(const BitMatrix& links, std::span<const Count> excited);

/// x_j = Σ_k a_jk y_k for finite y: equation (11). Rows with equal counts of each of a few values tie
/// exactly.
std::vector<double> fields(const BitMatrix& links, std::span<const double> y);

/// The same for y_k = `values[bit k of outcomes]`.
std::vector<double> fields(const BitMatrix& links, std::span<const Word> outcomes, double value_of_0,
                           double value_of_1);

/// The least x_j that fires at threshold d, in equation (12). It forgives a sum its rounding.
inline double firing_level(double threshold) { return threshold - 1e-12 * std::abs(threshold); }

/// The nodes with x_j ≥ d, in increasing order.
std::vector<Count> firing(std::span<const double> x, double threshold);

/// The s nodes with the largest x_j, in increasing order, with ties broken uniformly.
std::vector<Count> winners(std::span<const double> x, Count s, Random& random);

/// For each row, the log-likelihood that it alone is excited, less a constant; −∞ if it cannot be.
std::vector<double> single_likelihoods(const BitMatrix& links, const OutputSampler& sampler,
                                       std::span<const double> outcomes);

}  // namespace antiphon::detail
