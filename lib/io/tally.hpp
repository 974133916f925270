#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "antiphon/channel.hpp"
#include "io/delimited.hpp"
#include "io/labels.hpp"

namespace antiphon::detail {

/// How much of a row's sum the rounding of printed numbers can explain.
class Rounding {
 public:
  void note(const PrintedNumber& number);

  /// The most by which a cell can differ from the number that it was rounded from.
  double slack(double cell) const;

 private:
  int decimals_ = 0;
  int digits_ = 0;
  Count with_all_digits_ = 0;
  Count above_zero_ = 0;
};

/// Collects the cells of a channel file, whatever its layout, and checks them as a whole.
class Tally {
 public:
  /// `amounts` is what the header says that the cells are; unless it says, their sums decide.
  Tally(const DelimitedReader& reader, Role amounts) : reader_(reader), amounts_(amounts) {}

  /// Adds to the cell of this level and output.
  void add(Count line, Level level, double y, const PrintedNumber& amount);

  /// The first line that gave this level, or 0.
  Count line_of(Count u) const;

  /// The first line that gave a cell for the second time, or 0.
  Count first_repeat() const { return first_repeat_; }

  /// Whether the cells are counts, going by the header or else by what has been added.
  bool holds_counts() const;

  /// Whether the columns have equal sums while the rows do not.
  bool looks_transposed() const;

  Matrix matrix() const;

 private:
  struct Row {
    std::vector<double> cells;  ///< in order of first appearance of y, and negative where absent
    double sum = 0;
    Count line = 0;
    bool open_ended = false;
  };

  Row& row(Count line, Level level);
  std::size_t column(Count line, double y);
  void require_room(Count line) const;
  void require_every_level() const;
  void require_counts() const;
  void require_probabilities() const;
  std::vector<double> row_sums() const;
  std::vector<double> column_sums() const;
  double expected_sum() const;
  std::string hint() const;

  const DelimitedReader& reader_;
  Role amounts_;
  std::vector<Row> rows_;
  std::vector<double> values_;
  std::unordered_map<double, std::size_t> columns_;
  /// The same, sooner, for the small whole y that most trials have: one more than the column, or 0.
  std::array<std::size_t, 256> small_columns_{};
  Rounding rounding_;
  Count first_repeat_ = 0;
  Count first_fraction_ = 0;
  double fraction_ = 0;
  bool per_cent_signs_ = false;
};

}  // namespace antiphon::detail
