#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/plot/figure.hpp"

/// The columns of a table as a picture reads them: as numbers, labels, groups of rows and axes.
namespace antiphon::cli {

using Names = std::vector<std::string>;
using Rows = std::vector<std::size_t>;

/// The cell as a number: NaN if it is empty or text, or if there is no such column.
double number(const commands::Column* column, std::size_t row);

/// The numbers in these rows, each once and in increasing order.
commands::Reals distinct_values(const commands::Column* column, const Rows& rows);

/// A cell as a legend writes it, with 10¹⁸ for a 1 and eighteen zeros.
std::string label(const commands::Column& column, std::size_t row);

/// How a picture writes an input's name, as "θ" for "theta".
std::string symbol(const std::string& name);

/// Those of a row's inputs that are not empty, as in {"bsc:flip=0.1", "s = 2"}.
Names describe(const commands::Table& table, const Names& inputs, std::size_t row);

/// Rows sorted into groups that agree in some columns. The groups are numbered in order of appearance.
struct Groups {
  std::vector<std::size_t> of_row;  ///< by position among the rows that were sorted
  Rows first_rows;

  Groups(const commands::Table& table, const Names& names, const Rows& rows);

  std::size_t size() const { return first_rows.size(); }
};

/// The axis for an input with these distinct increasing values.
Axis input_axis(const commands::Plot& plot, const std::string& name, std::span<const double> values);

/// The axis for the results. Its range is that of the positive ones.
Axis result_axis(const commands::Plot& plot, commands::Unit unit, const commands::Reals& values,
                 double least_lower_bound);

}  // namespace antiphon::cli
