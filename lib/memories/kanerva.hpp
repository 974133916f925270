#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "antiphon/kanerva.hpp"
#include "memories/patterns.hpp"
#include "memories/sign_matrix.hpp"

namespace antiphon::detail {

/// The memory of `KanervaMemory`. A location's N counters are the sum of the traces written to it. Most
/// locations get far fewer than N traces, and keep only their numbers.
class Kanerva : public SignMemory {
 public:
  /// Draws the addresses and writes the traces.
  Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution);

  /// The radius of the layout, after refusing sizes outside the domain or past the limits.
  static Count checked_radius(Count N, Count M, const KanervaLayout& layout);

  /// The expected size of a memory, and what each thread needs to write or read it.
  static double bytes(Count N, Count M, Count locations, Count radius);
  static double bytes_per_thread(Count M, Count locations);

  Count locations() const { return locations_; }
  Count radius() const { return radius_; }
  BitMatrix draw_addresses() const;

  void settle(std::int8_t* states, std::span<Ending> endings, Count passes,
              const Cancellation& cancellation) const override;

  /// For each trace, the share of the locations that are near both it and the cue.
  std::vector<double> coincidences(const BitMatrix& cue, const Execution& execution) const;

 private:
  struct Write;
  class TraceSum;

  /// What 64 locations hold. Each has a run of cells: its counters if there are N, and otherwise its traces.
  struct Group {
    std::array<std::uint32_t, 65> starts{};
    std::vector<SignSum> cells;
  };

  std::span<const SignSum> cells(std::size_t location) const {
    const auto& [starts, all] = groups_[location / 64];
    return {all.data() + starts[location % 64], all.data() + starts[location % 64 + 1]};
  }
  bool has_counters(std::size_t location) const { return std::ssize(cells(location)) == traces().columns(); }

  Group group_of(std::span<const Write> writes) const;

  /// Calls visit(row, group, bits) with the addresses that are within the radius of each row of ±1, in each
  /// group of 64. No group is visited by two threads.
  template <class Visit>
  void find_near(const SignMatrix& addresses, const BitMatrix& signs, const Execution& execution,
                 Visit visit) const;

  /// Gives a state the signs of what is read at these locations, and says whether that changed it.
  bool read(const Word* near, std::int8_t* state, TraceSum& sum) const;

  Count locations_;
  Count radius_;
  Random random_;
  SignMatrix addresses_;
  SignMatrix components_;  ///< a column for each trace
  std::vector<Group> groups_;
};

}  // namespace antiphon::detail
