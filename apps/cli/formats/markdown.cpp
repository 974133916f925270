#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/layout.hpp"

namespace antiphon::cli {
namespace {

std::string escape(std::string_view cell) {
  constexpr std::string_view markup = R"(\`*_[]<>|&~$^)";
  std::string escaped;
  for (const char c : cell) {
    if (markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string title(std::string_view name) {
  auto [words, unit] = title_of(name);
  if (unit.ends_with('2')) unit.replace(unit.size() - 1, 1, "²");
  return unit.empty() ? words : fmt::format("{} ({})", words, unit);
}

}  // namespace

void write_markdown(const Rows& rows, int digits, commands::Destination& out) {
  const Layout layout(rows, digits);
  std::vector<std::string> heading;
  for (const Layout::Field& field : layout.heading()) {
    heading.push_back(title(field.name) + " = " + escape(field.first));
  }
  if (!heading.empty()) out.write(fmt::format("{}\n\n", fmt::join(heading, "; ")));

  std::string titles = "|";
  std::string alignments = "|";
  for (const Layout::Field& field : layout.body()) {
    titles += fmt::format(" {} |", title(field.name));
    alignments += field.numeric ? "--:|" : ":--|";
  }
  out.write(titles + '\n' + alignments + '\n');
  layout.write_rows(out, [&](const Layout::Cells& cells, std::string& line) {
    for (std::size_t j = 0; j < cells.size(); ++j) {
      line.append("| ").append(layout.body()[j].numeric ? cells[j] : escape(cells[j])) += ' ';
    }
    line += "|\n";
  });
}

}  // namespace antiphon::cli
