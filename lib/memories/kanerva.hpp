#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/kanerva.hpp"
#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The memory of `KanervaMemory`. A location's counters are the sum of the traces written to it, so a read is
/// the sum of all the traces, each weighted by its coincidence with the cue: the number of locations that are
/// near both. It is therefore enough to keep which traces went where.
class Kanerva : public SignMemory {
 public:
  /// Cues that are read together share each fetch of the addresses from memory.
  static constexpr Count batch = 64;

  /// Draws the addresses and writes the traces.
  Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution);

  /// The radius of the layout, after refusing sizes outside the domain or past the limits.
  static Count checked_radius(Count N, Count M, const KanervaLayout& layout);

  /// The expected size of a memory.
  static double bytes(Count N, Count M, Count locations, Count radius);

  Count locations() const { return locations_; }
  Count radius() const { return radius_; }
  BitMatrix draw_addresses() const;

  void settle(std::int8_t* states, std::span<Ending> endings, Count passes,
              const Cancellation& cancellation) const override;

  /// The coincidence of each trace with a cue.
  Sums coincidences(const BitMatrix& cue, const Execution& execution) const;

 private:
  struct Reading;

  /// Calls visit(row, group, bits) with the locations that are within the radius of each row of ±1, in each
  /// group of 64. No group is visited by two threads.
  template <class Visit>
  void find_near(const BitMatrix& signs, const Execution& execution, Visit visit) const;

  /// Gives a state the signs of what is read at these locations, and says whether that changed it.
  bool read(const Word* near, std::int8_t* state, Reading& reading) const;

  Count locations_;
  Count radius_;
  Random random_;
  SignMatrix addresses_;
  SignMatrix components_;                       ///< a column for each trace
  std::vector<std::vector<OwnedBits>> writes_;  ///< for each group, where in it each trace went
};

}  // namespace antiphon::detail
