#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "antiphon/execution.hpp"
#include "antiphon/input_law.hpp"
#include "io/printed_number.hpp"

namespace antiphon::detail {

/// Streams the records of a table as spreadsheets, pandas, R and numpy.savetxt write it: UTF-8 with or
/// without a byte-order mark, any line ends, quotes, and commas, semicolons, tabs, bars or runs of spaces
/// between fields. The separator and the decimal mark are found from the first lines, or from Excel's "sep=".
/// Titles, headers and notes are records like any other: what they mean is for the caller to say.
class DelimitedReader {
 public:
  /// Throws InvalidInput, naming the path, if the file cannot be read or is not UTF-8 text.
  /// Progress is reported on the calling thread, and `execution` is copied.
  explicit DelimitedReader(const std::filesystem::path& path, const Execution& execution = {});
  DelimitedReader(std::istream& in, std::string name, const Execution& execution = {});
  DelimitedReader(const DelimitedReader&) = delete;
  DelimitedReader& operator=(const DelimitedReader&) = delete;
  ~DelimitedReader();

  /// Moves to the next record that has a field which is not empty; false at the end of the file.
  bool next();

  /// The record's trimmed fields, without any empty ones at its end. They last until `next`.
  std::span<const std::string_view> fields() const;

  /// The number of fields with those empty ones.
  std::size_t width() const;

  /// One of the fields, or empty text past the last.
  std::string_view field(std::size_t column) const;

  /// Whether the record began with '#', which is left out of its first field. numpy.savetxt marks headers so.
  bool is_comment() const;

  /// The line on which the record starts, from 1.
  Count line() const;

  /// The file's name in messages.
  const std::string& name() const;

  /// The finite number that a field spells, with this file's decimal mark, any thousands separators and any
  /// per cent sign, or nothing for other text. Fails on "1,234" where nothing tells which number that is.
  std::optional<PrintedNumber> number(std::string_view field) const;

  /// The same for a whole number below 9e18 in size, such as "12", "12.0", "1e6" or "10,000".
  std::optional<Count> count(std::string_view field) const;

  /// Throws InvalidInput with "NAME, line N: cause", for this record or for another line.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail(Count line, std::string_view cause) const;

 private:
  void split_record(std::string_view line);

  struct Source;
  std::unique_ptr<Source> source_;
};

/// A field as a message shows it: in quotes, cut short if it is long, and with odd bytes escaped.
std::string quoted(std::string_view field);

}  // namespace antiphon::detail
