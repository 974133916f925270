#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "io/delimited.hpp"
#include "io/labels.hpp"
#include "io/sheet.hpp"

namespace antiphon::detail {

/// Where a matrix stands in its sheet, and what its columns are.
struct MatrixHeader {
  SheetRow headings{};  ///< empty if there is no header
  std::size_t first_row = 0;
  /// The column of u. Without one the rows are u = 0, 1, …
  std::optional<std::size_t> input{};
  /// Whether its heading says so, which rules out a transposed matrix.
  bool names_input = false;
  std::vector<std::size_t> outputs{};
  std::vector<double> values{};
  /// What the cells must be, if the layout says.
  Role amounts = Role::frequency;
};

/// Finds the header below any titles, or sees that there is none. Fails where that cannot be told.
MatrixHeader find_matrix_header(const DelimitedReader& reader, const Sheet& sheet);

/// The sum of a row's numbers in these columns.
double sum_of(const DelimitedReader& reader, const SheetRow& row, const std::vector<std::size_t>& columns);

/// Whether a printed total is the sum of `terms` cells, which were rounded as it was.
bool is_total(const PrintedNumber& total, double sum, std::size_t terms);

/// Whether a column holds `first`, `first` + 1, … in all the rows from `first_row` that have a number there.
bool counts_up(const DelimitedReader& reader, const Sheet& sheet, std::size_t first_row, std::size_t column,
               Count first);

}  // namespace antiphon::detail
