#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "antiphon/simulate.hpp"
#include "numerics/range.hpp"
#include "simulate/evidence.hpp"
#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Gathers the cells of `Tallies`, network by network, into the errors at each level.
class Counts {
 public:
  /// Every count starts as a copy of `blank`.
  Counts(const ErrorCount& blank, Count alpha_nodes, std::size_t levels, bool each_network)
      : blank_(blank),
        alpha_nodes_(alpha_nodes),
        each_network_(each_network),
        pooled_(levels),
        listed_(levels) {}

  void add(Count network, Range trials, std::span<const Count> tallies);

  /// One count, or one for each network, with its interval.
  std::vector<ErrorCount> at(std::size_t level);

 private:
  using Totals = std::array<Count, Tallies::quantities>;

  struct Pooled {
    Totals totals{};
    NetworkCounts upper;
    NetworkCounts lower;
  };

  ErrorCount count_of(Count trials, const Totals& totals) const;
  Bracket known_interval(Count errors, Count trials);

  ErrorCount blank_;
  Count alpha_nodes_;
  bool each_network_;
  std::vector<Pooled> pooled_;
  std::vector<std::vector<ErrorCount>> listed_;
  std::map<std::pair<Count, Count>, Bracket> known_intervals_;
};

}  // namespace antiphon::detail
