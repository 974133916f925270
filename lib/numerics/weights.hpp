#pragma once

#include <cstdint>
#include <vector>

#include "numerics/range.hpp"

namespace antiphon::detail {

/// Binomial(trials, chance) with trials ≥ 0, or Poisson(chance) when `trials` is infinite.
struct CountLaw {
  double trials;
  double chance;
};

/// The probabilities of the counts that matter: `values[i]` is that of `counts.first + i`.
struct Weights {
  Range counts;
  std::vector<double> values;
};

/// The law of a count clamped to `classes`, so that each end of that range takes all the weight beyond it.
/// Counts whose probability is below `cut` (at least 1e-300) may be left out; the rest sum to 1, and each
/// well above the cut has a relative error of about 1e-16·√(its distance from the mode). Throws LimitExceeded
/// past `max_inputs`.
Weights weights(CountLaw law, Range classes, double cut);

}  // namespace antiphon::detail
