#include "io/matrix_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/matrix_header.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

class MatrixReader {
 public:
  MatrixReader(const DelimitedReader& reader, const Sheet& sheet)
      : reader_(reader),
        sheet_(sheet),
        header_(find_matrix_header(reader, sheet)),
        tally_(reader, header_.amounts),
        column_sums_(header_.outputs.size()) {}

  Matrix read() {
    for (std::size_t i = header_.first_row; i < sheet_.size(); ++i) {
      if (is_data(sheet_[i])) read_row(sheet_[i]);
    }
    const bool counted = tally_.holds_counts();
    if (counted && header_.input && !header_.names_input && tally_.looks_transposed()) {
      reader_.fail(rows_.front()->line(),
                   fmt::format("the columns have equal sums and the rows do not, so {}; if it is "
                               "not, head the column of levels \"u\"",
                               transposed_advice));
    }
    const bool has_totals = check_other_columns(counted);
    Matrix matrix = tally_.matrix();
    if (counted && !has_totals) require_blanks_mean_zero(matrix);
    return matrix;
  }

 private:
  std::string_view heading(std::size_t column) const { return header_.headings.text(column); }

  /// The text that says what a row is: its level, or with no column of levels whatever stands first.
  std::string_view label(const SheetRow& row) const { return row.text(header_.input.value_or(row.start())); }

  bool is_data(const SheetRow& row) const {
    if (row.is_comment() || is_summary(label(row)) || repeats_header(row)) return false;
    if (header_.input && level(reader_, label(row))) return true;
    if (!header_.input && reader_.number(label(row))) return !is_column_totals(row);
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (const std::size_t j : header_.outputs) {
      if (!row.text(j).empty()) ++(reader_.number(row.text(j)) ? numbers : words);
    }
    const bool is_labelled = !label(row).empty() && !number_label(reader_, label(row));
    const bool is_remark =
        is_labelled && numbers < header_.outputs.size() && numbers <= std::max<std::size_t>(words, 1);
    return numbers > 0 && !is_remark && !is_summary(row.text(row.start())) && !is_column_totals(row);
  }

  bool repeats_header(const SheetRow& row) const {
    const auto same = [&](std::size_t j) { return row.text(j) == heading(j); };
    return header_.input && header_.headings.size() > 0 && same(*header_.input) &&
           std::ranges::all_of(header_.outputs, same);
  }

  bool is_column_totals(const SheetRow& row) const {
    if (rows_.size() < 2) return false;
    for (std::size_t k = 0; k < header_.outputs.size(); ++k) {
      const auto total = reader_.number(row.text(header_.outputs[k]));
      if (!total || !is_total(*total, column_sums_[k], rows_.size())) return false;
    }
    return true;
  }

  void read_row(const SheetRow& row) {
    const std::optional<Level> u = header_.input ? level(reader_, label(row)) : Level{.u = std::ssize(rows_)};
    if (!u) reader_.fail(row.line(), not_a_level(reader_, label(row)));
    if (const Count earlier = tally_.line_of(u->u)) {
      reader_.fail(row.line(), fmt::format("u = {} has a row already, on line {}", u->u, earlier));
    }
    for (std::size_t k = 0; k < header_.outputs.size(); ++k) {
      const std::string_view text = row.text(header_.outputs[k]);
      const auto amount = text.empty() ? PrintedNumber{} : reader_.number(text);
      if (!amount) reader_.fail(row.line(), not_an_amount(text));
      if (text.empty() && first_blank_ == 0) first_blank_ = row.line();
      has_written_zero_ |= !text.empty() && amount->value == 0;
      tally_.add(row.line(), *u, header_.values[k], *amount);
      column_sums_[k] += amount->value;
    }
    rows_.push_back(&row);
  }

  /// Every other column of numbers must be accounted for, lest it be an output. True if one holds the totals.
  bool check_other_columns(bool counted) const {
    std::size_t width = 0;
    for (const SheetRow* row : rows_) width = std::max(width, row->size());
    bool has_totals = false;
    for (std::size_t j = 0; j < width; ++j) {
      if (j == header_.input || std::ranges::binary_search(header_.outputs, j)) continue;
      const Role said = role(heading(j));
      // Beside probabilities, a total may be the number of trials.
      const bool is_trials = !counted && (said == Role::total || said == Role::count);
      if (said == Role::statistic || said == Role::bookkeeping || is_trials || is_row_numbers(j)) continue;
      has_totals |= require_totals(j, said == Role::total || said == Role::count);
    }
    return has_totals;
  }

  bool is_row_numbers(std::size_t column) const {
    if (!heading(column).empty() && heading(column) != "#" && role(heading(column)) != Role::input)
      return false;
    return column < std::min(header_.outputs.front(), header_.input.value_or(column + 1)) ||
           counts_up(reader_, sheet_, header_.first_row, column, 0) ||
           counts_up(reader_, sheet_, header_.first_row, column, 1);
  }

  /// Whether the column has numbers, all of which must then be the totals of their rows.
  bool require_totals(std::size_t column, bool said_so) const {
    bool has_numbers = false;
    for (const SheetRow* row : rows_) {
      const auto total = reader_.number(row->text(column));
      if (!total) continue;
      has_numbers = true;
      const double sum = sum_of(reader_, *row, header_.outputs);
      if (is_total(*total, sum, header_.outputs.size())) continue;
      reader_.fail(
          row->line(),
          said_so
              ? fmt::format("the row adds up to {}, but its {} is {}", sum, quoted(heading(column)),
                            total->value)
              : fmt::format("{} in column {} is not the row's total, and the heading {} gives no value of y "
                            "like the others",
                            total->value, column + 1, quoted(heading(column))));
    }
    return has_numbers;
  }

  /// A pivot table leaves all its zeros blank. Elsewhere a blank is a missing count, unless the sums vouch
  /// for it.
  void require_blanks_mean_zero(const Matrix& matrix) const {
    if (first_blank_ == 0 || std::ranges::min(matrix.trials) == std::ranges::max(matrix.trials)) return;
    const bool has_blank_column = std::ranges::min(column_sums_) == 0;
    if (has_written_zero_ || has_blank_column) reader_.fail(first_blank_, not_an_amount(""));
    for (const SheetRow* row : rows_) {
      if (row->width() <= header_.outputs.back())
        reader_.fail(row->line(), "the row has fewer cells than the header");
    }
  }

  const DelimitedReader& reader_;
  const Sheet& sheet_;
  MatrixHeader header_;
  Tally tally_;
  std::vector<const SheetRow*> rows_;
  std::vector<double> column_sums_;
  Count first_blank_ = 0;
  bool has_written_zero_ = false;
};

}  // namespace

Matrix read_matrix(const DelimitedReader& reader, const Sheet& sheet) {
  return MatrixReader(reader, sheet).read();
}

}  // namespace antiphon::detail
