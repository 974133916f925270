// The layout of a table for reading, and the two formats that need little more: text and Markdown.
#include "cli/formats/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "commands/framework/lists.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::Destination;
using commands::joined;
using commands::Table;

constexpr std::size_t text_width = 100;
constexpr std::size_t gap = 2;

/// What one pass over a column finds.
class Survey {
 public:
  Survey(const Column& column, std::size_t position, int digits)
      : field_{column.name,
               position,
               !std::holds_alternative<commands::Texts>(column.cells),
               Notation(digits),
               0,
               "",
               true} {}

  /// Only the listed rows decide how cells are written, but all decide whether the column is constant.
  void include(const Table& chunk, const std::vector<std::size_t>& listed) {
    const Column& column = chunk.columns()[field_.column];
    if (const auto* const reals = std::get_if<commands::Reals>(&column.cells)) {
      if (!first_real_) first_real_ = reals->front();
      for (const double value : *reals) {
        alike_ = alike_ && std::isnan(value) == std::isnan(*first_real_);
        lowest_ = std::min(lowest_, value);
        highest_ = std::max(highest_, value);
      }
      for (const std::size_t row : listed) field_.notation.include((*reals)[row]);
      return;
    }
    const auto* const texts = std::get_if<commands::Texts>(&column.cells);
    const auto* const integers = std::get_if<commands::Integers>(&column.cells);
    const auto same = [&](std::size_t a, std::size_t b) {
      return texts != nullptr ? texts->codes[a] == texts->codes[b] : (*integers)[a] == (*integers)[b];
    };
    const auto cell = [&](std::size_t row) { return spell(column, row, field_.notation); };
    if (!std::exchange(begun_, true)) field_.first = cell(0);
    alike_ = alike_ && cell(0) == field_.first;
    for (std::size_t row = 1; alike_ && row < chunk.rows(); ++row) alike_ = same(row, 0);
    for (std::size_t i = 0; i < listed.size(); ++i) {
      if (i == 0 || !same(listed[i], listed[i - 1]))
        field_.width = std::max(field_.width, width(cell(listed[i])));
    }
  }

  Layout::Field finish(bool all_listed) {
    Notation& notation = field_.notation;
    if (lowest_ == highest_) notation.include(lowest_);
    notation.settle();
    field_.constant = alike_;
    if (!first_real_) return field_;
    field_.first = notation(*first_real_);
    for (const double value : notation.extremes())
      field_.width = std::max(field_.width, notation(value).size());
    // Cells that read alike count as equal, so that rounding errors do not make a column vary.
    const bool equal = all_listed ? notation(lowest_) == notation(highest_) : lowest_ == highest_;
    field_.constant = alike_ && (field_.first.empty() || equal);
    return field_;
  }

 private:
  Layout::Field field_;
  bool begun_ = false;
  bool alike_ = true;
  std::optional<double> first_real_;
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
};

std::string text_heading(const Report& report, const Layout& layout) {
  std::vector<std::string> items;
  for (const Layout::Field& field : layout.heading()) items.push_back(field.name + " = " + field.first);
  std::vector<std::string> lines = wrap(items, "   ", text_width);
  std::vector<std::string> readings;
  for (const std::string& reading : report.readings) {
    if (std::ranges::count(readings, printable(reading)) == 0) readings.push_back(printable(reading));
  }
  for (const std::string& line : wrap(readings, "; ", text_width)) lines.push_back(line);
  return lines.empty() || !report.columns.empty() ? "" : joined(lines, "\n") + "\n\n";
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

Layout::Layout(const Report& report, bool abridged) : report_(report), abridged_(abridged) {
  const std::vector<Column>& columns = report.spool.header().columns();
  // A channel with ranges is shown as it was typed, since the values in them have columns of their own.
  const Column* const sweep = report.columns.empty() ? report.spool.header().find("sweep") : nullptr;
  const std::vector<std::size_t> positions = report.spool.result_columns();
  std::vector<Survey> surveys;
  for (const std::size_t j : positions) {
    const bool typed = sweep != nullptr && columns[j].name == "channel";
    surveys.emplace_back(columns[j], typed ? static_cast<std::size_t>(sweep - columns.data()) : j,
                         report.digits);
  }
  report.spool.replay(report.execution, [&](const Table& chunk) {
    const std::vector<std::size_t> listed = listed_rows(chunk);
    rows_left_out_ += chunk.rows() - listed.size();
    for (Survey& survey : surveys) survey.include(chunk, listed);
  });

  std::vector<Field> fields;
  fields.reserve(surveys.size());
  for (Survey& survey : surveys) fields.push_back(survey.finish(rows_left_out_ == 0));
  const bool any_varies = !std::ranges::all_of(fields, &Field::constant);
  for (const Field& field : fields) {
    if ((field.constant && field.first.empty()) || std::ranges::count(report.columns, field.column) > 0)
      continue;
    if (field.constant && (any_varies || field.name == "channel")) {
      heading_.push_back(field);
    } else if (report.columns.empty()) {
      body_.push_back(field);
    }
  }
  for (const std::size_t j : report.columns) body_.push_back(*std::ranges::find(fields, j, &Field::column));
}

std::vector<std::size_t> Layout::listed_rows(const Table& chunk) const {
  const Column* const unlisted = abridged_ ? chunk.find("unlisted") : nullptr;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    if (unlisted == nullptr || std::get<commands::Integers>(unlisted->cells)[row] != 1) rows.push_back(row);
  }
  return rows;
}

void Layout::for_each_row(const std::function<void(const Cells&)>& visit) const {
  Cells cells(body_.size());
  report_.spool.replay(report_.execution, [&](const Table& chunk) {
    for (const std::size_t row : listed_rows(chunk)) {
      for (std::size_t j = 0; j < cells.size(); ++j) {
        cells[j] = spell(chunk.columns()[body_[j].column], row, body_[j].notation);
      }
      visit(cells);
    }
  });
}

void write_text(const Report& report, Destination& out) {
  const Layout layout(report, /*abridged=*/true);
  Layout::Cells names;
  Layout::Cells rules;
  std::size_t widest_name = 0;
  std::size_t total = 0;
  for (const Layout::Field& field : layout.body()) {
    widest_name = std::max(widest_name, names.emplace_back(field.name).size());
    total += rules.emplace_back(std::max(field.width, field.name.size()), '-').size() + gap;
  }
  out.write(text_heading(report, layout));

  // One row that is too wide for the page reads better downward.
  if (report.spool.rows() == 1 && total > text_width) {
    for (const Layout::Field& field : layout.body()) {
      out.write(fmt::format("{:{}}{}\n", field.name, widest_name + gap, field.first));
    }
    return;
  }

  std::string line;
  const auto write_line = [&](const Layout::Cells& cells) {
    line.clear();
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const std::size_t spare = rules[j].size() - std::min(rules[j].size(), width(cells[j]));
      const std::size_t before = layout.body()[j].numeric ? spare : 0;
      line.append(before, ' ').append(cells[j]).append(spare - before + gap, ' ');
    }
    out.write(line.erase(line.find_last_not_of(' ') + 1) += '\n');
  };
  write_line(names);
  write_line(rules);
  layout.for_each_row(write_line);
  if (const std::size_t count = layout.rows_left_out(); count > 0) {
    out.write(fmt::format("\n{} more {} left out; --format csv gives all\n", count,
                          count == 1 ? "row is" : "rows are"));
  }
}

void write_markdown(const Report& report, Destination& out) {
  const Layout layout(report, /*abridged=*/false);
  std::vector<std::string> heading;
  for (const Layout::Field& field : layout.heading()) {
    heading.push_back(markdown_title(field.name) + " = " + markdown_text(field.first));
  }
  if (!heading.empty() && report.columns.empty()) out.write(joined(heading, "; ") + "\n\n");

  std::string line = "|";
  std::string alignments = "|";
  for (const Layout::Field& field : layout.body()) {
    line += fmt::format(" {} |", markdown_title(field.name));
    alignments += field.numeric ? "--:|" : ":--|";
  }
  out.write(line + '\n' + alignments + '\n');
  layout.for_each_row([&](const Layout::Cells& cells) {
    line.clear();
    for (std::size_t j = 0; j < cells.size(); ++j) {
      line.append("| ").append(layout.body()[j].numeric ? cells[j] : markdown_text(cells[j])) += ' ';
    }
    out.write(line += "|\n");
  });
}

}  // namespace antiphon::cli
