#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "antiphon/data_table.hpp"
#include "antiphon/execution.hpp"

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
  std::string in_full() const;

  /// Throws InvalidInput with the place and the cause.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    fail_with(fmt::format(cause, std::forward<Args>(args)...));
  }
  [[noreturn]] void fail_with(std::string_view cause) const;

  /// Throws LimitExceeded unless amount ≤ limit.
  void require_within_limit(std::string_view what, double amount, double limit) const;
};

using Columns = std::vector<std::size_t>;

/// A column that a table lacks. Like every column past the end of a row, it is blank.
inline constexpr std::size_t no_column = SIZE_MAX;

/// One record of a table. A cell is trimmed text, or a number from a table in memory.
class Row : public Place {
 public:
  explicit Row(Place place = {}) : Place(place) {}

  bool is_comment = false;  ///< it begins with '#', which stays in its first cell
  char separator = ',';     ///< a space stands for any run of spaces and tabs
  /// Empty when nothing in the first lines tells whether "1.234" and "1,234" are small or large.
  std::optional<char> decimal_mark = '.';

  /// Takes its cells from a record of a file. False if a quotation mark is left open.
  bool split(std::string_view record);

  void clear();
  void add(std::string_view text);
  void add(double real);  ///< NaN is a blank
  void add(Count whole);
  void add(const Row& other, std::size_t j);

  /// The number of cells, the same without the blank ones at the end, and the first that is not blank.
  std::size_t width() const { return cells_.size(); }
  std::size_t size() const;
  std::size_t start() const;

  bool is_blank(std::size_t j) const { return cell(j).size == 0 && std::isnan(cell(j).number); }

  /// Empty for a number from memory.
  std::string_view text(std::size_t j) const { return {&text_[cell(j).start], cell(j).size}; }

  /// Any cell as a label, and as a message shows it.
  std::string name(std::size_t j) const;
  std::string shown(std::size_t j) const;

  /// The number in a cell, or in a part of one. It fails on "1,234" if nothing tells which number that is.
  std::optional<Number> value(std::size_t j) const;
  std::optional<Number> value_of(std::string_view spelt) const;

  /// The same for a whole number below 9e18 in size, such as "12", "12.0", "1e6" or "10,000".
  std::optional<Count> count(std::size_t j) const;

  /// Whether the cell is 1 or 0, as a number or as a word such as "TRUE".
  std::optional<bool> link(std::size_t j) const;

  double sum(const Columns& columns) const;

  /// Whether cell j is the sum of `terms` numbers that were rounded as it was, or of the cells in `columns`.
  bool holds_sum(std::size_t j, double sum, std::size_t terms) const;
  bool holds_sum(std::size_t j, const Columns& columns) const;

  /// Whether the row is the header once more, as in files that were joined.
  bool repeats(const Row& header) const;

  /// The row as a header. numpy.savetxt writes one behind '#', with whatever separators it was given.
  Row without_comment_mark() const;

  /// R's write.table leaves no heading over its row numbers, so such a header must move one column right.
  bool lacks_corner(const Row& below) const;
  void indent() { cells_.insert(cells_.begin(), cell(no_column)); }

 private:
  struct Cell {
    std::uint32_t start;  ///< in `text_`
    std::uint32_t size;
    double number;  ///< from memory or from a run of digits, as nearly every cell of a long file is; else NaN
  };

  Cell cell(std::size_t j) const { return j < width() ? cells_[j] : Cell{0, 0, NAN}; }
  void add_cell(std::string_view text);  ///< which lies within `text_`

  std::string text_;
  std::vector<Cell> cells_;
};

/// A header is looked for in this many rows.
inline constexpr std::size_t max_preamble = 1000;

/// Streams the rows of a table in memory, or of a file as spreadsheets, pandas, R and numpy.savetxt write it:
/// UTF-8 with any line ends, quotes, and commas, semicolons, tabs, bars or runs of spaces between fields.
///
/// Every table is a preamble of titles, perhaps a header, and a body. Its reader looks ahead
/// for either the headings that it needs or its first row of data, takes the header at or above that row, and
/// then streams the body.
class TableReader {
 public:
  /// The blank rows of a file are passed over unless `keep_blank_rows` is set.
  TableReader(const TableSource& source, Execution execution, bool keep_blank_rows = false);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  /// The row that is `ahead` rows past the next, or null. It lasts until `next` has passed it.
  Row* peek(std::size_t ahead);

  /// How far ahead the first row is that passes the test, within `max_preamble`.
  std::optional<std::size_t> find(const std::function<bool(Row& row, std::size_t ahead)>& test);

  /// Passes so many rows, and makes `headings` the header.
  void take_header(std::size_t rows, const Row& headings);

  /// Takes the last row above the one that is `first` rows ahead which is about as wide as `width`, and no
  /// title, comment or row of units. There may be none.
  void take_header_above(std::size_t first, std::size_t width);

  /// The next row, or null at the end. It lasts until the next call.
  Row* next();

  /// For each row of data. Between runs of spaces an empty cell does not show, and the numbers after it move
  /// to the left. So a row may be short only if the last column holds text, such as remarks.
  void require_no_gap(const Row& row);

  /// Exchanges the rows and columns of all that is left, without comments and the titles above the table.
  void transpose();

  bool is_in_memory() const { return table_ != nullptr; }
  Count bytes_read() const { return bytes_read_; }

  /// Notes that something, such as "2 trials", was left out.
  void note_left_out(std::string_view what);

  Reading reading;  ///< the summary is the caller's
  Row header;       ///< without cells if there is none

 private:
  void open(const std::filesystem::path& path);
  void find_dialect();
  bool read_block();
  std::optional<std::string_view> read_line();
  bool read_from_file(Row& row);
  bool read_from_memory(Row& row);

  Execution execution_;
  bool keep_blank_rows_;
  std::shared_ptr<const DataTable> table_;
  std::unique_ptr<std::istream> file_;
  std::istream* in_ = nullptr;
  double size_ = 0;  ///< of the file in bytes, if it is known
  Count bytes_read_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;  ///< of the next line in the buffer
  Count lines_ = 0;        ///< read so far

  Row blank_row_;  ///< with the name and the dialect
  Row current_;
  std::deque<Row> ahead_;
  double kept_cells_ = 0;
  std::optional<Place> short_row_;
  bool ends_with_numbers_ = false;
};

}  // namespace antiphon::detail
