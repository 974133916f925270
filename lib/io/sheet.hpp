#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/delimited.hpp"

namespace antiphon::detail {

/// A record kept in memory, since a matrix can be understood only as a whole.
class SheetRow {
 public:
  SheetRow() = default;

  /// Copies the reader's record. A comment that has no separator of the file's is cut at any usual one, as
  /// numpy.savetxt writes a header just as it was given.
  explicit SheetRow(const DelimitedReader& reader);

  Count line() const { return line_; }
  bool is_comment() const { return is_comment_; }

  /// The number of fields without the empty ones at the end, and with them.
  std::size_t size() const { return ends_.size(); }
  std::size_t width() const { return width_; }

  /// Empty past the last field.
  std::string_view text(std::size_t column) const;

  /// The first field that is not empty.
  std::size_t start() const;

  /// Moves every field one column to the right, as R's write.table leaves no heading over its row names.
  void indent();

 private:
  Count line_ = 0;
  bool is_comment_ = false;
  std::size_t width_ = 0;
  std::string text_;
  std::vector<std::size_t> ends_;
};

using Sheet = std::vector<SheetRow>;

}  // namespace antiphon::detail
