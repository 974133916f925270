#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "antiphon/input_law.hpp"

namespace antiphon::commands {

/// An empty cell holds this, `no_value` or empty text. An integer cell that holds `infinite` reads "inf".
inline constexpr Count no_integer = std::numeric_limits<Count>::min();

using Reals = std::vector<double>;
using Integers = std::vector<Count>;
using Names = std::vector<std::string_view>;

/// Cells of text: row i holds `labels[codes[i]]`. A run of equal cells shares one label, but the same label
/// may stand more than once.
struct Texts {
  std::vector<std::string> labels;
  std::vector<std::int32_t> codes;
  /// For the labels that `Table::list` made, their numbers. It may be shorter than `labels`.
  std::vector<Reals> numbers;

  std::size_t size() const { return codes.size(); }
  const std::string& operator[](std::size_t row) const { return labels[codes[row]]; }
};

using Cell = std::variant<double, Count, std::string_view>;

struct Column {
  /// A name that ends in "_nats" or "_nats2" marks information or its square, which follow the unit.
  std::string name;
  std::variant<Reals, Integers, Texts> cells;
  /// Whether it holds a parameter that a channel's spec gave as a range.
  bool swept = false;

  Cell operator[](std::size_t row) const {
    if (const auto* const reals = std::get_if<Reals>(&cells)) return (*reals)[row];
    if (const auto* const integers = std::get_if<Integers>(&cells)) return (*integers)[row];
    return std::get<Texts>(cells)[row];
  }

  /// Whether the cell is known to equal the one above it.
  bool repeats(std::size_t row) const {
    if (row == 0) return false;
    if (const auto* const reals = std::get_if<Reals>(&cells))
      return std::bit_cast<Count>((*reals)[row]) == std::bit_cast<Count>((*reals)[row - 1]);
    if (const auto* const integers = std::get_if<Integers>(&cells))
      return (*integers)[row] == (*integers)[row - 1];
    const auto& codes = std::get<Texts>(cells).codes;
    return codes[row] == codes[row - 1];
  }
};

/// Rows of named and typed cells, stored by column. Columns stand in the order of their first use.
///
///     table.integer("s", s).real("theta", theta).real("rate_nats", rate).end_row();
class Table {
 public:
  /// Each appends one cell, or `count` equal ones, to the named column.
  Table& real(std::string_view name, double value, std::size_t count = 1);
  Table& integer(std::string_view name, Count value);
  Table& text(std::string_view name, std::string_view value, std::size_t count = 1);

  /// No value is an empty cell.
  Table& real(std::string_view name, std::optional<double> value) {
    return real(name, value.value_or(no_value));
  }
  Table& integer(std::string_view name, std::optional<Count> value) {
    return integer(name, value.value_or(no_integer));
  }

  /// Appends a cell of several numbers, which reads as text with spaces between them.
  Table& list(std::string_view name, const Reals& values);

  /// Each appends a cell for each value.
  Table& reals(std::string_view name, std::span<const double> values);
  Table& integers(std::string_view name, std::span<const Count> values);

  /// Ends the row or rows just appended. Columns that got no cell get empty ones.
  void end_row();

  /// Appends the rows of another table, matching columns by name.
  void append(const Table& other);

  /// The same columns with no rows.
  Table header() const;

  std::size_t rows() const { return rows_; }
  const std::vector<Column>& columns() const { return columns_; }
  std::vector<Column>& columns() { return columns_; }

  /// The column of that name, or null.
  const Column* find(std::string_view name) const;

 private:
  template <class Cells>
  Cells& cells(std::string_view name);

  std::vector<Column> columns_;
  std::size_t rows_ = 0;
  std::size_t last_ = 0;  ///< the column last used; rows mostly fill theirs in order
};

}  // namespace antiphon::commands
