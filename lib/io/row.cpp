#include "io/row.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "numerics/require.hpp"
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

/// Moves the digits before the decimal mark to `plain`. False if they are grouped, but not in threes.
bool take_whole_part(std::string_view& text, char decimal_mark, std::string& plain) {
  const std::string_view first = take_digits(text);
  plain += first;
  if (first.empty() || first.size() > 3 || first.front() == '0') return true;
  const std::array<std::string_view, 6> marks{
      decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
  while (std::ranges::any_of(marks, [&](std::string_view mark) { return take(text, mark); })) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return false;
    plain += group;
  }
  return true;
}

/// The value of a run of digits that a double holds exactly, as nearly every cell of a long file is.
std::optional<Number> plain_digits(std::string_view text) {
  if (text.empty() || text.size() > 15) return std::nullopt;
  Count whole = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return std::nullopt;
    whole = 10 * whole + (c - '0');
  }
  return Number{static_cast<double>(whole)};
}

/// The fewest decimals that give this double, or this float if it is one. A double has at most 17 digits.
int decimals_of(double value) {
  int decimals = 0;
  for (double scale = 1; decimals < 17; scale *= 10, ++decimals) {
    const double rounded = std::nearbyint(value * scale) / scale;
    if (rounded == value || static_cast<double>(static_cast<float>(rounded)) == value) break;
  }
  return decimals;
}

}  // namespace

std::optional<Number> printed_number(std::string_view text, char decimal_mark) {
  const bool per_cent = text.ends_with('%');
  if (per_cent) text = trim_field(text.substr(0, text.size() - 1));
  std::string plain = take(text, "-") || take(text, "\u2212") ? "-" : "";
  if (plain.empty()) take(text, "+");
  if (!take_whole_part(text, decimal_mark, plain)) return std::nullopt;
  const std::string_view fraction = take(text, {&decimal_mark, 1}) ? take_digits(text) : "";
  std::optional<Count> exponent = 0;
  if (!text.empty()) {
    const bool is_exponent = (take(text, "e") || take(text, "E")) && text.find_first_of(". eE") == text.npos;
    exponent = is_exponent ? text::to_count(text) : std::nullopt;
  }
  constexpr Count far_outside_doubles = 9999;
  if (!exponent || std::max(std::abs(*exponent), Count{std::ssize(fraction)}) > far_outside_doubles)
    return {};

  // The per cent sign goes into the exponent so that "7%" and "0.07" are the same double.
  const int decimals = static_cast<int>(std::ssize(fraction) - *exponent) + (per_cent ? 2 : 0);
  const auto value = text::to_real(plain.append(fraction).append("e").append(std::to_string(-decimals)));
  if (!value) return std::nullopt;
  return Number{.value = *value + 0.0, .decimals = decimals, .per_cent = per_cent};  // −0 + 0 is 0
}

std::string_view trim_field(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  for (text = text::trim(text); take(text, no_break_space);) text = text::trim(text);
  while (text.ends_with(no_break_space))
    text = text::trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "…" : "");
}

std::string Place::here() const { return is_header() ? "header" : fmt::format("{} {}", unit, number); }

void Place::require_within_limit(std::string_view what, double amount, double limit) const {
  if (amount > limit) detail::require_within_limit(fmt::format("{}: {}", in_full(), what), amount, limit);
}

std::size_t Row::size() const {
  std::size_t end = cells.size();
  while (end > 0 && is_blank(end - 1)) --end;
  return end;
}

std::size_t Row::start() const {
  std::size_t j = 0;
  while (j < cells.size() && is_blank(j)) ++j;
  return j;
}

std::string Row::name(std::size_t j) const {
  if (j >= cells.size() || cells[j].index() == 0) return std::string(text(j));
  return std::visit([](auto held) { return fmt::format("{}", held); }, cells[j]);
}

std::optional<Number> Row::value_of(const Cell& cell) const {
  if (const auto* const whole = std::get_if<Count>(&cell)) return Number{static_cast<double>(*whole)};
  if (const auto* const real = std::get_if<double>(&cell)) {
    return std::isfinite(*real) ? std::optional(Number{*real + 0.0, decimals_of(*real)}) : std::nullopt;
  }
  const std::string_view spelt = std::get<std::string_view>(cell);
  if (const auto whole = plain_digits(spelt); whole || spelt.empty()) return whole;
  if (spelt[0] >= 'A' && spelt[0] <= 'z') return std::nullopt;
  const auto usual = printed_number(spelt, decimal_mark.value_or('.'));
  if (usual && decimal_mark) return usual;
  const auto other = printed_number(spelt, decimal_mark == ',' ? '.' : ',');
  if (usual && other && usual->value != other->value) {
    fail("{} could be {} or {}; save the file without thousands separators, or with commas between fields",
         in_quotes(spelt), usual->value, other->value);
  }
  return usual ? usual : other;
}

std::optional<Count> Row::count(std::size_t j) const {
  if (is_blank(j)) return std::nullopt;
  // Whole numbers go first because a double would round them above 2^53.
  if (const auto* const whole = std::get_if<Count>(&cells[j])) return *whole;
  if (!text(j).empty() && text(j).find_first_not_of("0123456789") == text(j).npos)
    return text::to_count(text(j));
  const auto read = value(j);
  if (!read || read->per_cent || read->value != std::floor(read->value) || std::abs(read->value) >= 9e18)
    return std::nullopt;
  return static_cast<Count>(read->value);
}

bool Row::has_whole_numbers(const Columns& columns) const {
  return std::ranges::all_of(columns, [&](std::size_t j) { return count(j).has_value(); });
}

double Row::sum(const Columns& columns) const {
  double total = 0;
  for (const std::size_t j : columns) total += value(j).value_or(Number()).value;
  return total;
}

bool Row::holds_sum(std::size_t j, double sum, std::size_t terms) const {
  const auto total = value(j);
  if (!total) return false;
  // Whole numbers add exactly, and a spreadsheet shows the sum of rounded probabilities as a bare 1.
  const double place = sum == std::floor(sum) ? 0 : std::pow(10.0, -std::max(total->decimals, 2));
  const double rounding = std::min(0.5 * place * static_cast<double>(terms + 1), 0.1 * sum);
  return std::abs(total->value - sum) <= rounding + 1e-9 * std::abs(sum);
}

bool Row::repeats(const Row& header) const {
  const auto end = cells.begin() + static_cast<std::ptrdiff_t>(size());
  return size() > 0 && size() == header.size() && std::equal(cells.begin(), end, header.cells.begin());
}

Row Row::without_comment_mark() const {
  Row header = *this;
  if (!is_comment) return header;
  header.cells[0] = trim_field(text(0).substr(1));
  if (separator == ' ' && header.is_blank(0)) header.cells.erase(header.cells.begin());
  if (header.size() != 1) return header;
  const std::string_view whole = header.text(0);
  const std::size_t mark = whole.find_first_of(",;\t");
  header.cells.clear();
  for (const std::string_view piece : text::split(whole, mark == whole.npos ? ' ' : whole[mark])) {
    if (!piece.empty()) header.cells.emplace_back(piece);
  }
  return header;
}

void GapCheck::add(const Row& row, std::size_t width) {
  if (row.separator != ' ' || width < 3) return;
  if (row.size() < width && !short_row_) short_row_ = row;
  ends_with_numbers_ = ends_with_numbers_ || row.value(width - 1);
  if (short_row_ && ends_with_numbers_)
    short_row_->fail("a cell is missing, and spaces do not show which; write NA for it");
}

}  // namespace antiphon::detail
