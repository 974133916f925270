// Tables that fit the page of LaTeX's article class at 10, 11 or 12 pt, with no package.
//
// Widths are in ems, and are upper estimates for the Computer Modern fonts.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "cli/formats/layout.hpp"
#include "commands/framework/lists.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::joined;

/// A piece of LaTeX and its width when it is set on one line.
struct Tex {
  std::string source{};
  double ems = 0;

  Tex& operator+=(const Tex& more) {
    source += more.source;
    ems += more.ems;
    return *this;
  }
};

using Row = std::vector<Tex>;

/// How tightly a table is set. `line` is the least \textwidth of the three sizes, in ems of its font.
struct Typesetting {
  std::string_view commands;
  double line;
  double column_gap;
  bool breaks_titles;
};

constexpr std::array<Typesetting, 3> styles{
    {{"", 32.5, 1.2, false},
     {"", 32.5, 1.2, true},
     {"\\footnotesize\\setlength{\\tabcolsep}{0.4em}\\renewcommand{\\arraystretch}{1.15}\n", 38.5, 0.8,
      true}}};

/// A page holds 37 lines at 12 pt. The rows of one block leave room for a short caption and the titles.
constexpr double page_lines = 36;
constexpr std::size_t block_rows = 28;

/// Wider text is broken into lines. Two such columns just fit the tightest style.
constexpr double widest_column = 18;

/// A caption can stretch its spaces by 13.8 em, so it takes any word that is no wider than this.
constexpr double widest_word = 12;

/// Longer text, such as a list of a thousand values, would fill a page by itself.
constexpr double longest_text = 200;

using Spelling = std::pair<std::string_view, std::string_view>;

template <std::size_t Size>
std::string_view look_up(const std::array<Spelling, Size>& spellings, std::string_view key) {
  const auto* const found = std::ranges::find(spellings, key, &Spelling::first);
  return found == spellings.end() ? "" : found->second;
}

/// What LaTeX reads as markup, prints as something else, or does not know.
// clang-format off
constexpr auto escapes = std::to_array<Spelling>({
    {"\\", R"(\textbackslash{})"}, {"~", R"(\textasciitilde{})"}, {"^", R"(\textasciicircum{})"},
    {"<", R"(\textless{})"}, {">", R"(\textgreater{})"}, {"|", R"(\textbar{})"}, {"`", R"(\`{})"},
    {"{", R"(\{)"}, {"}", R"(\})"}, {"$", R"(\$)"}, {"&", R"(\&)"}, {"#", R"(\#)"}, {"%", R"(\%)"},
    {"_", R"(\_)"}, {"[", "{[}"}, {"]", "{]}"}, {"*", "{*}"},
    {"≥", R"($\geq$)"}, {"≤", R"($\leq$)"}, {"≈", R"($\approx$)"}, {"∞", R"($\infty$)"}, {"−", "$-$"},
    {"×", R"($\times$)"}, {"·", R"($\cdot$)"}, {"±", R"($\pm$)"}, {"µ", R"($\mu$)"}, {"°", R"($^\circ$)"},
    {"²", "$^2$"}, {"–", "--"}, {"’", "'"}, {"…", R"(\dots{})"}, {"\uFFFD", "?"}});

/// The Greek letters from U+0391 and from U+03B1. Those that look like Latin ones have no command.
constexpr std::array<std::string_view, 25> greek_capitals{
    "A", "B", "Gamma", "Delta", "E", "Z", "H", "Theta", "I", "K", "Lambda", "M", "N", "Xi", "O", "Pi", "P",
    "Sigma", "Sigma", "T", "Upsilon", "Phi", "X", "Psi", "Omega"};
constexpr std::array<std::string_view, 25> greek_letters{
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu",
    "xi", "o", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"};

/// The letters from U+00C0 to U+017F that the default font encoding lacks.
constexpr std::u32string_view unknown_latin = U"ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

/// Words in the names of columns.
constexpr auto symbols = std::to_array<Spelling>({
    {"theta", "θ"}, {"lambda", "λ"}, {"alpha", "α"}, {"sigma", "σ"}, {"gamma", "γ"}, {"shannon", "Shannon"},
    {"ci", "CI"}});

constexpr auto captions = std::to_array<Spelling>({
    {"table", "Capacity for each law of the input"},
    {"optimum", "Capacity at the best link probability"},
    {"gamma", "Overlap rates and their dispersions"},
    {"scaling", "Rates of the neuronal rule as $s$ grows with $M$"},
    {"channel", "Law of the channel's output"},
    {"error", "Bounds on the error probability"},
    {"design", "Networks that meet the target error"},
    {"simulate", "Simulated error probability"},
    {"decode", "Nodes decoded from the observed outputs"},
    {"check", "Reported errors against the theory"},
    {"recall", "Simulated recall from noisy cues"}});
// clang-format on

double ascii_width(char c) {
  const auto among = [c](std::string_view some) { return some.find(c) != std::string_view::npos; };
  if (among(" .,:;!'ijl-")) return among(" -") ? 0.34 : 0.31;
  if (among("frst()")) return 0.4;
  if (among("0123456789acegoz/")) return 0.5;
  if (among("bdhknpquvxy")) return 0.56;
  return among("MW") ? 1.03 : 0.84;
}

Tex character(const Character& c) {
  constexpr double widest_character = 1.03;
  if (const std::string_view escape = look_up(escapes, c.bytes); !escape.empty())
    return {std::string(escape), widest_character};
  if (c.code < 0x80) return {std::string(c.bytes), ascii_width(c.bytes[0])};
  if (c.code >= 0xC0 && c.code < 0x180 && unknown_latin.find(c.code) == std::u32string_view::npos)
    return {std::string(c.bytes), widest_character};

  // An accent on a Greek vowel is dropped.
  constexpr std::u32string_view accented = U"ΆΈΉΊΌΎΏάέήίόύώϊϋ";
  const std::size_t vowel = accented.find(c.code);
  const char32_t code = vowel == std::u32string_view::npos ? c.code : U"ΑΕΗΙΟΥΩαεηιουωιυ"[vowel];
  const std::string_view name = code >= U'Α' && code <= U'Ω'   ? greek_capitals[code - U'Α']
                                : code >= U'α' && code <= U'ω' ? greek_letters[code - U'α']
                                                               : "";
  if (!name.empty()) return {fmt::format("${}{}$", name.size() > 1 ? "\\" : "", name), widest_character};
  return {fmt::format("{{[}}U+{:04X}{{]}}", static_cast<unsigned>(code)), 6};
}

/// Text that prints as itself. A long word may break, after punctuation if it has any.
Tex escape(std::string_view cell) {
  Tex escaped;
  double word = 0;
  while (!cell.empty() && escaped.ems < longest_text) {
    const Character next = take_character(cell);
    const Tex piece = character(next);
    if (word + piece.ems > widest_word) {
      escaped.source += "\\allowbreak{}";
      word = 0;
    }
    escaped += piece;
    word = next.code == ' ' ? 0 : word + piece.ems;
    if (next.code == '-' && cell.starts_with('-')) escaped.source += "{}";
    const bool punctuation = next.code == '/' || next.code == ',' || next.code == '_';
    if (punctuation && word > widest_word / 2) word = widest_word;
  }
  return cell.empty() ? escaped : escaped += escape("…");
}

Tex set_number(std::string_view cell) {
  const bool negative = cell.starts_with('-');
  Tex set = negative ? Tex{"-", 0.78} : Tex{};
  cell.remove_prefix(negative ? 1 : 0);
  // A round integer such as 2500000 reads better as a power.
  auto [mantissa, exponent] = as_power(cell, 2);
  // 0.482 reads better than 4.82 × 10⁻¹, and has the same digits.
  if (exponent != 0 && std::abs(exponent) <= 2) {
    const int decimals = std::max(static_cast<int>(mantissa.size()) - 2, 0) - std::exchange(exponent, 0);
    mantissa = fmt::format("{:.{}f}", text::to_real(cell).value_or(0), std::max(decimals, 0));
  }
  if (cell == "inf") {
    set += {"\\infty", 1};
  } else {
    for (const char c : mantissa) set += {{c}, ascii_width(c)};
  }
  if (exponent != 0) {
    if (!mantissa.empty()) set += {" \\times ", 1.25};
    const std::string raised = std::to_string(exponent);
    set += {"10^{" + raised + "}", 1.3 + 0.45 * static_cast<double>(raised.size())};
  }
  if (negative || exponent != 0 || cell == "inf") set.source = '$' + set.source + '$';
  return set;
}

Tex content(const Layout::Field& field, std::string_view cell) {
  return field.numeric ? set_number(cell) : escape(cell);
}

/// The words of a column's title, on lines no wider than `ems` where they allow it.
Row title(std::string_view name, double ems) {
  const auto [words, unit] = title_of(name);
  Row pieces;
  for (const std::string_view word : text::split(words, ' ')) {
    const std::string_view symbol = look_up(symbols, word);
    Tex& piece = pieces.emplace_back(escape(symbol.empty() ? word : symbol));
    // One letter, perhaps with an index, is a variable.
    if (!word.empty() && word.find_first_not_of("0123456789", 1) == std::string_view::npos) {
      const std::string index = word.size() == 1 ? "" : fmt::format("_{{{}}}", word.substr(1));
      piece = {fmt::format("${}{}$", word[0], index), piece.ems + 0.2};
    }
  }
  if (!unit.empty()) pieces.push_back(escape("(" + unit.substr(0, 4) + (unit.ends_with('2') ? "²)" : ")")));

  Row lines;
  for (const Tex& piece : pieces) {
    if (!lines.empty() && lines.back().ems + ascii_width(' ') + piece.ems <= ems) {
      (lines.back() += escape(" ")) += piece;
    } else {
      lines.push_back(piece);
    }
  }
  return lines;
}

Tex caption(const Report& report, const Layout& layout) {
  const std::string_view subject = look_up(captions, report.command);
  Tex whole{std::string(subject), 0.5 * static_cast<double>(subject.size())};
  std::string_view separator = " (";
  for (const Layout::Field& field : layout.heading()) {
    if (goes_without_saying(field.name, field.first)) continue;
    whole += escape(std::exchange(separator, "; "));
    whole += title(field.name, HUGE_VAL).front();
    whole += field.numeric ? Tex{"~=~", 1.5} : escape(field.name == "channel" ? " " : ": ");
    whole += content(field, field.first);
  }
  return whole += escape(separator == "; " ? ")." : ".");
}

/// The lines that text takes at most: any two successive ones hold more than one full line.
double lines_of(const Tex& text, double line) {
  return text.ems <= line ? 1 : std::ceil(2 * text.ems / line);
}

struct Heading {
  std::string name;
  char alignment;
};

/// Writes blocks of rows as tabulars, and begins a new float whenever a page is full.
class Floats {
 public:
  Floats(Tex caption, std::vector<Heading> headings, commands::Destination& out)
      : caption_(std::move(caption)), headings_(std::move(headings)), out_(out) {
    headings_.push_back({"row", 'r'});
  }

  /// The rows go in the loosest style that fits. If none does, the columns are shared among several
  /// tabulars, each of which repeats the columns that tell the rows apart.
  void add(std::vector<Row> rows) {
    for (Row& row : rows) row.push_back(set_number(std::to_string(++rows_)));
    std::vector<std::size_t> all(row_numbers());
    std::iota(all.begin(), all.end(), 0);
    for (const Typesetting& style : styles) {
      measure(rows, style);
      if (width_of(all) <= style.line) return add_tabular(rows, all);
    }
    const std::vector<std::size_t> keys = key_columns(rows);
    std::vector<std::size_t> columns = keys;
    for (const std::size_t j : all) {
      if (std::ranges::count(keys, j) > 0) continue;
      if (width_of(columns) + width_of({j}) > style_.line) add_tabular(rows, std::exchange(columns, keys));
      columns.push_back(j);
    }
    add_tabular(rows, columns);
  }

  void end_float() { out_.write("\\end{table}\n"); }

 private:
  /// The position of a last column, shown only where it is needed.
  std::size_t row_numbers() const { return headings_.size() - 1; }

  void measure(const std::vector<Row>& rows, const Typesetting& style) {
    style_ = style;
    widths_.assign(headings_.size(), 0);
    titles_.clear();
    for (std::size_t j = 0; j < headings_.size(); ++j) {
      for (const Row& row : rows) widths_[j] = std::max(widths_[j], std::min(row[j].ems, widest_column));
      titles_.push_back(title(headings_[j].name, style.breaks_titles ? widths_[j] : HUGE_VAL));
      for (const Tex& line : titles_[j]) widths_[j] = std::max(widths_[j], line.ems);
    }
  }

  double width_of(const std::vector<std::size_t>& columns) const {
    double ems = 0;
    for (const std::size_t j : columns) ems += widths_[j] + style_.column_gap;
    return ems;
  }

  /// The fewest leading columns in which all the rows differ, or the rows' numbers if those would take a
  /// third of a line.
  std::vector<std::size_t> key_columns(const std::vector<Row>& rows) const {
    std::vector<std::size_t> keys;
    std::vector<std::string> starts(rows.size());
    while (keys.empty() || std::set(starts.begin(), starts.end()).size() < rows.size()) {
      const std::size_t j = keys.size();
      if (width_of(keys) + width_of({j}) > style_.line / 3) return {row_numbers()};
      for (std::size_t i = 0; i < rows.size(); ++i) starts[i] += rows[i][j].source + '&';
      keys.push_back(j);
    }
    return keys;
  }

  void begin_float() {
    // LaTeX holds back only so many floats: 18 in its older releases.
    constexpr int most_waiting = 12;
    if (floats_ > 0) end_float();
    if (floats_ > 0 && floats_ % most_waiting == 0) out_.write("\\clearpage\n");
    const bool first = floats_++ == 0;
    out_.write("\\begin{table}\n\\centering\n");
    out_.write(first ? "\\caption{" + caption_.source + "}\n"
                     : "\\addtocounter{table}{-1}\\caption[]{(continued)}\n");
    lines_left_ = page_lines - 1 - (first ? lines_of(caption_, styles.front().line) : 1);
  }

  void add_tabular(const std::vector<Row>& rows, const std::vector<std::size_t>& columns) {
    std::string alignments;
    std::size_t title_lines = 0;
    for (const std::size_t j : columns) {
      alignments += headings_[j].alignment;
      title_lines = std::max(title_lines, titles_[j].size());
    }
    std::string top = fmt::format("{}\\begin{{tabular}}{{{}}}\n\\hline\n", style_.commands, alignments);
    std::vector<std::string> cells;
    for (std::size_t from_end = title_lines; from_end > 0; --from_end, cells.clear()) {
      for (const std::size_t j : columns) {
        cells.push_back(titles_[j].size() < from_end ? "" : titles_[j][titles_[j].size() - from_end].source);
      }
      top += joined(cells, " & ") + " \\\\\n";
    }
    top += "\\hline\n";
    const std::string bottom = "\\hline\n\\end{tabular}\n";
    const auto top_lines = static_cast<double>(title_lines + 1);

    // Rows that could stay together do. A change of size must not reach the next tabular either.
    if (top_lines + static_cast<double>(rows.size()) > lines_left_ || last_commands_ != style_.commands) {
      begin_float();
    } else {
      out_.write("\\par\\bigskip\n");
    }
    last_commands_ = style_.commands;
    out_.write(top);
    lines_left_ -= top_lines;
    for (const Row& row : rows) {
      double lines = 1;
      for (const std::size_t j : columns) {
        lines = std::max(lines, lines_of(row[j], widest_column));
        cells.push_back(row[j].ems <= widest_column
                            ? row[j].source
                            : fmt::format(R"(\parbox[t]{{{}em}}{{\raggedright {}\strut}})", widest_column,
                                          row[j].source));
      }
      if (lines > lines_left_) {
        out_.write(bottom);
        begin_float();
        out_.write(top);
        lines_left_ -= top_lines;
      }
      out_.write(joined(cells, " & ") + " \\\\\n");
      cells.clear();
      lines_left_ -= lines;
    }
    out_.write(bottom);
  }

  Tex caption_;
  std::vector<Heading> headings_;
  commands::Destination& out_;
  Typesetting style_{};
  std::string_view last_commands_;
  std::vector<double> widths_;
  std::vector<Row> titles_;
  std::size_t rows_ = 0;
  int floats_ = 0;
  double lines_left_ = 0;
};

}  // namespace

void write_latex(const Report& report, commands::Destination& out) {
  const Layout layout(report, /*abridged=*/false);
  const std::vector<Layout::Field>& fields = layout.body();
  // One row of many columns reads better downward.
  constexpr std::size_t most_across = 7;
  const bool downward = report.spool.rows() == 1 && report.columns.empty() && fields.size() > most_across;
  std::vector<Heading> headings;
  std::vector<Row> block;
  for (const Layout::Field& field : fields) {
    headings.push_back({field.name, field.numeric ? 'r' : 'l'});
    if (downward && !goes_without_saying(field.name, field.first))
      block.push_back({title(field.name, HUGE_VAL).front(), content(field, field.first)});
  }
  if (downward) headings = {{"quantity", 'l'}, {"value", 'l'}};

  Floats floats(caption(report, layout), headings, out);
  if (!downward) {
    layout.for_each_row([&](const Layout::Cells& cells) {
      if (block.size() == block_rows) floats.add(std::exchange(block, {}));
      Row& row = block.emplace_back();
      for (std::size_t j = 0; j < cells.size(); ++j) row.push_back(content(fields[j], cells[j]));
    });
  }
  floats.add(std::move(block));
  floats.end_float();
}

}  // namespace antiphon::cli
