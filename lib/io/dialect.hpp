#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace antiphon::detail {

/// How a delimited file writes its fields.
struct Dialect {
  char separator = ',';
  /// Empty when nothing in the first lines tells whether "1.234" and "1,234" are small or large.
  std::optional<char> decimal_mark{};
};

/// The separator that Excel's line "sep=;" declares, if this is such a line.
std::optional<char> declared_separator(std::string_view line);

/// The dialect under which the first lines of a file look most like a table of numbers.
Dialect find_dialect(std::span<const std::string_view> lines);

}  // namespace antiphon::detail
