#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "antiphon/setting.hpp"
#include "finite/scores.hpp"
#include "network/bit_matrix.hpp"

namespace antiphon::detail {

/// The number of a node in a built network.
using Node = std::uint32_t;

/// A network as the list of each row's links, in no particular order, so that its size follows the links.
struct LinkLists {
  std::size_t columns = 0;
  std::vector<std::size_t> starts{0};  ///< where each row begins in `links`, and where the last one ends
  std::vector<Node> links{};

  std::size_t rows() const { return starts.size() - 1; }
  std::span<const Node> operator[](std::size_t row) const {
    return {links.data() + starts[row], links.data() + starts[row + 1]};
  }

  /// Makes a row of the links appended since the last one.
  void end_row() { starts.push_back(links.size()); }

  /// Takes the links for which for_each_link(visit) calls visit(row, column). It is called twice, to count
  /// them and to place them.
  template <class ForEachLink>
  void assign(std::size_t row_count, std::size_t column_count, ForEachLink for_each_link) {
    columns = column_count;
    starts.assign(row_count + 2, 0);
    for_each_link([&](std::size_t row, std::size_t) { ++starts[row + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    links.resize(starts.back());
    for_each_link([&](std::size_t row, std::size_t k) { links[starts[row + 1]++] = static_cast<Node>(k); });
    starts.pop_back();
  }

  LinkLists transposed() const;
};

/// Refers to the links of a network in either form. Rows are α-nodes and columns are β-nodes.
class Links {
 public:
  Links(const BitMatrix& bits) : bits_(&bits) {}
  Links(const LinkLists& lists) : lists_(&lists) {}

  /// Null for lists.
  const BitMatrix* bits() const { return bits_; }

  std::size_t rows() const { return bits_ ? bits_->rows() : lists_->rows(); }
  std::size_t columns() const { return bits_ ? bits_->columns() : lists_->columns; }

  /// The β-nodes that α-node j is linked to. The list may lie in `scratch`.
  std::span<const Node> of(Count j, std::vector<Node>& scratch) const {
    if (!bits_) return (*lists_)[j];
    scratch.resize(columns() + BitMatrix::list_slack);
    return {scratch.data(), bits_->list_row(j, scratch.data())};
  }

  /// The lists of these α-nodes alone.
  LinkLists select(std::span<const Count> nodes) const;

 private:
  const BitMatrix* bits_ = nullptr;
  const LinkLists* lists_ = nullptr;
};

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
