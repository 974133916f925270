#include "cli/plot/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

/// The least step of 1, 2 or 5 times a power of ten that leaves a narrow axis at most five labels.
double tick_step(double extent) {
  const double power = std::pow(10, std::floor(std::log10(extent / 4)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= extent / 4) return factor * power;
  }
  return 10 * power;
}

}  // namespace

/// Between single quotes gnuplot expands nothing, and only a line's end or a quote can get out.
std::string in_quotes(std::string_view text) {
  std::string literal = "'";
  for (const char c : printable(text)) literal += c == '\'' ? "’" : std::string(1, c);
  return literal + "'";
}

std::string title_text(const std::vector<std::string>& items, std::size_t characters) {
  std::vector<std::string> lines = wrap(items, ", ", characters);
  for (std::string& line : lines) line = in_quotes(line);
  return (lines.empty() ? "''" : commands::joined(lines, R"(."\n".)")) + " noenhanced";
}

std::string terminal(Medium medium, double width, double height) {
  // A page of PDF is as wide as the text of a journal, and PNG has two pixels for one.
  constexpr double centimetres = 16 / page_width;
  std::string line = "set encoding utf8\nset terminal ";
  if (medium == Medium::terminal) return line + "dumb size 80,26 nofeed noenhanced\n";
  if (medium == Medium::png) {
    line += fmt::format("pngcairo size {:.0f},{:.0f} ", 2 * width, 2 * height);
    return line + "font 'sans,10' fontscale 2 linewidth 2 pointscale 2 dashlength 1 rounded\n";
  }
  if (medium == Medium::pdf) {
    line += fmt::format("pdfcairo size {:.1f}cm,{:.1f}cm ", centimetres * width, centimetres * height);
    return line + "font 'sans,11' linewidth 0.75 pointscale 0.6 rounded\n";
  }
  line += fmt::format("svg size {:.0f},{:.0f} ", width, height);
  return line + "dynamic font 'sans-serif,14' background 'white' rounded\n";
}

std::string axis_settings(std::string_view name, const Axis& axis, Medium medium) {
  std::string lines = fmt::format("set {}label {} noenhanced\n", name, in_quotes(axis.label));
  if (!axis.logarithmic) return lines;
  lines += fmt::format("set logscale {}\n", name);
  // Once the labels skip decades, the minor marks crowd into a smudge.
  if (axis.to > 1e8 * axis.from) lines += fmt::format("unset m{}tics\n", name);
  const bool powers =
      medium != Medium::terminal && axis.to >= 1000 * axis.from && (axis.from < 1 || axis.to > 1e4);
  return lines + fmt::format("set format {} '{}'\n", name, powers ? "10^{%T}" : "%g");
}

/// gnuplot reads a number with no point or exponent as an integer, which a large one overflows.
std::string range(std::string_view name, double from, double to) {
  return fmt::format("set {}range [{:#}:{:#}]\n", name, from, to);
}

/// The maps stand two abreast, and share one colour bar.
std::string heat_map_script(const Figure& figure, Medium medium) {
  const std::size_t columns = std::min<std::size_t>(figure.maps.size(), 2);
  const std::size_t rows = (figure.maps.size() + columns - 1) / columns;
  // Room for the titles above, the labels to the left and below, and the bar to the right.
  constexpr double above = 75, left = 90, below = 75, right = 125, between = 110, row_height = 350;
  const double height = above + below + row_height * static_cast<double>(rows) - between;
  std::string lines = terminal(medium, page_width, height) + std::string(palette);
  lines += axis_settings("x", figure.x, medium) + range("x", figure.x.from, figure.x.to);
  lines += axis_settings("y", figure.y, medium) + range("y", figure.y.from, figure.y.to);

  const Axis& heat = figure.heat;
  double least = heat.from;
  std::string plots;
  for (std::size_t i = 0; i < figure.maps.size(); ++i) {
    plots += fmt::format("\n$map{} << END\n", i + 1);
    for (const HeatMap::Cell& cell : figure.maps[i].cells) {
      const double value = heat.logarithmic ? std::max(cell.value, heat.from) : cell.value;
      least = std::min(least, value);
      plots += fmt::format("{} {} {} {} {}\n", cell.left, cell.right, cell.bottom, cell.top, value);
    }
    plots += fmt::format("END\nset title {}\n", title_text({figure.maps[i].title}, 0));
    plots +=
        fmt::format("plot $map{} using 1:3:1:2:3:4:5 with boxxyerror fs solid lc palette notitle\n", i + 1);
  }
  lines += axis_settings("cb", heat, medium) + range("cb", least < heat.to ? least : 0, heat.to);
  lines += fmt::format("set colorbox user origin screen {:.3f},{:.3f} size screen 0.02,{:.3f}\n",
                       1 - (right - 15) / page_width, below / height, (row_height - between) / height);
  lines += "set tics nomirror out scale 0.6,0.3\n";
  if (columns > 1 && !figure.x.logarithmic)
    lines += fmt::format("set xtics {:#}\n", tick_step(figure.x.to - figure.x.from));
  lines += fmt::format(
      "set multiplot layout {},{} title {} margins {:.3f},{:.3f},{:.3f},{:.3f} spacing {:.3f},{:.3f}\n", rows,
      columns, title_text(figure.title, 90), left / page_width, 1 - right / page_width, below / height,
      1 - above / height, between / page_width, between / height);
  return lines + "\n# Each line is a cell: its left, right, bottom and top, and its value." + plots +
         "unset multiplot\n";
}

}  // namespace antiphon::cli
