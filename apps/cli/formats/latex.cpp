// Tables that fit the page of LaTeX's article class at 10, 11 or 12 pt. Widths are in ems.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "cli/formats/layout.hpp"
#include "cli/formats/tex.hpp"

namespace antiphon::cli {
namespace {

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

Tex content(const Field& field, std::string_view cell) {
  return field.numeric ? tex_number(cell) : tex_text(cell);
}

Tex caption(std::string_view subject, const Layout& layout) {
  Tex whole{std::string(subject), 0.5 * static_cast<double>(subject.size())};
  std::string_view separator = " (";
  for (const Field& field : layout.heading) {
    if (goes_without_saying(field.name, field.first)) continue;
    whole += tex_text(std::exchange(separator, "; "));
    whole += tex_title(field.name, HUGE_VAL).front();
    whole += field.numeric ? Tex{"~=~", 1.5} : tex_text(field.name == "channel" ? " " : ": ");
    whole += content(field, field.first);
  }
  return whole += tex_text(separator == "; " ? ")." : ".");
}

/// The lines that text takes at most: any two successive ones hold more than one full line.
double lines_of(const Tex& text, double line) {
  return text.ems <= line ? 1 : std::ceil(2 * text.ems / line);
}

struct TexColumn {
  std::string_view name;
  char alignment;
  double cell_width = 0;  ///< in the present block of rows
  double width = 0;       ///< with its title and its gap
  Row title{};
};

/// Writes blocks of rows as tabulars, and begins a new float whenever a page is full.
class Floats {
 public:
  Floats(Tex caption, std::vector<TexColumn> columns, Destination& out)
      : caption_(std::move(caption)), columns_(std::move(columns)), out_(out), all_(columns_.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    // A last column, of the rows' numbers, is shown only where it is needed.
    columns_.push_back({"row", 'r'});
  }

  void add(const Row& row) {
    if (size_ == block_rows) write_block();
    Row& kept = rows_[size_++];
    kept.resize(columns_.size());
    std::copy(row.begin(), row.end(), kept.begin());
  }

  void finish() {
    write_block();
    out_.write("\\end{table}\n");
  }

 private:
  std::span<Row> block() { return {rows_.data(), size_}; }

  /// The rows go in the loosest style that fits. If none does, the columns are shared among several
  /// tabulars, each of which repeats the columns that tell the rows apart.
  void write_block() {
    bool changed = style_ == nullptr;
    for (const std::size_t j : all_) changed = measure_cells(j) || changed;
    for (std::size_t i = 0; changed && i < styles.size(); ++i) {
      style_ = &styles[i];
      for (const std::size_t j : all_) set_title(j);
      if (width_of(all_) <= style_->line) break;
    }
    const Positions keys = width_of(all_) <= style_->line ? all_ : key_columns();
    Positions shown = keys;
    for (const std::size_t j : all_) {
      if (std::count(keys.begin(), keys.end(), j) > 0) continue;
      if (width_of(shown) + columns_[j].width > style_->line) write_tabular(std::exchange(shown, keys));
      shown.push_back(j);
    }
    write_tabular(shown);
    written_ += std::exchange(size_, 0);
  }

  /// Tells whether the width differs from that in the block before.
  bool measure_cells(std::size_t j) {
    double ems = 0;
    for (const Row& row : block()) ems = std::max(ems, row[j].ems);
    ems = std::min(ems, widest_column);
    return std::exchange(columns_[j].cell_width, ems) != ems;
  }

  void set_title(std::size_t j) {
    TexColumn& column = columns_[j];
    column.title = tex_title(column.name, style_->breaks_titles ? column.cell_width : HUGE_VAL);
    double ems = column.cell_width;
    for (const Tex& line : column.title) ems = std::max(ems, line.ems);
    column.width = ems + style_->column_gap;
  }

  double width_of(const Positions& shown) const {
    double ems = 0;
    for (const std::size_t j : shown) ems += columns_[j].width;
    return ems;
  }

  /// The fewest leading columns in which all the rows differ, or the rows' numbers if those would take a
  /// third of a line.
  Positions key_columns() {
    std::size_t last = 0;
    for (std::size_t a = 0; a < size_; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        std::size_t j = 0;
        while (j + 1 < all_.size() && rows_[a][j].source == rows_[b][j].source) ++j;
        last = std::max(last, j);
      }
    }
    Positions keys = all_;
    keys.resize(last + 1);
    if (width_of(keys) <= style_->line / 3) return keys;
    for (std::size_t i = 0; i < size_; ++i) rows_[i].back() = tex_number(fmt::to_string(written_ + i + 1));
    measure_cells(all_.size());
    set_title(all_.size());
    return {all_.size()};
  }

  void begin_float() {
    // LaTeX holds back only so many floats: 18 in its older releases.
    constexpr int most_waiting = 12;
    const bool first = floats_ == 0;
    if (!first) text_ += floats_ % most_waiting == 0 ? "\\end{table}\n\\clearpage\n" : "\\end{table}\n";
    text_ += "\\begin{table}\n\\centering\n";
    text_ += first ? "\\caption{" + caption_.source + "}\n"
                   : "\\addtocounter{table}{-1}\\caption[]{(continued)}\n";
    lines_left_ = page_lines - 1 - (first ? lines_of(caption_, styles.front().line) : 1);
    ++floats_;
  }

  void write_tabular(const Positions& shown) {
    const auto after = [&](std::size_t j) -> std::string_view {
      return j == shown.back() ? " \\\\\n" : " & ";
    };
    std::string top = std::string(style_->commands) + "\\begin{tabular}{";
    std::size_t title_lines = 0;
    for (const std::size_t j : shown) {
      top += columns_[j].alignment;
      title_lines = std::max(title_lines, columns_[j].title.size());
    }
    top += "}\n\\hline\n";
    for (std::size_t from_end = title_lines; from_end > 0; --from_end) {
      for (const std::size_t j : shown) {
        const Row& title = columns_[j].title;
        if (title.size() >= from_end) top += title[title.size() - from_end].source;
        top += after(j);
      }
    }
    top += "\\hline\n";
    constexpr std::string_view bottom = "\\hline\n\\end{tabular}\n";
    const auto top_lines = static_cast<double>(title_lines + 1);

    // Rows that could stay together do. A change of size must not reach the next tabular either.
    const bool resized = std::exchange(last_commands_, style_->commands) != style_->commands;
    text_.clear();
    if (resized || top_lines + static_cast<double>(size_) > lines_left_) {
      begin_float();
    } else {
      text_ += "\\par\\bigskip\n";
    }
    text_ += top;
    lines_left_ -= top_lines;
    for (const Row& row : block()) {
      double lines = 1;
      for (const std::size_t j : shown) lines = std::max(lines, lines_of(row[j], widest_column));
      if (lines > lines_left_) {
        text_ += bottom;
        begin_float();
        text_ += top;
        lines_left_ -= top_lines;
      }
      for (const std::size_t j : shown) {
        if (row[j].ems <= widest_column) {
          text_ += row[j].source;
        } else {
          text_ +=
              fmt::format(R"(\parbox[t]{{{}em}}{{\raggedright {}\strut}})", widest_column, row[j].source);
        }
        text_ += after(j);
      }
      lines_left_ -= lines;
    }
    out_.write(text_ += bottom);
  }

  Tex caption_;
  std::vector<TexColumn> columns_;
  Destination& out_;
  Positions all_;
  std::array<Row, block_rows> rows_;
  std::size_t size_ = 0;     ///< of the present block
  std::size_t written_ = 0;  ///< the rows before it
  const Typesetting* style_ = nullptr;
  std::string_view last_commands_;
  std::string text_;  ///< of the present tabular
  int floats_ = 0;
  double lines_left_ = 0;
};

}  // namespace

void write_latex(const Report& report, Destination& out) {
  const Layout layout(report, report.rows());
  const std::vector<Field>& fields = layout.body;
  // One row of many columns reads better downward.
  constexpr std::size_t most_across = 7;
  const bool downward = report.rows() == 1 && report.chosen.empty() && fields.size() > most_across;
  std::vector<TexColumn> columns;
  columns.reserve(fields.size());
  for (const Field& field : fields) columns.push_back({field.name, field.numeric ? 'r' : 'l'});
  if (downward) columns = {{"quantity", 'l'}, {"value", 'l'}};

  Floats floats(caption(report.caption, layout), std::move(columns), out);
  if (downward) {
    for (const Field& field : fields) {
      if (!goes_without_saying(field.name, field.first))
        floats.add({tex_title(field.name, HUGE_VAL).front(), content(field, field.first)});
    }
  } else {
    Row row(fields.size());
    const auto take = [&](std::size_t j, const Cell& cell) {
      row[j] = content(fields[j], fields[j].notation(cell));
    };
    report.scan(layout.columns, report.rows(), take, [&] { floats.add(row); });
  }
  floats.finish();
}

}  // namespace antiphon::cli
