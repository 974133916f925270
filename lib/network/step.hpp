#pragma once

#include <span>
#include <vector>

#include "antiphon/setting.hpp"
#include "finite/scores.hpp"
#include "network/links.hpp"
#include "network/output_sampler.hpp"
#include "numerics/random/random.hpp"

/// One step of the antiphon: equations (9)–(12) as they are written, and then their faster forms and the
/// other rules.
namespace antiphon::detail {

class Cancellation;

/// u_k = Σ_j ξ_j a_jk: equation (9).
std::vector<Count> inputs(Links links, std::span<const Count> excited);

/// Independent outcomes from p(·|u_k): equation (10).
std::vector<double> outcomes(const OutputSampler& sampler, std::span<const Count> u, Random& random);

/// x_j = Σ_k a_jk y_k for finite y: equation (11).
std::vector<double> plain_fields(Links links, std::span<const double> y);

/// The nodes with x_j ≥ d, in increasing order: equation (12). `Scores::level` gives the level for d.
std::vector<Count> firing(std::span<const double> x, double level);

/// The nodes that fire after these were excited: equations (9)–(12) in turn.
std::vector<Count> one_step(Links links, const OutputSampler& sampler, const Scores& scores,
                            std::span<const Count> excited, double threshold, Random& random);

/// Equation (11) in the quickest way. On bits, rows with equal counts of each of a few values tie exactly.
std::vector<double> fields(Links links, std::span<const double> y);

/// The same for outcomes 0 and 1 that come as bits.
std::vector<double> fields(const BitMatrix& links, std::span<const Word> outcomes, double value_of_0,
                           double value_of_1);

/// The inputs when every α-node is excited, which are the β-nodes' numbers of links.
std::vector<Count> all_inputs(Links links);

/// An event with a chance of e^−100 is not met in `max_trials` trials of `max_built_nodes` nodes.
inline constexpr double never_nats = 100;

/// A random set of excited nodes, in increasing order, and the largest size that it will ever have.
std::vector<Count> draw_pattern(const Setting& setting, Random& random);
Count most_excited(const Setting& setting);

/// The least x_j among the excited nodes and the greatest among the others.
struct Extremes {
  double weakest;
  double strongest_rival;
};

/// It leaves −∞ in place of the excited nodes' x_j.
Extremes take_extremes(std::span<double> x, std::span<const Count> excited);

/// The s nodes with the largest x_j, in increasing order, with ties broken uniformly.
std::vector<Count> winners(std::span<const double> x, Count s, Random& random);

/// Refuses the winner rule with a prevalence.
void require_known_size_for_winner(const Setting& setting);

/// For each row, the log-likelihood that it alone is excited, less a constant; −∞ if it cannot be.
std::vector<double> single_likelihoods(Links links, const OutputSampler& sampler,
                                       std::span<const double> outcomes);

/// The threshold with the fewest errors in a pilot run on this network, or on the setting's random ones if it
/// is null. Of a range of equally good ones it takes the middle. The run has random numbers of its own, the
/// same on every call, so the choice cannot flatter a later count and all the shards of a run agree on it.
double best_threshold(const OutputSampler& sampler, const Scores& scores, const Setting& setting,
                      const BitMatrix* network, const Cancellation& cancellation);

}  // namespace antiphon::detail
