#pragma once

#include "antiphon/bracket.hpp"

namespace antiphon::detail {

/// The mean over trials of a quantity whose trials come in groups, one for each network, and its spread.
class NetworkSpread {
 public:
  /// Adds a network with the sum of the quantity over its trials.
  void add(double trials, double sum);

  double mean() const { return sum_ / trials_; }

  /// The variance of the mean, estimated from two or more networks.
  double variance() const;

  /// Half the width of Student's 95% interval around the mean.
  double margin() const;

 private:
  double networks_ = 0;
  double trials_ = 0;
  double sum_ = 0;
  double trials_squared_ = 0;
  /// Excesses are taken over the first network's mean, since the spread may be tiny beside it.
  double origin_ = 0;
  double excess_ = 0;
  double excess_squared_ = 0;
  double excess_by_trials_ = 0;
};

/// Errors among trials that come in groups, one for each network.
struct NetworkCounts {
  Count networks = 0;
  Count trials = 0;
  Count errors = 0;
  double trials_squared = 0;  ///< summed over the networks
  NetworkSpread spread{};

  void add(Count network_trials, Count network_errors);

  /// The variance of the pooled rate over what independent trials would give it. It is at least 1, and at
  /// most `largest_inflation`, which it equals where no trial differs from the others.
  double inflation() const;

  /// The inflation if each network either always or never failed.
  double largest_inflation() const { return trials_squared / static_cast<double>(trials); }
};

/// What counts say about an error probability.
class Evidence {
 public:
  /// From independent trials, for which everything below is exact.
  Evidence(Count errors, Count trials);

  /// From several networks, as if there were `inflation` times fewer trials, with Student's allowance for a
  /// spread that is itself estimated (Korn and Graubard 1998). It is approximate.
  Evidence(const NetworkCounts& counts, double inflation);

  /// The probability of so many errors or more, and of so few or fewer, if the error probability is p.
  double chance_of_so_many(double p) const;
  double chance_of_so_few(double p) const;

  /// The probabilities under which neither of those is below `tail`.
  Bracket interval(double tail = 0.025) const;

 private:
  double allow_for_spread(double tail) const;

  Count trials_;
  Count fewest_errors_;
  Count most_errors_;
  Count networks_ = 0;
};

/// The interval for the average network. On a single network it is the exact one for that network.
Bracket pooled_interval(const NetworkCounts& counts);

}  // namespace antiphon::detail
