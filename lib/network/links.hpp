#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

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

  LinkLists transposed() const {
    LinkLists turned;
    turned.assign(columns, rows(), [&](auto visit) {
      for (std::size_t row = 0; row < rows(); ++row) {
        for (const Node column : (*this)[row]) visit(column, row);
      }
    });
    return turned;
  }
};

/// Refers to the links of a network in either form. Rows are α-nodes and columns are β-nodes.
class Links {
 public:
  Links(const BitMatrix& bits) : bits_(&bits) {}
  Links(const LinkLists& lists) : lists_(&lists) {}

  /// Null for lists.
  const BitMatrix* bits() const { return bits_; }

  std::size_t rows() const { return bits_ ? static_cast<std::size_t>(bits_->rows()) : lists_->rows(); }
  std::size_t columns() const { return bits_ ? static_cast<std::size_t>(bits_->columns()) : lists_->columns; }

  /// The β-nodes that α-node j is linked to. The list may lie in `scratch`.
  std::span<const Node> of(std::size_t j, std::vector<Node>& scratch) const {
    if (!bits_) return (*lists_)[j];
    scratch.resize(columns() + BitMatrix::list_slack);
    return {scratch.data(), bits_->list_row(static_cast<Count>(j), scratch.data())};
  }

  /// The lists of these α-nodes alone.
  LinkLists select(std::span<const Node> nodes) const {
    LinkLists chosen{columns()};
    chosen.starts.reserve(nodes.size() + 1);
    std::vector<Node> scratch;
    for (const Node j : nodes) {
      const std::span<const Node> linked = of(j, scratch);
      if (chosen.links.empty()) chosen.links.reserve(nodes.size() * linked.size());
      chosen.links.insert(chosen.links.end(), linked.begin(), linked.end());
      chosen.end_row();
    }
    return chosen;
  }

 private:
  const BitMatrix* bits_ = nullptr;
  const LinkLists* lists_ = nullptr;
};

}  // namespace antiphon::detail
