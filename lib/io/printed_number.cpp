#include "io/printed_number.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "text/text.hpp"

namespace antiphon::detail {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(run.size());
  return run;
}

bool take_thousands_mark(std::string_view& text, char decimal_mark) {
  const std::array<std::string_view, 6> marks{
      decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return take(text, mark); });
}

/// Moves the digits before the decimal mark to `plain`. False if they are grouped, but not in threes.
bool take_whole_part(std::string_view& text, char decimal_mark, std::string& plain) {
  const std::string_view first = take_digits(text);
  plain += first;
  if (first.empty() || first.size() > 3 || first.front() == '0') return true;
  while (take_thousands_mark(text, decimal_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return false;
    plain += group;
  }
  return true;
}

}  // namespace

std::string_view trim_field(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  for (text = text::trim(text); take(text, no_break_space);) text = text::trim(text);
  while (text.ends_with(no_break_space))
    text = text::trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

std::optional<PrintedNumber> printed_number(std::string_view text, char decimal_mark) {
  if (const int whole = plain_digits(text); whole >= 0) return PrintedNumber{.value = 1.0 * whole};
  const bool per_cent = text.ends_with('%');
  if (per_cent) text = trim_field(text.substr(0, text.size() - 1));

  std::string plain;
  if (take(text, "-") || take(text, "\u2212")) {
    plain = "-";
  } else {
    take(text, "+");
  }
  if (!take_whole_part(text, decimal_mark, plain)) return std::nullopt;
  const std::string_view fraction = take(text, {&decimal_mark, 1}) ? take_digits(text) : "";
  std::optional<Count> exponent = 0;
  if (!text.empty()) {
    const bool is_exponent = take(text, "e") || take(text, "E");
    exponent = is_exponent && text.find_first_not_of("+-0123456789") == text.npos ? text::to_count(text)
                                                                                  : std::nullopt;
  }
  if (!exponent || std::abs(*exponent) > 9999 || fraction.size() > 9999) return std::nullopt;

  // The per cent sign goes into the exponent so that "7%" and "0.07" are the same double.
  const int decimals = static_cast<int>(std::ssize(fraction) - *exponent) + (per_cent ? 2 : 0);
  plain.append(fraction).append("e").append(std::to_string(-decimals));
  const auto value = text::to_real(plain);
  if (!value) return std::nullopt;
  return PrintedNumber{.value = *value + 0.0, .decimals = decimals, .per_cent = per_cent};  // −0 + 0 is 0
}

}  // namespace antiphon::detail
