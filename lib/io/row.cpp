#include <algorithm>
#include <array>
#include <cmath>

#include "io/table_reader.hpp"
#include "io/words.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// A double holds every whole number of so many digits.
constexpr std::size_t exact_digits = 15;

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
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

/// The text without white space at either end, a spreadsheet's no-break spaces included.
std::string_view trim_field(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  for (text = text::trim(text); take(text, no_break_space);) text = text::trim(text);
  while (text.ends_with(no_break_space))
    text = text::trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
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
    return std::nullopt;

  // The per cent sign goes into the exponent so that "7%" and "0.07" are the same double.
  const int decimals = static_cast<int>(std::ssize(fraction) - *exponent) + (per_cent ? 2 : 0);
  const auto value = text::to_real(plain.append(fraction).append("e").append(std::to_string(-decimals)));
  if (!value) return std::nullopt;
  return Number{.value = *value + 0.0, .decimals = decimals, .per_cent = per_cent};  // −0 + 0 is 0
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "…" : "");
}

std::string Place::here() const { return is_header() ? "header" : fmt::format("{} {}", unit, number); }

std::string Place::in_full() const { return fmt::format("{}, {}", table, here()); }

void Place::fail_with(std::string_view cause) const {
  throw InvalidInput(fmt::format("{}: {}", in_full(), cause));
}

void Place::require_within_limit(std::string_view what, double amount, double limit) const {
  if (amount > limit) detail::require_within_limit(fmt::format("{}: {}", in_full(), what), amount, limit);
}

bool Row::split(std::string_view record) {
  if (text_.size() < record.size()) text_.resize(record.size());
  cells_.clear();
  if (cells_.capacity() == 0) cells_.reserve(std::ranges::count(record, separator) + 1);
  char* out = text_.data();
  const char mark = separator;
  const char other_mark = mark == ' ' ? '\t' : mark;
  for (auto in = record.begin(), end = record.end();; ++in) {
    while (in != end && (*in == ' ' || (*in == '\t' && mark != '\t'))) ++in;
    if (in == end && mark == ' ') return true;
    const char* const first = out;
    bool is_open = in != end && *in == '"';
    if (is_open) ++in;
    while (is_open && in != end) {
      // Two quotation marks stand for one.
      is_open = *in != '"' || (++in != end && *in == '"');
      if (is_open) *out++ = *in++;
    }
    while (in != end && *in != mark && *in != other_mark) *out++ = *in++;
    add_cell({first, out});
    if (in == end) return !is_open;
  }
}

inline void Row::add_cell(std::string_view text) {
  if (!text.empty() && !(is_digit(text.front()) && is_digit(text.back()))) text = trim_field(text);
  Count whole = 0;
  bool is_plain = !text.empty() && text.size() <= exact_digits;
  for (std::size_t i = 0; i < text.size() && is_plain; ++i) {
    is_plain = is_digit(text[i]);
    whole = 10 * whole + (text[i] - '0');
  }
  Cell& cell = cells_.emplace_back();
  cell.start = static_cast<std::uint32_t>(text.data() - text_.data());
  cell.size = static_cast<std::uint32_t>(text.size());
  cell.number = is_plain ? static_cast<double>(whole) : NAN;
}

void Row::clear() {
  text_.clear();
  cells_.clear();
}

void Row::add(std::string_view text) {
  const std::size_t start = text_.size();
  require_within_limit("the number of bytes", static_cast<double>(start + text.size()), UINT32_MAX);
  add_cell(std::string_view(text_.append(text)).substr(start));
}

void Row::add(double real) {
  std::isinf(real) ? add(real > 0 ? "inf" : "-inf") : cells_.push_back({0, 0, real + 0.0});
}

void Row::add(Count whole) {
  const auto real = static_cast<double>(whole);
  std::abs(real) < 1e15 ? add(real) : add(std::to_string(whole));  // a double would round more digits
}

void Row::add(const Row& other, std::size_t j) {
  other.text(j).empty() ? add(other.cell(j).number) : add(other.text(j));
}

std::size_t Row::size() const {
  std::size_t end = width();
  while (end > 0 && is_blank(end - 1)) --end;
  return end;
}

std::size_t Row::start() const {
  std::size_t j = 0;
  while (j < width() && is_blank(j)) ++j;
  return j;
}

std::string Row::name(std::size_t j) const {
  return text(j).empty() && !is_blank(j) ? fmt::format("{}", cell(j).number) : std::string(text(j));
}

std::string Row::shown(std::size_t j) const { return in_quotes(name(j)); }

std::optional<Number> Row::value(std::size_t j) const {
  const double number = cell(j).number;
  if (std::isnan(number)) return value_of(text(j));
  return Number{number, text(j).empty() ? decimals_of(number) : 0};
}

std::optional<Number> Row::value_of(std::string_view spelt) const {
  if (spelt.empty() || (spelt[0] >= 'A' && spelt[0] <= 'z')) return std::nullopt;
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
  if (text(j).size() > exact_digits && text(j).find_first_not_of("-0123456789") == std::string_view::npos)
    return text::to_count(text(j));
  const auto read = value(j);
  if (!read || read->per_cent || read->value != std::floor(read->value) || std::abs(read->value) >= 9e18)
    return std::nullopt;
  return static_cast<Count>(read->value);
}

std::optional<bool> Row::link(std::size_t j) const {
  double number = cell(j).number;
  if (std::isnan(number)) number = truth_value(text(j)).value_or(value(j).value_or(Number{NAN}).value);
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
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

bool Row::holds_sum(std::size_t j, const Columns& columns) const {
  return holds_sum(j, sum(columns), columns.size());
}

bool Row::repeats(const Row& header) const {
  const std::size_t first = start();
  if (text(first).empty() || text(first) != header.text(first) || size() != header.size()) return false;
  std::size_t j = 0;
  while (j < width() && name(j) == header.name(j)) ++j;
  return j == width();
}

Row Row::without_comment_mark() const {
  Row header = *this;
  if (!is_comment) return header;
  const std::string_view first = trim_field(text(0).substr(1));
  header.clear();
  if (separator != ' ' || !first.empty()) header.add(first);
  for (std::size_t j = 1; j < width(); ++j) header.add(*this, j);
  if (header.size() != 1) return header;
  const std::string whole = header.name(0);
  const std::size_t mark = whole.find_first_of(",;\t");
  header.clear();
  for (const std::string_view piece : text::split(whole, mark == whole.npos ? ' ' : whole[mark])) {
    if (!piece.empty()) header.add(piece);
  }
  return header;
}

bool Row::lacks_corner(const Row& below) const {
  return width() > 0 && width() + 1 == below.width() && size() < below.size() &&
         below.count(0).value_or(2) <= 1;
}

}  // namespace antiphon::detail
