#include "cli/formats/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

namespace antiphon::cli {
namespace {

/// A computed value almost never has so short a decimal.
constexpr int most_typed_digits = 12;

/// Fixed notation serves for decimal exponents in this range, if they differ by no more than `most_decades`.
constexpr int least_exponent = -4;
constexpr int most_exponent = 8;
constexpr int most_decades = 5;

/// Numbers below this size keep fixed notation beside much larger ones.
constexpr double moderate = 1e4;

/// The exponent of a numeral in scientific notation, whose "e" is at `mark`.
int exponent_of(std::string_view numeral, std::size_t mark) {
  int exponent = 0;
  std::from_chars(numeral.data() + mark + 2, numeral.data() + numeral.size(), exponent);
  return numeral[mark + 1] == '-' ? -exponent : exponent;
}

/// The shortest decimal that reads back as the size of a finite value.
struct Decimal {
  int digits;
  int exponent;
};

Decimal shortest_decimal(double value) {
  std::array<char, 32> text{};
  char* const end =
      std::to_chars(text.data(), text.data() + text.size(), std::abs(value), std::chars_format::scientific)
          .ptr;
  const std::string_view numeral(text.data(), static_cast<std::size_t>(end - text.data()));
  const std::size_t mark = numeral.find('e');
  return {std::max(1, static_cast<int>(mark) - 1), exponent_of(numeral, mark)};
}

}  // namespace

Character take_character(std::string_view& text) {
  // The leading ones of the first byte count the bytes, and each later byte begins with the bits 10.
  const auto first = static_cast<unsigned char>(text[0]);
  const auto ones = static_cast<std::size_t>(std::countl_one(first));
  const std::size_t length = std::max<std::size_t>(ones, 1);
  bool valid = ones != 1 && length <= std::min<std::size_t>(4, text.size());
  char32_t code = first & (0x7FU >> ones);
  for (std::size_t i = 1; valid && i < length; ++i) {
    valid = (text[i] & 0xC0) == 0x80;
    code = code << 6 | (text[i] & 0x3F);
  }
  // RFC 3629 forbids needless bytes, surrogates and anything past U+10FFFF.
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  valid = valid && code >= least[length] && (code < 0xD800 || code > 0xDFFF) && code <= 0x10FFFF;
  const Character taken = valid ? Character{code, text.substr(0, length)} : Character{0xFFFD, "\uFFFD"};
  text.remove_prefix(valid ? length : 1);
  return taken;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    // XML, and so SVG, also forbids U+FFFE and U+FFFF.
    const bool control = code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0xFFFE || code == 0xFFFF;
    safe += control ? " " : bytes;
  }
  return safe;
}

std::size_t width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::vector<std::string> wrap(const std::vector<std::string>& items, std::string_view separator,
                              std::size_t line_width) {
  std::vector<std::string> lines;
  for (const std::string& item : items) {
    if (!lines.empty() && width(lines.back()) + separator.size() + width(item) <= line_width) {
      lines.back().append(separator).append(item);
    } else {
      lines.push_back(item);
    }
  }
  return lines;
}

void Notation::include(double value) {
  // Each comparison is written so that the first value replaces the NaN.
  if (std::isnan(value)) return;
  if (!(value >= lowest_)) lowest_ = value;
  if (!(value <= highest_)) highest_ = value;
  const double size = std::abs(value);
  if (size == 0 || std::isinf(size)) return;
  largest_ = std::max(largest_, size);
  if (!(size >= std::abs(smallest_))) smallest_ = value;
  if (size < moderate && !(size <= std::abs(largest_moderate_))) largest_moderate_ = value;
  if (typed_digits_ > most_typed_digits) return;
  // Most values have no more digits than those before them. Powers of ten are exact up to 10²².
  const double scaled = std::rint(size * typed_scale_);
  if (typed_decimals_ <= 22 && scaled < typed_limit_ && scaled / typed_scale_ == size) return;
  const Decimal decimal = shortest_decimal(size);
  typed_digits_ = std::max(typed_digits_, decimal.digits);
  typed_decimals_ = std::max(typed_decimals_, decimal.digits - 1 - decimal.exponent);
  typed_scale_ = std::pow(10, typed_decimals_);
  typed_limit_ = std::pow(10, typed_digits_);
}

void Notation::settle() {
  if (largest_ == 0) return;
  const bool typed = typed_digits_ <= most_typed_digits;
  mantissa_decimals_ = (typed ? typed_digits_ : digits_) - 1;
  const int low = shortest_decimal(smallest_).exponent;
  const auto fixed_up_to = [&](double top) {
    const int high = shortest_decimal(top).exponent;
    decimals_ = typed ? typed_decimals_ : std::max({0, digits_ - 1 - high, std::max(digits_ - 3, 0) - low});
    return high <= most_exponent && (typed ? typed_decimals_ <= typed_digits_ + most_decades
                                           : low >= least_exponent && high - low <= most_decades);
  };
  if (fixed_up_to(largest_)) return;
  exponents_from_ = !std::isnan(largest_moderate_) && fixed_up_to(largest_moderate_) ? moderate : 0;
}

std::string Notation::operator()(const Cell& cell) const {
  if (const auto* const text = std::get_if<std::string_view>(&cell)) return printable(*text);
  if (const auto* const integer = std::get_if<Count>(&cell))
    return *integer == no_integer ? "" : *integer == infinite ? "inf" : fmt::to_string(*integer);
  const double value = std::get<double>(cell);
  if (std::isnan(value)) return "";
  const bool scientific = std::abs(value) >= exponents_from_;
  if (scientific && value == 0) return "0";
  std::array<char, 64> text{};
  const auto form = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  const int precision = scientific ? mantissa_decimals_ : decimals_;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, form, precision).ptr};
}

std::size_t Notation::width() const {
  std::size_t widest = 0;
  for (const double value :
       {lowest_, highest_, smallest_, largest_moderate_, std::copysign(largest_, lowest_)})
    widest = std::max(widest, (*this)(value).size());
  return widest;
}

Power as_power(std::string_view numeral) {
  const std::size_t mark = numeral.find('e');
  Power power{std::string(numeral.substr(0, mark)), mark == numeral.npos ? 0 : exponent_of(numeral, mark)};
  // Integers are easy to read up to 999999.
  if (numeral.size() > 6 && numeral.find_last_not_of('0') < 2 &&
      numeral.find_first_of("-.") == numeral.npos) {
    power = {{numeral[0], '.', numeral[1]}, static_cast<int>(numeral.size()) - 1};
    if (numeral[1] == '0') power.mantissa.resize(1);
  }
  if (power.exponent != 0 && power.mantissa[0] == '1' && power.mantissa.find_last_not_of(".0") == 0)
    power.mantissa.clear();
  return power;
}

Title title_of(std::string_view name) {
  Title title{std::string(name), ""};
  for (const std::string_view unit : {"_nats", "_bits", "_nats2", "_bits2"}) {
    if (!name.ends_with(unit)) continue;
    title = {std::string(name.substr(0, name.size() - unit.size())), std::string(unit.substr(1))};
  }
  std::replace(title.words.begin(), title.words.end(), '_', ' ');
  return title;
}

bool goes_without_saying(std::string_view name, std::string_view cell) {
  using Setting = std::pair<std::string_view, std::string_view>;
  constexpr auto usual = std::to_array<Setting>({{"status", "ok"},
                                                 {"steps", "1"},
                                                 {"first_trial", "0"},
                                                 {"trials_per_network", "1"},
                                                 {"balanced", "0"},
                                                 {"outputs", "discrete"}});
  return std::count(usual.begin(), usual.end(), Setting(name, cell)) > 0;
}

}  // namespace antiphon::cli
