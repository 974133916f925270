#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "network/step.hpp"

namespace antiphon::detail {

/// Finds the extremes of many trials on one network at once, for outputs 0 and 1.
///
/// Each trial is one bit of a wide word, so a link costs about two instructions for all the trials together,
/// and an absent link costs nothing.
class TrialBatch {
 public:
  static constexpr std::size_t capacity = 512;

  /// The network needs a node that is not excited. The batch refers to it.
  explicit TrialBatch(const BitMatrix& links);

  void add(std::span<const Count> excited, std::span<const Word> outputs);

  /// How many nodes, over all the trials, reach one sum.
  struct Fired {
    Count excited = 0;
    Count others = 0;
  };

  struct Results {
    std::vector<Extremes> extremes;  ///< of the trials, in the order they were added
    std::vector<Fired> fired;        ///< at each level
  };

  /// The `levels` increase, from 0 to at most N + 1. It leaves the batch empty.
  Results finish(std::span<const Count> levels);

 private:
  const BitMatrix& links_;
  LinkLists excited_;  ///< the α-nodes of each trial
  /// For each word of outputs, 64 lines with that word of every trial, and then one line of zeros.
  std::vector<WordLine> outputs_;
};

}  // namespace antiphon::detail
