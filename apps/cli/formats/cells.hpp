#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "commands/framework/table.hpp"

/// Single cells, as people read them.
namespace antiphon::cli {

/// The number of characters in UTF-8 text.
std::size_t width(std::string_view text);

/// The text with a space for each control character.
std::string printable(std::string_view text);

/// One notation for all the reals of a column, so that their points line up.
///
/// Numbers as people type them, such as 0.25, keep all their digits. Otherwise the largest gets `digits`
/// significant ones and the smallest at most two fewer. A column that spans many decades gets exponents.
class Notation {
 public:
  explicit Notation(int digits) : digits_(digits) {}

  /// Takes account of one more value.
  void include(double value);

  /// Fixes the notation, after the last `include`.
  void settle();

  std::string operator()(double value) const;

 private:
  int digits_;
  double smallest_ = HUGE_VAL;
  double largest_ = 0;
  int typed_digits_ = 1;
  int typed_decimals_ = 0;
  int precision_ = 0;
  bool scientific_ = false;
};

/// A cell in its column's notation, or "" for an empty one.
std::string spell(const commands::Column& column, std::size_t row, const Notation& notation);

/// A cell in a notation of its own.
std::string spell_alone(const commands::Column& column, std::size_t row, int digits);

/// A column's name split as in {"efficient debiased", "nats"}. The unit may be empty or end in "2".
struct Title {
  std::string words;
  std::string unit;
};

Title title_of(std::string_view name);

}  // namespace antiphon::cli
