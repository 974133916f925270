#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/bit_matrix.hpp"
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

  /// One bit for each trial: trial t is bit t / 8 of word t % 8.
  struct alignas(64) Slice {
    Word words[capacity / 64];
  };

  /// An entry in the list of the trials that excite one α-node.
  struct Excitation {
    std::uint32_t trial;
    std::int32_t next;
  };

 private:
  const BitMatrix& links_;
  std::size_t size_ = 0;
  std::vector<Slice> outputs_;
  std::vector<std::int32_t> first_excitation_;
  std::vector<Excitation> excitations_;
};

}  // namespace antiphon::detail
