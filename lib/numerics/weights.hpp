#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "numerics/range.hpp"

namespace antiphon::detail {

/// Binomial(trials, chance) with trials ≥ 0, or Poisson(chance) when `trials` is infinite.
struct CountLaw {
  double trials;
  double chance;
  /// The chance that one trial fails, which tends to 1 in the Poisson limit.
  double failure = is_poisson() ? 1 : 1 - chance;

  constexpr bool is_poisson() const { return trials == std::numeric_limits<double>::infinity(); }
  double mean() const { return is_poisson() ? chance : trials * chance; }
  double variance() const { return mean() * failure; }

  /// P(k + 1)/P(k): the recurrence behind every list of weights.
  constexpr double ratio(double k) const {
    return (is_poisson() ? 1 : trials - k) / (k + 1) * (chance / failure);
  }

  /// log P(k) for any k, to a relative error of about 1e-15.
  double log_probability(std::int64_t k) const;

  /// Counts outside which each tail has a probability below e^−nats.
  Range window(double nats) const;
};

/// An r with P(U − mean > r) ≤ e^−nats for a binomial or Poisson U, and the same below the mean. Bernstein's
/// bound is exp(−r²/(2·variance + 2r/3)), and the last two terms cover the rounding of the mean.
inline double tail_radius(double mean, double variance, double nats) {
  return nats / 3 + std::sqrt(nats * (nats / 9 + 2 * std::min(variance, 1e300))) + 1 + mean * 1e-15;
}

/// The whole part of x, held between 0 and a bound that is above every count and safe to add to.
inline std::int64_t to_count(double x) { return static_cast<std::int64_t>(std::clamp(x, 0.0, 0x1p61)); }

/// Throws LimitExceeded if there are too many of these inputs, or if a double cannot tell them apart.
void require_summable(Range inputs);

/// Where a walk into a tail ends at the latest: smaller numbers lose digits, and are slow.
inline constexpr double least_normal = std::numeric_limits<double>::min();

/// A class at an end of the counts is summed until its terms fall below this share of it.
inline constexpr double negligible_share = 1e-18;

/// Goes from `term` at index `from` towards `end`, where ratio(k) is the term at k + 1 over that at k. It
/// calls visit(k, term) for each further index until that returns false; `visit` may correct the term.
template <class Ratio, class Visit>
void walk(std::int64_t from, std::int64_t end, double term, Ratio ratio, Visit visit) {
  for (std::int64_t k = from; k < end; ++k) {
    term *= ratio(k);
    if (!visit(k + 1, term)) return;
  }
  for (std::int64_t k = from; k > end; --k) {
    term *= 1 / ratio(k - 1);
    if (!visit(k - 1, term)) return;
  }
}

/// The probabilities of the counts that matter: `values[i]` is that of `counts.first + i`.
struct Weights {
  Range counts;
  std::vector<double> values;

  double operator[](std::int64_t count) const {
    return values[static_cast<std::size_t>(count - counts.first)];
  }
  std::int64_t heaviest() const { return counts.first + (std::ranges::max_element(values) - values.begin()); }
};

/// The law of a count clamped to `classes`, so that each end of that range takes all the weight beyond it.
/// Counts whose probability is below `cut` (at least 1e-300) may be left out. The rest sum to 1, and each
/// has a relative error of about 1e-15·(1 + |its logarithm|). Throws LimitExceeded past `max_inputs`.
Weights weights(CountLaw law, Range classes, double cut);

/// The weight that a law has outside a run of its entries, summed from the ends so that it keeps its digits.
class WeightOutside {
 public:
  explicit WeightOutside(std::span<const double> law);

  /// For entries that are numbered from 0.
  double operator()(Range run) const { return sides_[run.first].below + sides_[run.last].above; }

 private:
  struct Sides {
    double below;
    double above;
  };
  std::vector<Sides> sides_;
};

}  // namespace antiphon::detail
