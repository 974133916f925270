#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/kanerva.hpp"
#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The memory of `KanervaMemory`, on packed bits.
class Kanerva {
 public:
  /// Cues that are read together share each fetch of the addresses from memory.
  static constexpr Count batch = 32;

  /// Draws the addresses and writes the traces.
  Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution);

  /// The radius of the layout, after refusing sizes outside the domain or past the limits.
  static Count checked_radius(Count N, Count M, const KanervaLayout& layout);

  /// A bound on the expected size of a memory.
  static double bytes(Count N, Count M, Count locations, Count radius);

  const SignRows& traces() const { return traces_; }
  const SignMatrix& addresses() const { return addresses_; }
  Count radius() const { return radius_; }

  void settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
              std::span<Ending> endings) const;

  /// For each trace, how many addresses are within the radius of both it and the cue.
  std::vector<Count> coincidences(const Spins& cue, const Execution& execution) const;

 private:
  /// The counters of a block of locations: those of location i are planes `starts[i]` up to `starts[i + 1]`.
  struct Counters {
    std::array<std::uint16_t, line_bits + 1> starts{};
    Lines planes;
    Count writes = 0;
  };

  /// The counters of one location that a cue reads.
  struct Hit {
    std::size_t cue;
    const Word* planes;
    std::size_t depth;
  };

  /// The locations of a block that are within the radius of each of some vectors of ±1.
  std::vector<Line> near(std::size_t block, std::span<const Word* const> vectors) const;

  Counters write_block(std::size_t block, std::span<const Word* const> traces) const;
  void find_counters(std::size_t block, Line locations, std::size_t cue, std::vector<Hit>& hits) const;

  /// Replaces each state by what is read at it, and says which of them changed.
  std::vector<bool> read(std::span<Spins* const> states) const;

  SignRows traces_;
  SignMatrix addresses_;
  Count radius_;
  std::size_t stride_;
  Lines components_;  ///< a 1 for each of the N
  std::size_t margin_depth_;
  /// For each address, 2R − N plus its product with the vector of all −1.
  Lines margins_;
  std::vector<Counters> counters_;
  std::size_t sum_depth_ = 0;
};

}  // namespace antiphon::detail
