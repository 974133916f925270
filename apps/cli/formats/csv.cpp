#include <algorithm>

#include "cli/formats/formats.hpp"
#include "cli/formats/records.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// Whether a spreadsheet would run the text as a formula. A list of numbers such as "-1,1" can do no harm.
bool looks_like_formula(std::string_view cell) {
  const std::string_view start = text::trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == std::string_view::npos) return false;
  return !std::ranges::all_of(text::split(cell, ','),
                              [](std::string_view item) { return text::to_real(item).has_value(); });
}

std::string quote(std::string_view cell) {
  std::string field = looks_like_formula(cell) ? "'" : "";
  for (const char c : cell) field.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets also split at semicolons and tabs.
  return cell.find_first_of(",;\t\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

}  // namespace

void write_csv(const Rows& rows, commands::Destination& out) {
  Syntax syntax{.after_row = "\r\n", .infinity = "inf", .minus_infinity = "-inf", .quote = quote};
  const commands::Table header = rows.header();
  for (const commands::Column& column : header.columns()) {
    out.write(syntax.before_cell.emplace_back(syntax.before_cell.empty() ? "" : ",") + quote(column.name));
  }
  out.write(syntax.after_row);
  write_records(rows, syntax, out);
}

}  // namespace antiphon::cli
