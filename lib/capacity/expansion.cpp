#include "antiphon/expansion.hpp"

#include <cmath>
#include <numeric>

#include "antiphon/capacity.hpp"
#include "capacity/accuracy.hpp"
#include "capacity/chosen_rows.hpp"
#include "channel/mixture.hpp"
#include "channel/sampling.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon {
namespace detail {
namespace {

/// λ² E[D(U+2) − 2D(U+1) + D(U)] = E[D(U)((U − λ)² − U)] for Poisson U. The right side is used, since second
/// differences of D lose a factor λ in accuracy.
double coefficient(const ChannelState& channel, double lambda, Depth depth) {
  const WeightedRows weighted(channel, count_law(Poisson{lambda}), depth, {0, unbounded});
  const Weights& law = weighted.weights();
  std::vector<Count> inputs(law.values.size());
  std::iota(inputs.begin(), inputs.end(), law.counts.first);
  const ChosenRows rows(weighted.channel(), inputs,
                        static_cast<std::size_t>(law.heaviest() - law.counts.first), depth);
  std::vector<double> terms = rows.divergences(rows.mix(law.values));
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto u = static_cast<double>(inputs[i] * weighted.stride());
    terms[i] *= u == 1 ? lambda * (2 - lambda) : u - (u - lambda) * (u - lambda);
  }
  return mean_under(law.values, terms) / 2;
}

}  // namespace
}  // namespace detail

using namespace detail;

Expansion expansion(const Channel& channel, double lambda) {
  const double limit = capacity(channel, Poisson{lambda});
  if (limit == 0) return {};
  // In the tails (U − λ)² is up to about cut_nats·(2λ + cut_nats).
  Depth depth = Depth::shallow;
  while (!outweighs_tails(limit, depth, cut_nats(depth) * (lambda + 1))) depth = deeper(depth);
  return {.limit = limit, .coefficient = coefficient(state_of(channel), lambda, depth)};
}

void expansion(const Channel& channel, std::span<const double> lambda, std::span<Expansion> expansions,
               const Execution& execution) {
  require_same_length("lambda", lambda.size(), expansions.size());
  for_each_task(lambda.size(), execution, [&](std::size_t i) {
    expansions[i] = naming_item("lambda", lambda[i], [&] { return expansion(channel, lambda[i]); });
  });
}

}  // namespace antiphon
