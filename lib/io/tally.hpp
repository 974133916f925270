#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/measured.hpp"
#include "io/table_reader.hpp"
#include "io/words.hpp"

namespace antiphon::detail {

/// Whether --by has the word "none".
bool pools_neurons(const ChannelOptions& options);

/// The labels of a table's levels, which are either those of --levels or 0, 1, 2, … in some spelling.
class Levels {
 public:
  explicit Levels(const std::vector<std::string>& listed);

  /// Whether the cell is spelt as a level, or has been one before.
  bool knows(const Row& row, std::size_t j) const;

  /// The label's number in order of appearance.
  std::size_t add(const Row& row, std::size_t j);

  /// Those numbers for u = 0, 1, 2, …. It fails, with --levels filled in, if the labels do not tell.
  Columns in_order() const;

  bool is_open_ended(std::size_t level) const { return labels_[level].open_ended; }

 private:
  struct Label {
    std::string name;
    Place place;
    std::optional<double> size;  ///< the number in it, for putting doses in order
    bool is_input;               ///< it is that number or says "u =", unlike a dose or a word
    bool open_ended;
  };

  std::size_t add_spelling(const Row& row, std::size_t j);

  std::vector<Label> labels_;
  Index meanings_;
  Index spellings_;
  Columns level_of_spelling_;
  bool is_listed_ = false;
};

/// How much of a row's sum the rounding of printed numbers can explain.
class Rounding {
 public:
  void note(const Number& number);

  /// The most by which a cell can differ from the number that it was rounded from.
  double slack(double cell) const;

 private:
  int decimals_ = 0;
  int digits_ = 0;
  Count with_all_digits_ = 0;
  Count above_zero_ = 0;
};

/// Collects the cells of a channel's table, whatever its layout, and makes its channels.
class Tally {
 public:
  /// The amounts of one level of one channel.
  struct Line {
    Place place;                  ///< of its first row
    std::vector<double> cells{};  ///< for the values of y in order of appearance, and negative where absent
    double sum = 0;

    double operator[](std::size_t k) const { return k < cells.size() && cells[k] > 0 ? cells[k] : 0; }
  };

  /// `amounts` is what the header says that the cells are; unless it or an option says, their sums decide.
  /// Of the columns that are not `taken`, some may tell neurons apart.
  Tally(TableReader& table, const ChannelOptions& options, const Columns& taken, Role amounts,
        bool is_matrix);

  bool is_group_column(std::size_t j) const { return contains(by_, j) || contains(neurons_, j); }

  /// The line for this row, whose level is in column j or else the next. It lasts until the next call.
  Line& line(const Row& row, std::size_t j);
  void add(const Row& row, Line& line, double y, const Number& amount);

  /// A line of text below some data, after which their channels must get no more unless the user pools them.
  void note_title(const Place& place);

  bool holds_counts() const { return expected_sum() == 0; }

  /// The range of the sums of the lines, and of the outputs, as a share of the largest.
  double spread_of_lines() const;
  double spread_of_outputs() const;

  /// Checks the cells as a whole. The summary of the reading begins with `layout`.
  MeasuredChannels channels(const std::string& layout) const;

  Levels levels;
  std::vector<Line> lines;
  std::optional<Place> first_repeat;  ///< of a cell that was given before
  double missing = 0;                 ///< trials with no response

 private:
  /// The rows of one channel.
  struct Group {
    Columns lines{};                     ///< by level, and `no_column` where none is given
    std::vector<std::string> neurons{};  ///< the first value in each of those columns
  };

  std::size_t group_of(const Row& row);
  std::vector<double> line_sums() const;
  double expected_sum() const;
  Matrix matrix_of(const Group& group, const std::string& name, Columns order, double expected) const;
  void require_law(const Line& line, std::size_t u, double expected) const;
  std::string transposed_hint() const;
  std::string by_with(const std::string& more) const;

  TableReader& table_;
  const ChannelOptions& options_;
  Role amounts_;
  bool is_matrix_;
  bool pools_ = pools_neurons(options_);
  Columns by_;
  std::vector<std::string> by_names_;
  Columns neurons_;  ///< columns that tell neurons apart, and that --by does not name
  Names names_;
  std::vector<Group> groups_;
  std::size_t room_ = 0;  ///< lines, with those that are not given
  Index outputs_;
  std::vector<double> values_;
  std::vector<double> output_sums_;
  Rounding rounding_;
  Place title_;
  std::size_t groups_above_title_ = 0;
  std::optional<std::pair<Place, double>> first_fraction_;
  bool per_cent_signs_ = false;
};

}  // namespace antiphon::detail
