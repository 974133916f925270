#include "cli/plot/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "cli/formats/cells.hpp"
#include "cli/plot/axes.hpp"

namespace antiphon::cli {
namespace {

using commands::Style;

/// Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
constexpr std::array<std::string_view, 7> colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                                  "#E69F00", "#56B4E9", "#000000"};
constexpr std::array<std::string_view, 6> dashes{"solid", "(8,7)", "(1,6)", "(12,7,1,7)", "(4,10)", "(16,6)"};
constexpr std::string_view neutral = "lc rgb '#555555'";

/// Between single quotes gnuplot expands nothing, and only a line's end or a quote can get out.
std::string in_quotes(std::string_view text) {
  std::string literal = "'";
  for (const char c : printable(text)) literal += c == '\'' ? "’" : std::string(1, c);
  return literal + "' noenhanced";
}

std::string_view terminal(Medium medium) {
  switch (medium) {
    case Medium::svg:
      return "svg size 760,440 dynamic font 'sans-serif,14' background 'white' rounded";
    case Medium::png:
      return "pngcairo size 1520,880 font 'sans,10' fontscale 2 linewidth 2 pointscale 2 dashlength 1 "
             "rounded";
    case Medium::pdf:
      return "pdfcairo size 16cm,9.3cm font 'sans,11' linewidth 0.75 pointscale 0.6 rounded";
    default:
      return "dumb size 80,26 nofeed noenhanced";
  }
}

std::string axis_settings(char letter, const Axis& axis, Medium medium) {
  std::string lines = fmt::format("set {}label {}\n", letter, in_quotes(axis.label));
  if (!axis.logarithmic) return lines;
  lines += fmt::format("set logscale {}\n", letter);
  // Once the labels skip decades, the minor marks crowd into a smudge.
  if (axis.to > 1e8 * axis.from) lines += fmt::format("unset m{}tics\n", letter);
  const bool powers =
      medium != Medium::terminal && axis.to >= 1000 * axis.from && (axis.from < 1 || axis.to > 1e4);
  return lines + fmt::format("set format {} '{}'\n", letter, powers ? "10^{%T}" : "%g");
}

std::string x_range(const Axis& x) {
  // A single value sits in the middle, and points at the ends need a little room.
  const double span = x.logarithmic ? std::log(x.to) - std::log(x.from) : x.to - x.from;
  const double margin = span == 0 ? std::max(std::abs(x.from) / 2, x.whole ? 1.0 : 0.0)
                        : x.whole ? span / 50
                                  : 0;
  const double from = x.logarithmic ? x.from / std::exp(margin) : x.from - margin;
  const double to = x.logarithmic ? x.to * std::exp(margin) : x.to + margin;
  return fmt::format("set xrange [{:.17e}:{:.17e}]\n{}", from, to,
                     x.whole && !x.logarithmic && to - from < 10 ? "set xtics 1\n" : "");
}

/// Turns curves into the clauses of one `plot` command and the data that follow it.
class Drawing {
 public:
  Drawing(const Figure& figure, Medium medium) : figure_(figure), coloured_(medium != Medium::terminal) {
    for (const Style style : {Style::band, Style::line, Style::points}) {
      for (const Curve& curve : figure.curves) {
        if (figure.layers[curve.layer].style == style) draw(curve);
      }
    }
    for (const Curve& curve : figure.curves) add("1:2 with points pt 7 ps 0.9", colour(curve), curve.marks);
    if (coloured_) add_legend();
  }

  std::string command() const {
    if (clauses_.empty()) return "set yrange [0:1]\nplot NaN notitle\n";
    return fmt::format("plot {}\n{}", fmt::join(clauses_, ", \\\n  "), data_);
  }

  /// The bottom of a logarithmic axis, where zeros are drawn.
  double floor() const { return figure_.y.from / 2; }

 private:
  double height(double value) const { return figure_.y.logarithmic && value <= 0 ? floor() : value; }

  bool one_series() const { return figure_.series.size() == 1; }

  std::string colour(std::size_t series, std::size_t layer) const {
    const std::size_t count = figure_.series.size();
    if (count <= colours.size()) {
      const bool own_colour = one_series() && !figure_.layers[layer].label.empty();
      return fmt::format("lc rgb '{}'", colours[own_colour ? layer % colours.size() : series]);
    }
    return fmt::format("lc palette frac {:.4f}",
                       static_cast<double>(series) / static_cast<double>(count - 1));
  }

  std::string colour(const Curve& curve) const {
    if (!coloured_) return "";
    return curve.shared ? std::string(neutral) : colour(curve.series, curve.layer);
  }

  /// Layers of one style are told apart by their dashes or their points.
  std::string stroke(std::size_t layer) const {
    const auto earlier = std::span(figure_.layers).first(layer);
    const Style style = figure_.layers[layer].style;
    const auto rank = static_cast<std::size_t>(std::ranges::count(earlier, style, &commands::Layer::style));
    if (style == Style::band)
      return fmt::format("filledcurves fs transparent solid {} noborder", rank == 0 ? 0.3 : 0.12);
    if (style == Style::points) return fmt::format("points pt {} ps 0.7", 7 - 2 * (rank % 2) - rank / 2 % 2);
    return fmt::format("lines lw 2 dt {}", dashes[rank % dashes.size()]);
  }

  void draw(const Curve& curve) {
    const commands::Layer& layer = figure_.layers[curve.layer];
    const std::string paint = colour(curve);
    // Characters have no colours or dashes, so each curve has an entry of its own in the legend.
    const std::string& series = figure_.series[curve.series];
    const std::string name =
        coloured_ ? "" : series + (series.empty() || layer.label.empty() ? "" : ", ") + layer.label;
    const bool single = curve.samples.size() == 1;
    if (layer.style == Style::band) {
      if (coloured_) add("1:3:4 with " + stroke(curve.layer), paint, curve.samples);
      if (single) add("1:3:(0):($4-$3) with vectors nohead lw 8", paint, curve.samples);
      add("1:3 with lines lw 1", paint, curve.samples, name);
      add("1:4 with lines lw 1", paint, curve.samples);
    } else if (layer.style == Style::points) {
      if (!layer.low.empty()) add("1:3:(0):($4-$3) with vectors nohead lw 1.2", paint, curve.samples);
      add("1:2 with " + stroke(curve.layer), paint, curve.samples, name);
    } else {
      add(single ? "1:2 with points pt 6" : "1:2 with " + stroke(curve.layer), paint, curve.samples, name);
      const bool sparse = figure_.x.whole && !single && curve.samples.size() <= 30;
      if (sparse && coloured_) add("1:2 with points pt 7 ps 0.4", paint, curve.samples);
    }
    if (!std::isnan(curve.level)) {
      const std::array<Sample, 2> ends{
          {{figure_.x.from, curve.level, 0, 0}, {figure_.x.to, curve.level, 0, 0}}};
      add("1:2 with lines lw 1.3 dt (1,9)", paint, ends, coloured_ ? "" : name + ", limit");
    }
  }

  void add(const std::string& how, const std::string& paint, std::span<const Sample> samples,
           const std::string& name = "") {
    if (samples.empty()) return;
    clauses_.push_back(fmt::format("'-' using {} {} title {}", how, paint, in_quotes(name)));
    for (const auto& [x, y, low, high] : samples) {
      data_ += fmt::format("{} {} {} {}\n", x, height(y), height(low), height(high));
    }
    data_ += "e\n";
  }

  void add_entry(std::string_view how, std::string_view paint, const std::string& name) {
    if (!name.empty())
      clauses_.push_back(fmt::format("keyentry with {} {} title {}", how, paint, in_quotes(name)));
  }

  /// Colours name the series and strokes the layers. Of many series, evenly spaced ones are named.
  void add_legend() {
    const std::size_t count = figure_.series.size();
    const std::size_t named = count <= 12 ? count : colours.size();
    for (std::size_t i = 0; i < named && count > 1; ++i) {
      const std::size_t series = i * (count - 1) / (named - 1);
      add_entry("lines lw 4", colour(series, 0), figure_.series[series]);
    }
    const auto any = [&](auto holds) { return std::ranges::any_of(figure_.curves, holds); };
    for (std::size_t layer = 0; layer < figure_.layers.size() && figure_.layers.size() > 1; ++layer) {
      if (!any([&](const Curve& curve) { return curve.layer == layer; })) continue;
      add_entry(stroke(layer), one_series() ? colour(0, layer) : neutral, figure_.layers[layer].label);
    }
    if (any([](const Curve& curve) { return !curve.marks.empty(); })) {
      add_entry("points pt 7 ps 0.9", neutral, figure_.marks_label);
    }
    if (any([](const Curve& curve) { return !std::isnan(curve.level); })) {
      add_entry("lines lw 1.3 dt (1,9)", neutral, symbol(figure_.x.name) + " = ∞");
    }
  }

  const Figure& figure_;
  bool coloured_;
  std::vector<std::string> clauses_;
  std::string data_;
};

}  // namespace

std::string gnuplot_script(const Figure& figure, Medium medium) {
  const Drawing drawing(figure, medium);
  const bool one_layer = figure.layers.size() == 1 && !figure.layers[0].label.empty();
  const std::string title =
      figure.title + (one_layer ? (figure.title.empty() ? "" : ", ") + figure.layers[0].label : "");
  std::string script =
      fmt::format("set encoding utf8\nset terminal {}\nset title {}\n", terminal(medium), in_quotes(title));
  script += axis_settings('x', figure.x, medium) + axis_settings('y', figure.y, medium) + x_range(figure.x);
  script += figure.y.logarithmic
                ? fmt::format("set yrange [{:.17e}:{:.17e}]\n", drawing.floor(), figure.y.to * 1.5)
                : "set yrange [*<0:1e-300<*]\n";
  script += "set clip two\nset border 3\nset tics nomirror out scale 0.6,0.3\n";
  if (medium == Medium::terminal) {
    script += "set key below vertical Left reverse\nunset ylabel\nset tics scale 0\n";
    script += fmt::format("set title {}\n", in_quotes(figure.y.label + (title.empty() ? "" : ": ") + title));
  } else {
    // A ramp that grows steadily lighter reads in grey and to every eye.
    script +=
        "set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#D8C21A')\nunset "
        "colorbox\n"
        "set grid lc rgb '#E6E6E6' lw 0.7 dt solid lt 1\n"
        "set key outside right top Left reverse samplen 2.5 spacing 1.25 noenhanced\n";
  }
  return script + drawing.command();
}

}  // namespace antiphon::cli
