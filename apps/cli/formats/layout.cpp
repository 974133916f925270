// The layout of a table for reading, and the two formats that need little more: text and Markdown.
#include "cli/formats/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "text/text.hpp"

namespace antiphon::cli {
namespace {

constexpr std::size_t text_width = 100;
constexpr std::size_t gap = 2;

/// What one pass over a column finds.
struct Survey {
  Field field;
  std::optional<double> first_real{};

  void include(const Cell& cell, bool first, bool listed) {
    if (const auto* const value = std::get_if<double>(&cell)) {
      if (!first_real) first_real = *value;
      const double top = *first_real;
      if (listed) field.notation.include(*value);
      // Listed reals are compared at the end, as they read.
      const bool alike = std::isnan(*value) ? std::isnan(top) : listed ? !std::isnan(top) : *value == top;
      field.constant = field.constant && alike;
      return;
    }
    const std::string text = field.notation(cell);
    if (first) field.first = text;
    if (listed) field.width = std::max(field.width, width(text));
    field.constant = field.constant && text == field.first;
  }

  void finish() {
    if (!first_real) return;
    field.notation.settle();
    field.first = field.notation(*first_real);
    field.width = field.notation.width();
    field.constant = field.constant && field.notation.reads_alike();
  }
};

std::string text_heading(const Report& report, const Layout& layout) {
  std::vector<std::string> items;
  items.reserve(layout.heading.size());
  for (const Field& field : layout.heading) items.push_back(field.name + " = " + field.first);
  std::vector<std::string> lines = wrap(items, "   ", text_width);
  for (const std::string& line : wrap(report.readings, "; ", text_width)) lines.push_back(line);
  return lines.empty() || !report.chosen.empty() ? "" : text::join(lines, "\n") + "\n\n";
}

std::string markdown_text(std::string_view cell) {
  constexpr std::string_view markup = R"(\`*_[]<>|&~$^)";
  std::string escaped;
  for (const char c : cell) {
    if (markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_title(std::string_view name) {
  auto [words, unit] = title_of(name);
  if (unit.ends_with('2')) unit.replace(unit.size() - 1, 1, "²");
  return unit.empty() ? words : fmt::format("{} ({})", words, unit);
}

}  // namespace

Layout::Layout(const Report& report, std::size_t listed_rows) {
  const std::vector<Column>& all = report.header().columns();
  // A channel with ranges is shown as it was typed, since the values in them have columns of their own.
  const Column* const sweep = report.chosen.empty() ? report.header().find("sweep") : nullptr;
  Positions positions = report.result_columns();
  std::vector<Survey> surveys;
  for (std::size_t& j : positions) {
    const Column& column = all[j];
    if (sweep != nullptr && column.name == "channel") j = static_cast<std::size_t>(sweep - all.data());
    const bool numeric = !std::holds_alternative<Texts>(column.cells);
    surveys.push_back({{column.name, j, numeric, Notation(report.digits)}});
  }
  std::size_t row = 0;
  const auto take = [&](std::size_t j, const Cell& cell) {
    surveys[j].include(cell, row == 0, row < listed_rows);
  };
  report.scan(positions, report.rows(), take, [&] { ++row; });

  bool any_varies = false;
  for (Survey& survey : surveys) {
    survey.finish();
    any_varies = any_varies || !survey.field.constant;
  }
  columns = report.chosen;
  for (const auto& [field, first_real] : surveys) {
    if ((field.constant && field.first.empty()) ||
        std::count(columns.begin(), columns.end(), field.column) > 0)
      continue;
    if (field.constant && (any_varies || field.name == "channel")) {
      heading.push_back(field);
    } else if (report.chosen.empty()) {
      columns.push_back(field.column);
    }
  }
  for (const std::size_t j : columns)
    body.push_back(surveys[std::find(positions.begin(), positions.end(), j) - positions.begin()].field);
}

void write_text(const Report& report, Destination& out) {
  const std::size_t rows = std::min(report.rows(), report.listed_rows);
  const Layout layout(report, rows);
  std::vector<std::size_t> widths;
  std::size_t widest_name = 0;
  std::size_t total = 0;
  for (const Field& field : layout.body) {
    widest_name = std::max(widest_name, field.name.size());
    total += widths.emplace_back(std::max(field.width, field.name.size())) + gap;
  }
  std::string top = text_heading(report, layout);

  // One row that is too wide for the page reads better downward.
  if (report.rows() == 1 && total > text_width) {
    for (const Field& field : layout.body)
      top += fmt::format("{:{}}{}\n", field.name, widest_name + gap, field.first);
    return out.write(top);
  }

  const auto pad = [&](std::size_t j, std::string_view cell, std::string& text) {
    const bool numeric = layout.body[j].numeric;
    const std::size_t spare = widths[j] - std::min(widths[j], numeric ? cell.size() : width(cell));
    text.append(numeric ? spare : 0, ' ').append(cell).append(numeric ? gap : spare + gap, ' ');
  };
  const auto end_line = [](std::string& text) { text.erase(text.find_last_not_of(' ') + 1) += '\n'; };
  for (std::size_t j = 0; j < widths.size(); ++j) pad(j, layout.body[j].name, top);
  end_line(top);
  for (const std::size_t each : widths) top.append(each, '-').append(gap, ' ');
  end_line(top);
  out.write(top);
  const auto spell = [&](std::size_t j, const Cell& cell, std::string& piece) {
    pad(j, layout.body[j].notation(cell), piece);
  };
  report.write(layout.columns, rows, spell, end_line, out);
  if (const std::size_t count = report.rows() - rows; count > 0) {
    out.write(fmt::format("\n{} more {} left out; --format csv gives all\n", count,
                          count == 1 ? "row is" : "rows are"));
  }
}

void write_markdown(const Report& report, Destination& out) {
  const Layout layout(report, report.rows());
  std::string heading;
  for (const Field& field : layout.heading)
    heading += fmt::format("{}{} = {}", heading.empty() ? "" : "; ", markdown_title(field.name),
                           markdown_text(field.first));
  if (!heading.empty() && report.chosen.empty()) out.write(heading + "\n\n");

  std::string titles = "|";
  std::string alignments = "|";
  for (const Field& field : layout.body) {
    titles += fmt::format(" {} |", markdown_title(field.name));
    alignments += field.numeric ? "--:|" : ":--|";
  }
  out.write(fmt::format("{}\n{}\n", titles, alignments));
  const auto spell = [&](std::size_t j, const Cell& cell, std::string& piece) {
    const Field& field = layout.body[j];
    piece.append("| ").append(field.numeric ? field.notation(cell) : markdown_text(field.notation(cell))) +=
        ' ';
  };
  report.write(layout.columns, report.rows(), spell, [](std::string& text) { text += "|\n"; }, out);
}

}  // namespace antiphon::cli
