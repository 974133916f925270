// The formats for programs: every row, and the shortest numbers that read back exactly.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/formats/cells.hpp"
#include "cli/formats/report.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// Appends a number with the fewest digits that give it back, or text through `quote`. An empty cell adds
/// nothing, and infinity is the text "inf".
void append_exactly(const Cell& cell, std::string (*quote)(std::string_view), std::string& piece) {
  std::array<char, 32> digits{};
  const auto append = [&](auto number) {
    const char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
    piece.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  };
  if (const auto* const real = std::get_if<double>(&cell)) {
    if (std::isfinite(*real)) append(*real);
    if (std::isinf(*real)) piece += quote(*real > 0 ? "inf" : "-inf");
  } else if (const auto* const integer = std::get_if<Count>(&cell)) {
    if (*integer == infinite) {
      piece += quote("inf");
    } else if (*integer != no_integer) {
      append(*integer);
    }
  } else if (const auto text = std::get<std::string_view>(cell); !text.empty()) {
    piece += quote(text);
  }
}

/// Whether a spreadsheet would run the text as a formula. A list of numbers such as "-1,1" can do no harm.
bool looks_like_formula(std::string_view cell) {
  const std::string_view start = text::trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == std::string_view::npos) return false;
  const Names items = text::split(cell, ',');
  return std::any_of(items.begin(), items.end(), [](std::string_view item) { return !text::to_real(item); });
}

std::string csv_field(std::string_view cell) {
  std::string field = looks_like_formula(cell) ? "'" : "";
  for (const char c : cell) field.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets also split at semicolons and tabs.
  return cell.find_first_of(",;\t\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string json_string(std::string_view cell) {
  std::string quoted = "\"";
  while (!cell.empty()) {
    const auto [code, bytes] = take_character(cell);
    if (code == '"' || code == '\\') quoted += '\\';
    quoted += code < ' ' ? fmt::format("\\u{:04x}", static_cast<unsigned>(code)) : bytes;
  }
  return quoted + '"';
}

Positions shown_columns(const Report& report) {
  return report.chosen.empty() ? report.result_columns() : report.chosen;
}

}  // namespace

void write_csv(const Report& report, Destination& out) {
  const Positions shown = shown_columns(report);
  std::vector<std::string> names;
  for (const std::size_t j : shown) names.push_back(csv_field(report.header().columns()[j].name));
  out.write(text::join(names, ",") + "\r\n");
  const auto spell = [](std::size_t j, const Cell& cell, std::string& piece) {
    if (j > 0) piece += ',';
    append_exactly(cell, csv_field, piece);
  };
  report.write(shown, report.rows(), spell, [](std::string& text) { text += "\r\n"; }, out);
}

void write_json(const Report& report, Destination& out) {
  const Positions shown = shown_columns(report);
  std::vector<std::string> keys;
  for (const std::size_t j : shown)
    keys.push_back((keys.empty() ? "  {" : ", ") + json_string(report.header().columns()[j].name) + ": ");
  const auto spell = [&](std::size_t j, const Cell& cell, std::string& piece) {
    append_exactly(cell, json_string, piece += keys[j]);
    if (piece.size() == keys[j].size()) piece += "null";
  };
  std::size_t left = report.rows();
  out.write("[\n");
  report.write(shown, left, spell, [&](std::string& text) { text += --left > 0 ? "},\n" : "}"; }, out);
  out.write("\n]\n");
}

}  // namespace antiphon::cli
