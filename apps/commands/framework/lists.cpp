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

enum class Spacing { single, unit, even, logarithmic };

/// One item of a list, with its ends still as they were typed.
struct Item {
  std::string_view first;
  std::string_view last;
  Spacing spacing = Spacing::single;
  double points = 1;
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

void read_points(std::string_view range, std::string_view suffix, Item& item) {
  std::string count = text::lower_case(suffix);
  item.spacing = count.ends_with("log") ? Spacing::logarithmic : Spacing::even;
  if (item.spacing == Spacing::logarithmic) count.resize(count.size() - 3);
  const auto points = text::to_count(count);
  if (!points || *points < 2) {
    refuse("in '{}', the slash must be followed by a number of points, at least 2, as in 0..1/11", range);
  }
  item.points = static_cast<double>(*points);
  const double first = real_number(item.first);
  const double last = real_number(item.last);
  if (!std::isfinite(first) || !std::isfinite(last)) refuse("the ends of '{}' must be finite", range);
  if (item.spacing == Spacing::logarithmic && (first <= 0 || last <= 0)) {
    refuse("the ends of the logarithmic range '{}' must be positive", range);
  }
}

Item read_item(std::string_view word) {
  if (word.empty()) refuse("the list has an empty item");
  const std::size_t dots = word.find("..");
  if (dots == std::string_view::npos) return {.first = word, .last = word};
  // "1...5" could end at 5 or at 0.5.
  if (word.find("...") != std::string_view::npos) refuse("'{}' has three dots, and a range has two", word);
  const std::size_t slash = word.find('/', dots);
  Item item{.first = word.substr(0, dots), .last = word.substr(dots + 2, slash - dots - 2)};
  if (slash != std::string_view::npos) {
    read_points(word, word.substr(slash + 1), item);
    return item;
  }
  for (const double end : {real_number(item.first), real_number(item.last)}) {
    if (end == std::floor(end)) continue;
    refuse("the range '{}' needs whole numbers as its ends, or a number of points as in 0.1..0.9/9", word);
  }
  item.spacing = Spacing::unit;
  const Count first = whole_number(item.first);
  const Count last = whole_number(item.last);
  // The difference may be too large for a signed integer.
  const auto distance =
      static_cast<std::uint64_t>(std::max(first, last)) - static_cast<std::uint64_t>(std::min(first, last));
  item.points = static_cast<double>(distance) + 1;
  return item;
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

/// The points of an even or logarithmic range, without its two ends.
Reals inner_points(const Item& item) {
  const double first = real_number(item.first);
  const double last = real_number(item.last);
  const double steps = item.points - 1;
  const bool logarithmic = item.spacing == Spacing::logarithmic;
  const auto exact = logarithmic ? std::nullopt : decimal_ends(first, last, steps);
  const double from = logarithmic ? std::log(first) : first;
  const double to = logarithmic ? std::log(last) : last;
  // A point carries a few roundings, which exp magnifies by the size of its argument.
  const double rounding = 3 * std::numeric_limits<double>::epsilon() *
                          (logarithmic ? 1 + std::max(std::abs(from), std::abs(to)) : 1);
  Reals points(static_cast<std::size_t>(steps) - 1);
  double i = 0;
  for (double& point : points) {
    ++i;
    if (exact) {
      point = (exact->first * (steps - i) + exact->last * i) / (exact->scale * steps);
    } else {
      const double even = std::lerp(from, to, i / steps);
      point = std::clamp(tidy(logarithmic ? std::exp(even) : even, rounding), std::min(first, last),
                         std::max(first, last));
    }
  }
  return points;
}

void append(const Item& item, Reals& values) {
  values.push_back(real_number(item.first));
  if (item.spacing == Spacing::single) return;
  for (const double point : inner_points(item)) values.push_back(point);
  values.push_back(real_number(item.last));
}

void append(const Item& item, Integers& values) {
  if (item.spacing == Spacing::single)
    return values.push_back(text::to_real(item.first) == HUGE_VAL ? infinite : whole_number(item.first));
  const Count first = whole_number(item.first);
  const Count last = whole_number(item.last);
  values.push_back(first);
  for (const double point : inner_points(item)) {
    const Count rounded =
        std::clamp<Count>(std::llround(point), std::min(first, last), std::max(first, last));
    if (rounded != values.back()) values.push_back(rounded);
  }
  if (last != values.back()) values.push_back(last);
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
    count += read_item(words[i]).points;
  }
  check_rows(count, "values");
  std::vector<Number> values;
  values.reserve(static_cast<std::size_t>(count));
  for (const std::string_view word : words) {
    const Item item = read_item(word);
    if (item.spacing != Spacing::unit) {
      append(item, values);
      continue;
    }
    const Count first = whole_number(item.first);
    const Count step = whole_number(item.last) < first ? -1 : 1;
    for (Count i = 0; i < static_cast<Count>(item.points); ++i)
      values.push_back(static_cast<Number>(first + step * i));
  }
  return values;
}

}  // namespace

std::string joined(std::span<const std::string> items, std::string_view separator) {
  std::string all;
  for (const std::string& item : items) all.append(&item == items.data() ? "" : separator).append(item);
  return all;
}

std::string joined(std::span<const double> items, std::string_view separator) {
  std::string all;
  for (const double item : items) all += fmt::format("{}{}", all.empty() ? "" : separator, item);
  return all;
}

Reals parse_reals(std::string_view list) { return parse_list<double>(list); }

Integers parse_integers(std::string_view list) { return parse_list<Count>(list); }

}  // namespace antiphon::commands
