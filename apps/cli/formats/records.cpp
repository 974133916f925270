// The formats for programs: every row, and the shortest numbers that read back exactly.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/formats/cells.hpp"
#include "cli/formats/formats.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;

constexpr std::size_t flush_bytes = 1 << 18;

struct Syntax {
  std::vector<std::string> before_cell{};  ///< one for each column
  std::string_view after_row{};
  std::string_view between_rows{};
  std::string_view empty{};
  std::string_view infinity{};
  std::string_view minus_infinity{};
  std::string (*quote)(std::string_view text) = nullptr;
};

/// Spells the cells of one column. Most repeat the cell above, and are then not spelt again.
class Speller {
 public:
  Speller(const Column& column, const Syntax& syntax) : column_(column), syntax_(syntax) {}

  std::string_view operator()(std::size_t row) {
    std::visit([&](const auto& cells) { spell(cells, row); }, column_.cells);
    return spelt_;
  }

 private:
  template <class Number>
  void spell(const std::vector<Number>& cells, std::size_t row) {
    if (row == 0 || cells[row] != cells[row - 1]) spelt_ = spelling(cells[row]);
  }

  void spell(const commands::Texts& cells, std::size_t row) {
    if (row > 0 && cells.codes[row] == cells.codes[row - 1]) return;
    quoted_ = cells[row].empty() ? std::string(syntax_.empty) : syntax_.quote(cells[row]);
    spelt_ = quoted_;
  }

  std::string_view spelling(double value) {
    if (std::isfinite(value))
      return {digits_.data(), fmt::format_to(digits_.data(), FMT_COMPILE("{}"), value)};
    if (std::isnan(value)) return syntax_.empty;
    return value > 0 ? syntax_.infinity : syntax_.minus_infinity;
  }

  std::string_view spelling(Count value) {
    if (value == commands::no_integer) return syntax_.empty;
    if (value == infinite) return syntax_.infinity;
    return {digits_.data(), fmt::format_to(digits_.data(), FMT_COMPILE("{}"), value)};
  }

  const Column& column_;
  const Syntax& syntax_;
  std::array<char, 32> digits_{};
  std::string quoted_;
  std::string_view spelt_;
};

void write_records(const Report& report, const Syntax& syntax, commands::Destination& out) {
  fmt::memory_buffer buffer;
  const auto put = [&](std::string_view piece) { buffer.append(piece.data(), piece.data() + piece.size()); };
  std::string_view separator;
  report.spool.replay(report.execution, [&](const commands::Table& chunk) {
    std::vector<Speller> spellers;
    for (const std::size_t j : report.shown_columns()) spellers.emplace_back(chunk.columns()[j], syntax);
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      put(separator);
      separator = syntax.between_rows;
      for (std::size_t j = 0; j < spellers.size(); ++j) {
        put(syntax.before_cell[j]);
        put(spellers[j](row));
      }
      put(syntax.after_row);
      if (buffer.size() < flush_bytes) continue;
      out.write({buffer.data(), buffer.size()});
      buffer.clear();
    }
  });
  out.write({buffer.data(), buffer.size()});
}

/// Whether a spreadsheet would run the text as a formula. A list of numbers such as "-1,1" can do no harm.
bool looks_like_formula(std::string_view cell) {
  const std::string_view start = text::trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == std::string_view::npos) return false;
  return !std::ranges::all_of(text::split(cell, ','),
                              [](std::string_view item) { return text::to_real(item).has_value(); });
}

std::string csv_field(std::string_view cell) {
  std::string field = looks_like_formula(cell) ? "'" : "";
  for (const char c : cell) field.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets also split at semicolons and tabs.
  return cell.find_first_of(",;\t\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string json_string(std::string_view cell) {
  std::string quoted = "\"";
  for (const unsigned char c : valid_utf8(cell)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c < ' ' ? fmt::format("\\u{:04x}", int{c}) : std::string(1, static_cast<char>(c));
  }
  return quoted + '"';
}

}  // namespace

void write_csv(const Report& report, commands::Destination& out) {
  Syntax syntax{.after_row = "\r\n", .infinity = "inf", .minus_infinity = "-inf", .quote = csv_field};
  for (const std::size_t j : report.shown_columns()) {
    out.write(syntax.before_cell.emplace_back(syntax.before_cell.empty() ? "" : ","));
    out.write(csv_field(report.spool.header().columns()[j].name));
  }
  out.write(syntax.after_row);
  write_records(report, syntax, out);
}

void write_json(const Report& report, commands::Destination& out) {
  // JSON has no number for infinity.
  Syntax syntax{.after_row = "}",
                .between_rows = ",\n",
                .empty = "null",
                .infinity = R"("inf")",
                .minus_infinity = R"("-inf")",
                .quote = json_string};
  for (const std::size_t j : report.shown_columns()) {
    const std::string name = json_string(report.spool.header().columns()[j].name);
    syntax.before_cell.push_back((syntax.before_cell.empty() ? "  {" : ", ") + name + ": ");
  }
  out.write("[\n");
  write_records(report, syntax, out);
  out.write("\n]\n");
}

}  // namespace antiphon::cli
