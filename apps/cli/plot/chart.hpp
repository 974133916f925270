#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "commands/command.hpp"

/// A table as a picture reads it: its axes, the inputs that tell its curves apart, and their labels.
namespace antiphon::cli {

using namespace commands;

using Words = std::vector<std::string>;
using Rows = std::vector<std::size_t>;

/// The cell as a number: NaN if it is empty or text, or if there is no such column.
double number(const Column* column, std::size_t row);

/// The numbers in these rows, each once and in increasing order.
Reals distinct_values(const Column* column, const Rows& rows);

/// A cell as a legend writes it, with 10¹⁸ for a 1 and eighteen zeros.
std::string label(const Column& column, std::size_t row);

/// How a picture writes an input's name, as "θ" for "theta".
std::string symbol(const std::string& name);

/// The words that are not empty, between commas.
std::string phrase(const Words& words);

struct Axis {
  std::string name{};
  std::string label{};
  bool logarithmic = false;
  bool whole = false;  ///< whether its values are integers
  double from = 0;     ///< the range of the data
  double to = 1;
};

/// Rows sorted into groups that agree in some columns. The groups are numbered in order of appearance.
struct Groups {
  std::vector<std::size_t> of_row;  ///< by position among the rows that were sorted
  Rows first_rows;

  std::size_t size() const { return first_rows.size(); }
};

/// An input that may run along an axis.
struct Candidate {
  std::string name{};
  bool swept = false;
  Reals values{};  ///< distinct and increasing
};

struct Chart {
  const Plot& plot;
  Table table;
  Unit unit;
  Rows rows;                          ///< all that the table had at first
  std::vector<Candidate> candidates;  ///< those with the most values first, and last one with no name
  std::vector<Layer> layers;          ///< those whose columns are there

  Chart(const Plot& picture, Table results, Unit results_unit);

  /// The columns that say which setting a row belongs to, in the order of the table.
  Words inputs_besides(const Words& axes) const;

  Groups group(const Words& names, const Rows& some) const;

  /// Those of a row's inputs that are not empty, as in {"bsc:flip=0.1", "s = 2"}.
  Words describe(const Words& inputs, std::size_t row) const;

  /// The inputs that differ among these rows, and a title that gives the others.
  Words varying(const Words& inputs, const Rows& some) const;
  Words title(const Words& inputs, const Rows& some) const;

  Axis input_axis(const Candidate& input) const;

  /// Its range is that of the positive results.
  Axis result_axis(const Reals& results, double least_lower_bound) const;
};

}  // namespace antiphon::cli
