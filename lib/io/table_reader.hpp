#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/data_table.hpp"
#include "antiphon/execution.hpp"
#include "io/row.hpp"

namespace antiphon::detail {

/// A header is looked for in this many rows.
inline constexpr std::size_t max_preamble = 1000;

/// Streams the rows of a table in memory, or of a file as spreadsheets, pandas, R and numpy.savetxt write it:
/// UTF-8 with any line ends, quotes, and commas, semicolons, tabs, bars or runs of spaces between fields.
/// Titles, headers and notes are rows like any other: what they mean is for the caller to say.
class TableReader {
 public:
  /// The blank rows of a file are passed over unless `keep_blank_rows` is set.
  TableReader(const TableSource& source, Execution execution, bool keep_blank_rows = false);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  /// The row that is `ahead` rows past the next, or null. It lasts until `next` has passed it, and the text
  /// of its cells as long as the reader.
  const Row* peek(std::size_t ahead);

  /// How far ahead the first row is that passes the test, within `max_preamble`. Unlike `peek` it holds the
  /// cells of only one row at a time, and the test must not use the reader.
  std::optional<std::size_t> find(const std::function<bool(const Row&)>& test);

  /// The next row, or null at the end. It lasts until the next call.
  const Row* next();

  void skip(std::size_t rows);

  /// Passes the header above the row that is `first` rows ahead, and returns it; without cells if there is
  /// none. It is the last row there that is about as wide as `width` and no title, comment or row of units.
  Row take_header(std::size_t first, std::size_t width);

  /// Exchanges the rows and columns of all that is left, without comments and the titles above the table.
  void transpose();

  bool is_in_memory() const { return table_ != nullptr; }
  Count bytes_read() const { return bytes_read_; }

  /// Its name and file are filled in; the summary and the notes are the caller's.
  Reading reading;

 private:
  void open(const std::filesystem::path& path);
  void find_dialect();
  bool read_block();
  std::optional<std::string_view> read_line();
  bool read_record(Row& row, std::string& storage);
  bool read_from_memory(Row& row);

  Execution execution_;
  bool keep_blank_rows_;
  std::shared_ptr<const DataTable> table_;
  std::unique_ptr<std::istream> file_;
  std::istream* in_ = nullptr;
  double size_ = 0;  ///< of the file in bytes, if it is known
  Count bytes_read_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;     ///< of the next line in the buffer
  Count lines_ = 0;           ///< read so far
  bool will_return_ = false;  ///< to lines that have been read, which must stay in the buffer

  Row blank_row_;  ///< with the name and the dialect
  Row current_;
  std::string current_text_;
  std::deque<Row> ahead_;
  std::deque<std::string> kept_text_;
  double kept_cells_ = 0;
};

}  // namespace antiphon::detail
