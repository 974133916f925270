#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/formats/formats.hpp"
#include "cli/formats/layout.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

/// What LaTeX with no packages reads as markup, prints as something else, or does not know.
constexpr auto escapes = std::to_array<Spelling>({
    {"\\", R"(\textbackslash{})"},
    {"{", R"(\{)"},
    {"}", R"(\})"},
    {"$", R"(\$)"},
    {"&", R"(\&)"},
    {"#", R"(\#)"},
    {"%", R"(\%)"},
    {"_", R"(\_)"},
    {"~", R"(\textasciitilde{})"},
    {"^", R"(\textasciicircum{})"},
    {"<", R"(\textless{})"},
    {">", R"(\textgreater{})"},
    {"|", R"(\textbar{})"},
    {"[", "{[}"},
    {"]", "{]}"},
    {"*", "{*}"},
    {"`", R"(\`{})"},
    {"--", "-{}-{}"},
    {"α", R"($\alpha$)"},
    {"β", R"($\beta$)"},
    {"θ", R"($\theta$)"},
    {"λ", R"($\lambda$)"},
    {"σ", R"($\sigma$)"},
    {"≥", R"($\geq$)"},
    {"≤", R"($\leq$)"},
    {"−", "$-$"},
    {"≈", R"($\approx$)"},
    {"∞", R"($\infty$)"},
});

constexpr auto symbols = std::to_array<Spelling>({
    {"theta", R"($\theta$)"},
    {"lambda", R"($\lambda$)"},
    {"alpha", R"($\alpha$)"},
    {"sigma", R"($\sigma$)"},
    {"gamma", R"($\gamma_r$)"},
    {"p0", "$p_0$"},
    {"p1", "$p_1$"},
    {"shannon", "Shannon"},
    {"asymptotic N", "asymptotic $N$"},
    {"p value", "$p$-value"},
    {"ci low", "CI low"},
    {"ci high", "CI high"},
});

std::string escape(std::string_view cell) {
  std::string escaped;
  while (!cell.empty()) {
    const auto* const found =
        std::ranges::find_if(escapes, [&](const Spelling& each) { return cell.starts_with(each.first); });
    const bool plain = found == escapes.end();
    escaped += plain ? cell.substr(0, 1) : found->second;
    cell.remove_prefix(plain ? 1 : found->first.size());
  }
  return escaped;
}

std::string number(std::string_view cell) {
  if (cell.ends_with("inf")) return cell.starts_with('-') ? R"($-\infty$)" : R"($\infty$)";
  const std::size_t mark = cell.find('e');
  if (mark == std::string_view::npos)
    return cell.starts_with('-') ? fmt::format("${}$", cell) : std::string(cell);
  const Count exponent = text::to_count(cell.substr(mark + 1)).value_or(0);
  return fmt::format(R"(${} \times 10^{{{}}}$)", cell.substr(0, mark), exponent);
}

std::string content(const Layout::Field& field, std::string_view cell) {
  return field.numeric ? number(cell) : escape(cell);
}

std::string title(std::string_view name) {
  auto [words, unit] = title_of(name);
  const auto* const symbol = std::ranges::find(symbols, words, &Spelling::first);
  if (symbol != symbols.end()) {
    words = symbol->second;
  } else if (words.size() == 1) {
    words = '$' + words + '$';
  }
  if (unit.ends_with('2')) unit.replace(unit.size() - 1, 1, "$^2$");
  return unit.empty() ? words : fmt::format("{} ({})", words, unit);
}

}  // namespace

void write_latex(const Rows& rows, int digits, commands::Destination& out) {
  const Layout layout(rows, digits);
  std::vector<std::string> heading;
  for (const Layout::Field& field : layout.heading()) {
    heading.push_back(title(field.name) + " = " + content(field, field.first));
  }
  std::vector<std::string> titles;
  std::string alignments;
  for (const Layout::Field& field : layout.body()) {
    titles.push_back(title(field.name));
    alignments += field.numeric ? 'r' : 'l';
  }

  out.write("\\begin{table}\n\\centering\n");
  if (!heading.empty()) out.write(fmt::format("\\caption{{{}}}\n", fmt::join(heading, "; ")));
  out.write(fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline\n", alignments,
                        fmt::join(titles, " & ")));
  layout.write_rows(out, [&](const Layout::Cells& cells, std::string& line) {
    for (std::size_t j = 0; j < cells.size(); ++j) {
      line.append(j == 0 ? "" : " & ").append(content(layout.body()[j], cells[j]));
    }
    line += " \\\\\n";
  });
  out.write("\\hline\n\\end{tabular}\n\\end{table}\n");
}

}  // namespace antiphon::cli
