#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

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

}  // namespace antiphon::detail
