#include "commands/framework/lists.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

enum class Spacing { unit, even, logarithmic };

struct Range {
  std::string_view first;  ///< as it was typed, since a double may not hold an integer
  std::string_view last;
  double from;
  double to;
  Spacing spacing;
  double points;
};

double real_number(std::string_view word) {
  const auto value = text::to_real(word);
  if (!value || std::isnan(*value)) refuse("'{}' is not a decimal number within the range of a double", word);
  return *value + 0.0;  // turns −0 into 0
}

Count whole_number(std::string_view word) {
  if (const auto value = text::to_count(word)) return *value;
  if (std::abs(text::to_real(word).value_or(0)) >= 9e18)
    refuse<LimitExceeded>("'{}' is past the limit of 9e18 for a whole number", word);
  refuse("'{}' is not a whole number", word);
}

bool is_range(std::string_view word) { return word.find("..") != word.npos; }

Range read_range(std::string_view word) {
  // "1...5" could end at 5 or at 0.5.
  if (word.find("...") != word.npos) refuse("'{}' has three dots, and a range has two", word);
  const std::size_t dots = word.find("..");
  const std::size_t slash = word.find('/', dots);
  const std::string_view first = word.substr(0, dots);
  const std::string_view last = word.substr(dots + 2, slash - dots - 2);
  const double from = real_number(first);
  const double to = real_number(last);
  if (slash == word.npos) {
    if (from != std::floor(from) || to != std::floor(to))
      refuse("the range '{}' needs whole numbers as its ends, or a number of points as in 0.1..0.9/9", word);
    // The difference may be too large for a signed integer.
    const auto [low, high] = std::minmax({whole_number(first), whole_number(last)});
    const std::uint64_t distance = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    return {first, last, from, to, Spacing::unit, static_cast<double>(distance) + 1};
  }
  const std::string suffix = text::lower_case(word.substr(slash + 1));
  const bool logarithmic = suffix.ends_with("log");
  const Count points = text::to_count(suffix.substr(0, suffix.size() - (logarithmic ? 3 : 0))).value_or(0);
  if (points < 2)
    refuse("in '{}', the slash must be followed by a number of points, at least 2, as in 0..1/11", word);
  if (!std::isfinite(from) || !std::isfinite(to)) refuse("the ends of '{}' must be finite", word);
  if (logarithmic && (from <= 0 || to <= 0))
    refuse("the ends of the logarithmic range '{}' must be positive", word);
  return {
      first, last, from, to, logarithmic ? Spacing::logarithmic : Spacing::even, static_cast<double>(points)};
}

/// Ends as whole numbers of a common decimal unit, which is 1/scale.
struct DecimalEnds {
  double first;
  double last;
  double scale;
};

/// The ends in a unit coarse enough that `steps` times any of the three is an exact double.
std::optional<DecimalEnds> decimal_ends(double first, double last, double steps) {
  double scale = 1;
  for (int places = 0; places < 16; ++places, scale *= 10) {
    const DecimalEnds ends{std::round(first * scale), std::round(last * scale), scale};
    if (std::max({std::abs(ends.first), std::abs(ends.last), scale}) * steps > 0x1p53) break;
    if (ends.first / scale == first && ends.last / scale == last) return ends;
  }
  return std::nullopt;
}

/// The decimal of 12 digits within this relative distance, if any, so that a power of ten prints as one.
double tidy(double value, double distance) {
  const double rounded = text::to_real(fmt::format("{:.11e}", value)).value_or(value);
  return std::abs(rounded - value) <= distance * std::abs(value) ? rounded : value;
}

/// The points of an even or logarithmic range.
Reals points_of(const Range& range) {
  const double steps = range.points - 1;
  const bool logarithmic = range.spacing == Spacing::logarithmic;
  const auto exact = logarithmic ? std::nullopt : decimal_ends(range.from, range.to, steps);
  const double from = logarithmic ? std::log(range.from) : range.from;
  const double to = logarithmic ? std::log(range.to) : range.to;
  // A point carries a few roundings, which exp magnifies by the size of its argument.
  const double rounding = 3 * std::numeric_limits<double>::epsilon() *
                          (logarithmic ? 1 + std::max(std::abs(from), std::abs(to)) : 1);
  const auto [low, high] = std::minmax(range.from, range.to);
  Reals points(static_cast<std::size_t>(range.points), range.from);
  for (std::size_t step = 1; step + 1 < points.size(); ++step) {
    const auto i = static_cast<double>(step);
    const double even = exact ? (exact->first * (steps - i) + exact->last * i) / (exact->scale * steps)
                              : std::lerp(from, to, i / steps);
    points[step] = exact ? even : std::clamp(tidy(logarithmic ? std::exp(even) : even, rounding), low, high);
  }
  points.back() = range.to;
  return points;
}

void append(std::string_view word, Integers& values) {
  if (!is_range(word))
    return values.push_back(text::to_real(word) == HUGE_VAL ? infinite : whole_number(word));
  const Range range = read_range(word);
  const Count first = whole_number(range.first);
  const Count last = whole_number(range.last);
  values.push_back(first);
  if (range.spacing == Spacing::unit) {
    while (values.back() != last) values.push_back(values.back() + (first < last ? 1 : -1));
    return;
  }
  const Reals points = points_of(range);
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Count rounded =
        std::clamp<Count>(std::llround(points[i]), std::min(first, last), std::max(first, last));
    const Count next = i + 1 < points.size() ? rounded : last;
    if (next != values.back()) values.push_back(next);
  }
}

void append(std::string_view word, Reals& values) {
  if (!is_range(word)) return values.push_back(real_number(word));
  const Range range = read_range(word);
  if (range.spacing == Spacing::unit) {
    for (const Count each : parse_integers(word)) values.push_back(static_cast<double>(each));
  } else {
    for (const double point : points_of(range)) values.push_back(point);
  }
}

bool is_zero_padded(std::string_view word) {
  return word.size() > 1 && word[0] == '0' && word[1] >= '0' && word[1] <= '9';
}

template <class Number>
std::vector<Number> parse_list(std::string_view list) {
  const Names words = text::split(list, ',');
  double count = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    // "10,000" and "0,05" are each meant as one number, unlike "08,09,10".
    if (i > 0 && is_zero_padded(words[i]) && !is_zero_padded(words[i - 1])) {
      refuse(
          "a comma separates the items of a list, so write '{},{}' with no thousands separator, or with a "
          "decimal point",
          words[i - 1], words[i]);
    }
    if (words[i].empty()) refuse("the list has an empty item");
    count += is_range(words[i]) ? read_range(words[i]).points : 1;
  }
  check_rows(count, "values");
  std::vector<Number> values;
  values.reserve(static_cast<std::size_t>(count));
  for (const std::string_view word : words) append(word, values);
  return values;
}

}  // namespace

std::string joined(std::span<const double> items, std::string_view separator) {
  std::string all;
  for (const double item : items) all += fmt::format("{}{}", all.empty() ? "" : separator, item);
  return all;
}

Reals parse_reals(std::string_view list) { return parse_list<double>(list); }

Integers parse_integers(std::string_view list) { return parse_list<Count>(list); }

}  // namespace antiphon::commands
