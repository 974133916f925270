#pragma once

#include <cstdint>
#include <memory>

#include "antiphon/setting.hpp"
#include "network/bit_matrix.hpp"
#include "network/links.hpp"

namespace antiphon::detail {

/// θ, or L/N for L links.
double link_density(const Setting& setting);

/// The most links that a β-node has in this network, or ever has in the setting's random ones.
Count largest_pool(const BitMatrix& links);
Count largest_pool(const Setting& setting);

/// Whether the links can be drawn as lists, in a time that follows their number.
bool can_draw_lists(const Setting& setting);

/// The random networks of a setting, one at a time in the same memory. Each has the same links as bits and as
/// lists. The caller checks the size first.
class RandomNetwork {
 public:
  RandomNetwork(const Setting& setting, bool as_lists) : setting_(setting) {
    if (!as_lists) bits_ = std::make_shared<BitMatrix>(setting.M, setting.N);
  }

  void draw(std::uint64_t seed, Count index);

  Links links() const { return bits_ ? Links(*bits_) : Links(lists_); }
  const std::shared_ptr<BitMatrix>& bits() const { return bits_; }

 private:
  Setting setting_;
  std::shared_ptr<BitMatrix> bits_;
  LinkLists lists_;
};

}  // namespace antiphon::detail
