#include "cli/formats/formats.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// In the order of Format.
constexpr std::array<std::string_view, 5> names{"text", "csv", "json", "markdown", "latex"};
constexpr std::array<std::string_view, 5> endings{".txt", ".csv", ".json", ".md", ".tex"};

Format find_in(const std::array<std::string_view, 5>& words, std::string_view word) {
  const auto* const found = std::ranges::find(words, word);
  return found == words.end() ? Format::text : static_cast<Format>(found - words.begin());
}

}  // namespace

std::vector<std::string> format_names() { return {names.begin(), names.end()}; }

Format format_named(std::string_view name) { return find_in(names, name); }

Format format_of_file(const std::string& path) {
  const std::string ending = text::lower_case(std::filesystem::path(path).extension().string());
  if (ending == ".pdf" || ending == ".png" || ending == ".svg")
    commands::refuse("--output {} names a picture, which --plot draws; -o writes the table", path);
  if (ending == ".xlsx" || ending == ".xls" || ending == ".ods")
    commands::refuse("--output {} names a workbook; write a .csv file, which spreadsheets open", path);
  return find_in(endings, ending);
}

void check_digits(Count digits) {
  if (digits < 1 || digits > 17) commands::refuse("--digits {} is not between 1 and 17", digits);
}

void write(Format format, const Rows& rows, int digits, commands::Destination& out) {
  switch (format) {
    case Format::text:
      return write_text(rows, digits, out);
    case Format::csv:
      return write_csv(rows, out);
    case Format::json:
      return write_json(rows, out);
    case Format::markdown:
      return write_markdown(rows, digits, out);
    case Format::latex:
      return write_latex(rows, digits, out);
  }
}

}  // namespace antiphon::cli
