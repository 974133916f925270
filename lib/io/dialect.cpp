#include "io/dialect.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/field_splitter.hpp"
#include "io/printed_number.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// Of two separators that fit equally well, the one that cannot also be part of a number comes first.
constexpr std::array separators{'\t', ';', '|', ',', ' '};

/// What the lines look like when cut at one separator.
struct Fit {
  double score = 0;  ///< the sum, over lines of several fields, of the share of fields that are numbers
  bool decimal_point = false;
  bool decimal_comma = false;
};

Fit fit(std::span<const std::string_view> lines, char separator) {
  FieldSplitter splitter(separator);
  Fit fit;
  std::size_t width = 0;
  for (const std::string_view line : lines) {
    if (line.starts_with('#')) continue;
    splitter.split(line);
    if (splitter.fields().size() < 2) continue;
    // Lines of equal width break a tie, as between tabs and a mixture of tabs and spaces.
    if (std::exchange(width, splitter.fields().size()) == splitter.fields().size()) fit.score += 1e-6;
    double filled = 0;
    double numbers = 0;
    for (const std::string_view field : splitter.fields()) {
      const bool with_point = printed_number(field, '.').has_value();
      const bool with_comma =
          printed_number(field, ',').has_value() && !field.starts_with(',') && !field.ends_with(',');
      filled += field.empty() ? 0 : 1;
      numbers += with_point || with_comma ? 1 : 0;
      fit.decimal_point |= with_point && !with_comma;
      fit.decimal_comma |= with_comma && !with_point;
    }
    if (numbers > 0) fit.score += numbers / filled;
  }
  return fit;
}

}  // namespace

std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || text::lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  if (std::ranges::find(separators, line[4]) == separators.end()) return std::nullopt;
  return line[4];
}

Dialect find_dialect(std::span<const std::string_view> lines) {
  const std::optional<char> declared = declared_separator(lines.empty() ? "" : lines.front());
  Dialect dialect{.separator = declared.value_or(',')};
  Fit best;
  for (const char separator : separators) {
    if (declared && declared != separator) continue;
    const Fit tried = fit(lines, separator);
    if (tried.score > best.score) {
      best = tried;
      dialect.separator = separator;
    }
  }
  if (best.decimal_point != best.decimal_comma) {
    dialect.decimal_mark = best.decimal_point ? '.' : ',';
  } else if (!best.decimal_comma && (dialect.separator == ',' || dialect.separator == ' ')) {
    dialect.decimal_mark = '.';
  }
  return dialect;
}

}  // namespace antiphon::detail
