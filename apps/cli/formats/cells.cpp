#include "cli/formats/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace antiphon::cli {
namespace {

/// A computed value almost never has so short a decimal.
constexpr int most_typed_digits = 12;

/// The shortest decimal that reads back as a positive value.
struct Decimal {
  int digits;
  int exponent;
};

Decimal shortest_decimal(double value) {
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  const char* const mark = std::find(text.data(), end, 'e');
  Decimal decimal{std::max(1, static_cast<int>(mark - text.data()) - 1), 0};
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, decimal.exponent);
  return decimal;
}

}  // namespace

std::size_t width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return safe;
}

void Notation::include(double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return;
  smallest_ = std::min(smallest_, size);
  largest_ = std::max(largest_, size);
  if (typed_digits_ > most_typed_digits) return;
  const Decimal decimal = shortest_decimal(size);
  typed_digits_ = std::max(typed_digits_, decimal.digits);
  typed_decimals_ = std::max(typed_decimals_, decimal.digits - 1 - decimal.exponent);
}

void Notation::settle() {
  if (largest_ == 0) return;
  const int low = shortest_decimal(smallest_).exponent;
  const int high = shortest_decimal(largest_).exponent;
  if (typed_digits_ <= most_typed_digits) {
    scientific_ = high >= 9 || typed_decimals_ > typed_digits_ + 5;
    precision_ = scientific_ ? typed_digits_ - 1 : typed_decimals_;
  } else {
    scientific_ = high >= 9 || low < -4 || high - low > 5;
    precision_ =
        scientific_ ? digits_ - 1 : std::max({0, digits_ - 1 - high, std::max(digits_ - 3, 0) - low});
  }
}

std::string Notation::operator()(double value) const {
  if (std::isnan(value)) return "";
  if (scientific_ && value == 0) return "0";
  std::array<char, 64> text{};
  const auto form = scientific_ ? std::chars_format::scientific : std::chars_format::fixed;
  return {text.data(), std::to_chars(text.begin(), text.end(), value, form, precision_).ptr};
}

std::string spell(const commands::Column& column, std::size_t row, const Notation& notation) {
  if (const auto* const reals = std::get_if<commands::Reals>(&column.cells)) return notation((*reals)[row]);
  if (const auto* const texts = std::get_if<commands::Texts>(&column.cells)) return printable((*texts)[row]);
  const Count value = std::get<commands::Integers>(column.cells)[row];
  if (value == commands::no_integer) return "";
  return value == infinite ? "inf" : fmt::to_string(value);
}

std::string spell_alone(const commands::Column& column, std::size_t row, int digits) {
  Notation notation(digits);
  if (const auto* const reals = std::get_if<commands::Reals>(&column.cells)) notation.include((*reals)[row]);
  notation.settle();
  return spell(column, row, notation);
}

Title title_of(std::string_view name) {
  Title title{std::string(name), ""};
  for (const std::string_view unit : {"_nats", "_bits", "_nats2", "_bits2"}) {
    if (!name.ends_with(unit)) continue;
    title = {std::string(name.substr(0, name.size() - unit.size())), std::string(unit.substr(1))};
  }
  std::ranges::replace(title.words, '_', ' ');
  return title;
}

}  // namespace antiphon::cli
