#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon::detail {

/// A number as a table prints it.
struct Number {
  double value = 0;  ///< "75%" is 0.75
  int decimals = 0;  ///< the last printed digit is worth 10^−decimals: 2 for "0.75", "7.5e-1" and "75%"
  bool per_cent = false;
};

/// The finite number that the text spells when `decimal_mark` is '.' or ','. The other of the two, a space or
/// an apostrophe may stand between thousands.
std::optional<Number> printed_number(std::string_view text, char decimal_mark);

/// The text without white space at either end, a spreadsheet's no-break spaces included.
std::string_view trim_field(std::string_view text);

/// Text as a message shows it: in quotes, cut short if it is long, and with odd bytes escaped.
std::string in_quotes(std::string_view text);

/// Where a row stands, as in "cell.csv, line 3".
struct Place {
  std::string_view table{};
  std::string_view unit = "line";
  Count number = 0;

  /// Only a table in memory has a header that is known to be one.
  bool is_header() const { return number == 0; }

  /// "line 3", and the same with the table's name before it.
  std::string here() const;
  std::string in_full() const { return fmt::format("{}, {}", table, here()); }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    throw InvalidInput(in_full() + ": " + fmt::format(cause, std::forward<Args>(args)...));
  }

  /// Throws LimitExceeded unless amount ≤ limit.
  void require_within_limit(std::string_view what, double amount, double limit) const;
};

/// Trimmed text, which belongs to the reader, or a number from a table in memory.
using Cell = std::variant<std::string_view, double, Count>;

using Columns = std::vector<std::size_t>;

/// One record of a table. Past its last cell all cells are blank.
struct Row : Place {
  std::vector<Cell> cells{};
  bool is_comment = false;  ///< it begins with '#', which stays in its first cell
  char separator = ',';
  /// Empty when nothing in the first lines tells whether "1.234" and "1,234" are small or large.
  std::optional<char> decimal_mark = '.';

  /// The number of cells without the blank ones at the end, and the first that is not blank.
  std::size_t size() const;
  std::size_t start() const;

  /// Empty for a number from memory.
  std::string_view text(std::size_t j) const {
    const auto* const held = j < cells.size() ? std::get_if<std::string_view>(&cells[j]) : nullptr;
    return held != nullptr ? *held : std::string_view();
  }
  bool is_blank(std::size_t j) const {
    return j >= cells.size() || (cells[j].index() == 0 && text(j).empty());
  }

  /// Any cell as a label, and as a message shows it.
  std::string name(std::size_t j) const;
  std::string shown(std::size_t j) const { return in_quotes(name(j)); }

  /// The cell's number, or nothing for other text. It fails on "1,234" if nothing tells which number that is.
  std::optional<Number> value(std::size_t j) const {
    const std::string_view digits = text(j);
    if (digits.size() == 1 && digits[0] >= '0' && digits[0] <= '9') return Number{1.0 * (digits[0] - '0')};
    return j < cells.size() ? value_of(cells[j]) : std::nullopt;
  }
  std::optional<Number> value_of(const Cell& cell) const;

  /// The same for a whole number below 9e18 in size, such as "12", "12.0", "1e6" or "10,000".
  std::optional<Count> count(std::size_t j) const;

  bool has_whole_numbers(const Columns& columns) const;
  double sum(const Columns& columns) const;

  /// Whether cell j is the sum of `terms` numbers that were rounded as it was, or of the cells in `columns`.
  bool holds_sum(std::size_t j, double sum, std::size_t terms) const;
  bool holds_sum(std::size_t j, const Columns& columns) const {
    return holds_sum(j, sum(columns), columns.size());
  }

  /// Whether the row is the header once more, as in files that were joined.
  bool repeats(const Row& header) const;

  /// The row as a header. numpy.savetxt writes one behind '#', with whatever separators it was given.
  Row without_comment_mark() const;

  /// R's write.table leaves no heading over its row numbers, so such a header must move one column to the
  /// right.
  bool lacks_corner(const Row& below) const {
    return !cells.empty() && cells.size() + 1 == below.cells.size() && size() < below.size() &&
           below.count(0).value_or(2) <= 1;
  }
  void indent() { cells.insert(cells.begin(), Cell()); }
};

/// Between runs of spaces an empty cell does not show, and the numbers after it move to the left. So a row
/// may be short only if the last column holds text, such as remarks.
class GapCheck {
 public:
  void add(const Row& row, std::size_t width);

 private:
  std::optional<Place> short_row_;
  bool ends_with_numbers_ = false;
};

}  // namespace antiphon::detail
