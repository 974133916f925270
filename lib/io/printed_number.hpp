#pragma once

#include <optional>
#include <string_view>

namespace antiphon::detail {

/// A number as a table prints it.
struct PrintedNumber {
  double value = 0;  ///< "75%" is 0.75
  int decimals = 0;  ///< the last printed digit is worth 10^−decimals: 2 for "0.75", "7.5e-1" and "75%"
  bool per_cent = false;
};

/// The text without white space at either end, a spreadsheet's no-break spaces included.
std::string_view trim_field(std::string_view text);

/// The value of a short run of digits, which nearly every field of a long file is, or else −1.
inline int plain_digits(std::string_view text) {
  if (text.empty() || text.size() > 9) return -1;
  int value = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return -1;
    value = 10 * value + (c - '0');
  }
  return value;
}

/// The finite number that the text spells when `decimal_mark` is '.' or ','. The other of the two, a space or
/// an apostrophe may stand between thousands.
std::optional<PrintedNumber> printed_number(std::string_view text, char decimal_mark);

}  // namespace antiphon::detail
