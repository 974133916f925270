#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "antiphon/simulate.hpp"
#include "numerics/range.hpp"
#include "simulate/evidence.hpp"

namespace antiphon::detail {

/// Gathers the tallies of `Safe::tally`, network by network, into the errors at each level.
class Counts {
 public:
  /// Every count starts as a copy of `blank`.
  Counts(const ErrorCount& blank, std::size_t levels, bool each_network)
      : blank_(blank), each_network_(each_network), pooled_(levels), listed_(levels) {}

  void add(Count network, Range trials, std::span<const Count> tallies);

  /// One count, or one for each network, with its interval.
  std::vector<ErrorCount> at(std::size_t level);

 private:
  ErrorCount blank_;
  bool each_network_;
  std::vector<NetworkCounts> pooled_;
  std::vector<std::vector<ErrorCount>> listed_;
  std::map<std::pair<Count, Count>, Bracket> known_intervals_;
};

}  // namespace antiphon::detail
