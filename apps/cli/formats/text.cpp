#include <fmt/format.h>

#include <algorithm>

#include "cli/formats/formats.hpp"
#include "cli/formats/layout.hpp"

namespace antiphon::cli {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t gap = 2;

std::string heading_of(const Layout& layout) {
  std::string lines;
  std::size_t used = 0;
  for (const Layout::Field& field : layout.heading()) {
    const std::string item = field.name + " = " + field.first;
    const bool fits = used + 3 + width(item) <= page_width;
    if (used > 0) lines += fits ? "   " : "\n";
    used = (used > 0 && fits ? used + 3 : 0) + width(item);
    lines += item;
  }
  return lines.empty() ? lines : lines + "\n\n";
}

/// One row that is too wide for the page reads better downward.
void write_downward(const Layout& layout, commands::Destination& out) {
  std::size_t widest = 0;
  for (const Layout::Field& field : layout.body()) widest = std::max(widest, field.name.size());
  for (const Layout::Field& field : layout.body()) {
    out.write(fmt::format("{:{}}{}\n", field.name, widest + gap, field.first));
  }
}

}  // namespace

void write_text(const Rows& rows, int digits, commands::Destination& out) {
  const Layout layout(rows, digits);
  Layout::Cells names;
  Layout::Cells rules;
  std::size_t total = 0;
  for (const Layout::Field& field : layout.body()) {
    names.push_back(field.name);
    total += rules.emplace_back(std::max(field.width, field.name.size()), '-').size() + gap;
  }
  out.write(heading_of(layout));
  if (rows.size() == 1 && total > page_width) return write_downward(layout, out);

  const auto compose = [&](const Layout::Cells& cells, std::string& line) {
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const std::size_t spare = rules[j].size() - std::min(rules[j].size(), width(cells[j]));
      const std::size_t before = layout.body()[j].numeric ? spare : 0;
      line.append(before, ' ').append(cells[j]).append(spare - before + gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1) += '\n';
  };
  std::string top;
  compose(names, top);
  compose(rules, top);
  out.write(top);
  layout.write_rows(out, compose);
}

}  // namespace antiphon::cli
