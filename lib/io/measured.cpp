#include "antiphon/measured.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "antiphon/families.hpp"
#include "io/delimited.hpp"
#include "io/list_layout.hpp"
#include "io/matrix_layout.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace detail {
namespace {

/// The header of a list is looked for in this many records.
constexpr std::size_t max_preamble = 1000;

Matrix read_any_layout(DelimitedReader& reader) {
  Sheet sheet;
  std::optional<std::size_t> list_header;
  double cells = 0;
  while (reader.next()) {
    if (list_header) {
      if (auto list = read_list(reader, sheet[*list_header], sheet)) return *std::move(list);
    }
    const SheetRow& row = sheet.emplace_back(reader);
    const bool starts_data = !row.is_comment() && row.size() > 1 && reader.number(row.text(1));
    if (starts_data || sheet.size() > max_preamble) {
      list_header.reset();
    } else if (is_list_header(row)) {
      list_header = sheet.size() - 1;
    }
    cells += static_cast<double>(row.size());
    // Twice the limits leaves room for labels, totals and notes.
    if (sheet.size() > 2 * max_measured_levels || cells > 2 * max_measured_cells) {
      throw LimitExceeded(fmt::format(
          "{} has no header \"u,y\", and as a matrix it is past the limit of {} levels or {} cells",
          reader.name(), max_measured_levels, max_measured_cells));
    }
  }
  return read_matrix(reader, sheet);
}

Channel read(DelimitedReader& reader, bool saturate) {
  Matrix matrix = read_any_layout(reader);
  matrix.saturates |= saturate;
  return matrix_channel(std::move(matrix), reader.name());
}

bool names_family(std::string_view text) {
  const std::string name = text::lower_case(text::trim(text.substr(0, text.find(':'))));
  return std::ranges::any_of(families(), [&](const Family& family) { return family.name == name; });
}

/// Specs have dots only in their numbers, after the colon.
bool looks_like_path(std::string_view text) {
  return text.substr(0, text.find(':')).find_first_of("./\\~") != text.npos;
}

}  // namespace
}  // namespace detail

Channel read_channel(const std::filesystem::path& path, bool saturate, const Execution& execution) {
  detail::DelimitedReader reader(path, execution);
  return detail::read(reader, saturate);
}

Channel read_channel(std::istream& in, std::string name, bool saturate, const Execution& execution) {
  detail::DelimitedReader reader(in, std::move(name), execution);
  return detail::read(reader, saturate);
}

Channel open_channel(std::string_view spec_or_path, bool saturate, const Execution& execution) {
  if (detail::names_family(spec_or_path)) return parse_channel(spec_or_path);
  std::error_code ignored;
  if (detail::looks_like_path(spec_or_path) || std::filesystem::exists(spec_or_path, ignored)) {
    return read_channel(std::filesystem::path(spec_or_path), saturate, execution);
  }
  try {
    return parse_channel(spec_or_path);
  } catch (const InvalidInput& fault) {
    throw InvalidInput(fmt::format("{}; nor is there a file {}", fault.what(), detail::quoted(spec_or_path)));
  }
}

}  // namespace antiphon
