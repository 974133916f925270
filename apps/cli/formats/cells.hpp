#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "commands/framework/table.hpp"

/// Single cells, as people read them.
namespace antiphon::cli {

using namespace commands;

/// One character of UTF-8 text. A byte that is no part of one reads as U+FFFD.
struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Removes the first character from the text, which must not be empty.
Character take_character(std::string_view& text);

/// Valid UTF-8 with a space for each control character.
std::string printable(std::string_view text);

/// The number of characters in UTF-8 text.
std::size_t width(std::string_view text);

/// The items on as few lines of `line_width` characters as will hold them. No item is broken.
std::vector<std::string> wrap(const std::vector<std::string>& items, std::string_view separator,
                              std::size_t line_width);

/// One notation for all the reals of a column, so that their points line up.
///
/// Numbers as people type them, such as 0.25, keep all their digits. Otherwise the largest gets `digits`
/// significant ones and the smallest at most two fewer. A column that spans many decades gets exponents, but
/// if its large numbers are the only cause, they alone get them.
class Notation {
 public:
  explicit Notation(int digits) : digits_(digits) {}

  /// Takes account of one more value.
  void include(double value);

  /// Fixes the notation, after the last `include`.
  void settle();

  /// The cell as text, which is empty for an empty one.
  std::string operator()(const Cell& cell) const;

  /// Whether the values all read alike, as they do if only rounding errors part them.
  bool reads_alike() const { return (*this)(lowest_) == (*this)(highest_); }

  /// The characters in the longest of them.
  std::size_t width() const;

 private:
  int digits_;
  double lowest_ = NAN;
  double highest_ = NAN;
  double smallest_ = NAN;  ///< in size, but not 0
  double largest_ = 0;     ///< the largest finite size
  double largest_moderate_ = NAN;
  int typed_digits_ = 1;
  int typed_decimals_ = 0;
  double typed_scale_ = 1;   ///< 10^typed_decimals_
  double typed_limit_ = 10;  ///< 10^typed_digits_
  int decimals_ = 0;
  int mantissa_decimals_ = 0;
  double exponents_from_ = HUGE_VAL;  ///< the size from which a value gets one
};

/// A numeral of a Notation as mantissa × 10^exponent. A mantissa of 1 is left empty, and a numeral that reads
/// best as it is has the exponent 0. A long and round integer, such as 2500000, becomes a power too.
struct Power {
  std::string mantissa;
  int exponent;
};

Power as_power(std::string_view numeral);

/// A column's name split as in {"efficient debiased", "nats"}. The unit may be empty or end in "2".
struct Title {
  std::string words;
  std::string unit;
};

Title title_of(std::string_view name);

/// Whether a caption may leave out that a column has this value, as with "status = ok".
bool goes_without_saying(std::string_view name, std::string_view cell);

}  // namespace antiphon::cli
