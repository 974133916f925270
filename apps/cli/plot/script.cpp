#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "cli/formats/cells.hpp"
#include "cli/plot/gnuplot.hpp"

namespace antiphon::cli {
namespace {

using commands::joined;
using commands::Layer;
using commands::Style;

/// Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
constexpr std::array<std::string_view, colour_count> colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                                             "#E69F00", "#56B4E9", "#000000"};
/// gnuplot's point types: filled and open circles, squares, triangles and diamonds, then crosses and stars.
constexpr std::array<int, marker_count> markers{7, 4, 9, 12, 6, 5, 8, 13, 2, 1, 3, 15};
constexpr std::array<std::string_view, 10> dashes{"solid",      "(8,7)",     "(1,6)",          "(12,7,1,7)",
                                                  "(4,10)",     "(20,6)",    "(12,6,1,6,1,6)", "(1,6,1,14)",
                                                  "(6,6,6,16)", "(20,6,6,6)"};
constexpr std::string_view neutral = "lc rgb '#555555'";

/// A ramp that grows steadily lighter reads in grey and to every eye.
constexpr std::string_view palette =
    "set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#D8C21A')\n";

/// Sizes are in the pixels of an SVG picture, where a character is about 8 wide and a legend's line 22 high.
constexpr double page_width = 760;
constexpr double page_height = 440;
constexpr double character_width = 8;
constexpr double line_height = 22;

/// Between single quotes gnuplot expands nothing, and only a line's end or a quote can get out.
std::string in_quotes(std::string_view text) {
  std::string literal = "'";
  for (const char c : printable(text)) literal += c == '\'' ? "’" : std::string(1, c);
  return literal + "'";
}

/// The items of a title, on lines of at most so many characters.
std::string title_text(const std::vector<std::string>& items, std::size_t characters) {
  std::vector<std::string> lines = wrap(items, ", ", characters);
  for (std::string& line : lines) line = in_quotes(line);
  return (lines.empty() ? "''" : joined(lines, R"(."\n".)")) + " noenhanced";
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

double position(const Axis& axis, double value) { return axis.logarithmic ? std::log(value) : value; }

double extent(const Axis& axis) { return position(axis, axis.to) - position(axis, axis.from); }

/// Turns curves into blocks of data and the clauses of one `plot` command.
class Curves {
 public:
  Curves(const Figure& figure, Medium medium)
      : figure_(figure), medium_(medium), coloured_(medium != Medium::terminal), x_(figure.x) {
    for (const Style style : {Style::x_mark, Style::band, Style::line, Style::points}) {
      for (const Curve& curve : figure.curves) {
        if (figure.layers[curve.layer].style == style) draw(curve);
      }
    }
    for (const Curve& curve : figure.curves) {
      add(block(curve, curve.marks), "1:2 with points pt 7 ps 0.9", colour(curve));
    }
    if (coloured_) add_legend();
  }

  std::string script() const {
    std::vector<std::string> title = figure_.title;
    if (figure_.layers.size() == 1 && !figure_.layers[0].label.empty())
      title.push_back(figure_.layers[0].label);
    std::string lines;
    if (coloured_) {
      lines = page(title) + colour_bar() + "set grid lc rgb '#E6E6E6' lw 0.7 dt solid lt 1\n";
    } else {
      title.insert(title.begin(), figure_.y.label);
      lines = terminal(medium_, 0, 0) + "set key below vertical Left reverse\nset title " +
              title_text(title, 80) + '\n';
    }
    lines += axis_settings("x", x_, medium_) + axis_settings("y", figure_.y, medium_) + x_range();
    lines += figure_.y.logarithmic ? range("y", floor(), figure_.y.to * 1.5) : "set yrange [*<0:1e-300<*]\n";
    lines += "set clip two\nset border 3\nset tics nomirror out scale 0.6,0.3\n" + arrows_;
    if (!coloured_) lines += "unset ylabel\nset tics scale 0\n";
    if (data_.empty()) return lines + "set yrange [0:1]\nplot NaN notitle\n";
    return lines + "\n# Each block has the columns x, y, low and high.\n" + data_ + "\nplot " +
           joined(clauses_, ", \\\n  ") + '\n';
  }

 private:
  /// The canvas, title and legend. A short legend stands beside the axes. A long one goes below them, and the
  /// page grows to hold it.
  std::string page(const std::vector<std::string>& title) const {
    constexpr double sample_width = 60;
    constexpr std::size_t most_beside = 14;
    const double entry = sample_width + character_width * static_cast<double>(longest_entry_);
    const bool beside = entry <= page_width / 3 && entries_ <= most_beside && figure_.ramp_label.empty();
    const double width = std::max(page_width, entry + 2 * sample_width);
    const double columns = std::max(1.0, std::floor((width - sample_width) / entry));
    const double rows = beside ? 0 : std::ceil(static_cast<double>(entries_) / columns);
    const double height = page_height + line_height * rows;
    std::string lines = terminal(medium_, width, height);
    const double room = width - sample_width - (beside && entries_ > 0 ? entry : 0);
    lines += "set title " + title_text(title, static_cast<std::size_t>(room / character_width)) + '\n';
    lines += "set key Left reverse samplen 2.5 spacing 1.25 noenhanced ";
    if (rows == 0) return lines + "outside right top\n";
    // The labels of the x axis take three lines.
    const double top = line_height * rows / height;
    return lines +
           fmt::format("at screen 0.5,{:.3f} center top vertical maxrows {}\nset bmargin at screen {:.3f}\n",
                       top + 0.01, rows, top + 3.2 * line_height / height);
  }

  /// The bar has a step for each colour. If they are many, evenly spaced ones are labelled.
  std::string colour_bar() const {
    if (figure_.ramp_label.empty()) return "";
    constexpr std::size_t most_labels = 12;
    const std::size_t count = figure_.colour_names.size();
    std::vector<std::string> ticks;
    for (std::size_t i = 0; i < count; i += (count + most_labels - 1) / most_labels) {
      ticks.push_back(fmt::format("{} {}", in_quotes(figure_.colour_names[i]), i));
    }
    return fmt::format("{}set palette maxcolors {}\nset cbtics ({})\nset cblabel {} noenhanced\n", palette,
                       count, joined(ticks, ", "), in_quotes(figure_.ramp_label)) +
           range("cb", -0.5, static_cast<double>(count) - 0.5);
  }

  std::string x_range() const {
    // A single value sits in the middle, and points at the ends need a little room.
    const bool points = x_.whole || std::ranges::count(figure_.layers, Style::points, &Layer::style) > 0;
    const double span = extent(x_);
    const double margin = span == 0 ? std::max(std::abs(x_.from) / 2, x_.whole ? 1.0 : 0.0)
                          : points  ? span / 50
                                    : 0;
    const double from = x_.logarithmic ? x_.from / std::exp(margin) : x_.from - margin;
    const double to = x_.logarithmic ? x_.to * std::exp(margin) : x_.to + margin;
    return range("x", from, to) + (x_.whole && !x_.logarithmic && to - from < 10 ? "set xtics 1\n" : "");
  }

  /// Where the arrow of an upper limit ends: a fifteenth of the axis lower.
  double arrow_end(double top) const {
    const Axis& y = figure_.y;
    return y.logarithmic ? top / std::exp(extent(y) / 15) : std::max(0.0, top - y.to / 15);
  }

  /// The foot of a logarithmic axis, where zeros are drawn.
  double floor() const {
    return std::min(figure_.y.from / 2, has_limits_ ? arrow_end(figure_.y.from) : HUGE_VAL);
  }

  double height(double value) const { return figure_.y.logarithmic && value <= 0 ? floor() : value; }

  std::string colour(std::size_t index) const {
    return figure_.ramp_label.empty() ? fmt::format("lc rgb '{}'", colours[index % colour_count])
                                      : fmt::format("lc palette cb {}", index);
  }

  /// With one series, the colours are free to tell the layers apart.
  std::string colour(const Curve& curve) const {
    if (!coloured_) return "";
    if (curve.shared) return std::string(neutral);
    return colour(figure_.series.size() == 1 ? curve.layer : figure_.series[curve.series].colour);
  }

  /// Layers of one style are told apart by their dashes, their points or their shades. `marker` is null
  /// unless the markers tell the series apart.
  std::string stroke(std::size_t layer, const std::size_t* marker = nullptr) const {
    const Style style = figure_.layers[layer].style;
    const auto rank = static_cast<std::size_t>(
        std::ranges::count(std::span(figure_.layers).first(layer), style, &Layer::style));
    if (style == Style::x_mark) return "lines lw 1.5 dt (8,7)";
    if (style == Style::band)
      return fmt::format("filledcurves fs transparent solid {} noborder", rank == 0 ? 0.3 : 0.12);
    if (style == Style::points) return fmt::format("points pt {} ps 0.7", markers[marker ? *marker : rank]);
    return line(marker, fmt::format("lw 2 dt {}", dashes[rank % dashes.size()]));
  }

  static std::string line(const std::size_t* marker, std::string_view how) {
    if (marker == nullptr) return fmt::format("lines {}", how);
    return fmt::format("linespoints {} pt {} ps 0.7 pointnumber 10", how, markers[*marker]);
  }

  /// Drops the points of a long curve that lie within half a pixel of a chord between those that stay. From
  /// each point that stays, the slopes that pass near all the later ones narrow until none is left.
  std::vector<Sample> thinned(const std::vector<Sample>& samples) const {
    constexpr std::size_t few = 200;
    if (samples.size() <= few || medium_ == Medium::script) return samples;
    const Axis& y = figure_.y;
    const double tolerance = (y.logarithmic ? extent(y) : y.to) / (4 * page_height);
    constexpr std::array results{&Sample::y, &Sample::low, &Sample::high};
    std::array<double, 3> least{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    std::array<double, 3> most{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    std::vector<Sample> kept{samples.front()};
    const auto on_chord = [&](const Sample& next) {
      const double run = position(x_, next.x) - position(x_, kept.back().x);
      bool near = run > 0;
      for (std::size_t k = 0; k < results.size(); ++k) {
        const double rise =
            position(y, height(next.*results[k])) - position(y, height(kept.back().*results[k]));
        near = near && !(rise / run < least[k] || rise / run > most[k]);
        least[k] = std::max(least[k], (rise - tolerance) / run);
        most[k] = std::min(most[k], (rise + tolerance) / run);
      }
      return near;
    };
    for (std::size_t i = 1; i < samples.size(); ++i) {
      if (on_chord(samples[i])) continue;
      kept.push_back(samples[i - 1]);
      least.fill(-HUGE_VAL);
      most.fill(HUGE_VAL);
      on_chord(samples[i]);
    }
    kept.push_back(samples.back());
    return kept;
  }

  std::string name_of(const Curve& curve) const {
    std::vector<std::string> words{curve.shared ? "" : figure_.series[curve.series].name,
                                   figure_.layers[curve.layer].label};
    std::erase(words, "");
    return joined(words, ", ");
  }

  void draw(const Curve& curve) {
    const Layer& layer = figure_.layers[curve.layer];
    const std::string paint = colour(curve);
    const std::size_t* const marker =
        marked_ && !curve.shared ? &figure_.series[curve.series].marker : nullptr;
    // Characters have no colours or dashes, so in a terminal each curve has an entry of its own in the
    // legend.
    const std::string name = coloured_ ? "" : name_of(curve);
    const bool single = curve.samples.size() == 1;
    if (layer.style == Style::x_mark) {
      x_.from = std::min(x_.from, x_.logarithmic && curve.level <= 0 ? x_.from : curve.level);
      x_.to = std::max(x_.to, curve.level);
      arrows_ += fmt::format("set arrow from {0:#}, graph 0 to {0:#}, graph 1 nohead lw 1.5 dt (8,7) {1}\n",
                             curve.level, paint);
      return;
    }
    if (layer.style == Style::points) {
      std::vector<Sample> seen;
      std::vector<Sample> limits;
      for (const Sample& sample : curve.samples) {
        const double end = arrow_end(sample.high);
        sample.is_upper_limit() ? limits.push_back({sample.x, sample.high, end, sample.high})
                                : seen.push_back(sample);
      }
      const std::string data = block(curve, seen);
      if (!layer.low.empty()) add(data, "1:3:(0):($4-$3) with vectors nohead lw 1.2", paint);
      add(data, "1:2 with " + stroke(curve.layer, marker), paint, name);
      const std::string tops = block(curve, limits);
      add(tops, "1:4:(0):($3-$4) with " + std::string(arrow), paint, coloured_ ? "" : name + ", upper limit");
      if (marker != nullptr) add(tops, "1:2 with " + stroke(curve.layer, marker), paint);
    } else if (const std::string data = block(curve, thinned(curve.samples)); layer.style == Style::band) {
      if (coloured_) add(data, "1:3:4 with " + stroke(curve.layer), paint);
      if (single) add(data, "1:3:(0):($4-$3) with vectors nohead lw 8", paint);
      add(data, "1:3 with lines lw 1", paint, name);
      add(data, "1:4 with " + line(marker, "lw 1"), paint);
    } else if (single) {
      add(data, fmt::format("1:2 with points pt {}", marker ? markers[*marker] : 6), paint, name);
    } else {
      add(data, "1:2 with " + stroke(curve.layer, marker), paint, name);
      // Dots show that a curve through a few integers has no values between them.
      const bool sparse = x_.whole && curve.samples.size() <= 30;
      if (sparse && coloured_ && !marked_) add(data, "1:2 with points pt 7 ps 0.4", paint);
    }
    if (std::isnan(curve.level)) return;
    add(block(curve, {{x_.from, curve.level, NAN, NAN}, {x_.to, curve.level, NAN, NAN}}),
        "1:2 with " + line(marker, "lw 1.3 dt (1,9)"), paint, coloured_ ? "" : name + ", limit");
  }

  /// Adds a block of data and gives its name, or "" if there is none.
  std::string block(const Curve& curve, const std::vector<Sample>& samples) {
    if (samples.empty()) return "";
    std::string name = fmt::format("$data{}", ++blocks_);
    data_ += fmt::format("# {}\n{} << END\n", in_quotes(name_of(curve)), name);
    for (const auto& [x, y, low, high] : samples) {
      data_ += std::isnan(high) ? fmt::format("{} {}\n", x, height(y))
                                : fmt::format("{} {} {} {}\n", x, height(y), height(low), height(high));
    }
    data_ += "END\n";
    return name;
  }

  void add(const std::string& data, const std::string& how, const std::string& paint,
           const std::string& name = "") {
    if (!data.empty())
      clauses_.push_back(fmt::format("{} using {} {} title {}", data, how, paint, in_quotes(name)));
  }

  void add_entry(std::string_view how, std::string_view paint, const std::string& name) {
    if (name.empty()) return;
    clauses_.push_back(fmt::format("keyentry with {} {} title {}", how, paint, in_quotes(name)));
    ++entries_;
    longest_entry_ = std::max(longest_entry_, width(name));
  }

  void add_legend() {
    const bool one_series = figure_.series.size() == 1;
    for (const Series& series : figure_.series) {
      if (one_series || !figure_.colour_names.empty()) break;
      add_entry(marked_ ? line(&series.marker, "lw 2") : "lines lw 4", colour(series.colour), series.name);
    }
    for (std::size_t i = 0; i < figure_.colour_names.size() && figure_.ramp_label.empty(); ++i) {
      add_entry("lines lw 4", colour(i), figure_.colour_names[i]);
    }
    for (std::size_t i = 0; i < figure_.marker_names.size() && marked_; ++i) {
      add_entry(fmt::format("points pt {} ps 0.7", markers[i]), neutral, figure_.marker_names[i]);
    }
    const auto any = [&](auto holds) { return std::ranges::any_of(figure_.curves, holds); };
    for (std::size_t layer = 0; layer < figure_.layers.size() && figure_.layers.size() > 1; ++layer) {
      if (!any([&](const Curve& curve) { return curve.layer == layer; })) continue;
      add_entry(stroke(layer), one_series ? colour(layer) : neutral, figure_.layers[layer].label);
    }
    if (has_limits_) add_entry(arrow, neutral, "none seen: upper limit");
    if (any([](const Curve& curve) { return !curve.marks.empty(); })) {
      add_entry("points pt 7 ps 0.9", neutral, figure_.marks_label);
    }
    if (any([&](const Curve& curve) {
          return !std::isnan(curve.level) && figure_.layers[curve.layer].style != Style::x_mark;
        })) {
      add_entry("lines lw 1.3 dt (1,9)", neutral, symbol(x_.name) + " = ∞");
    }
  }

  static constexpr std::string_view arrow = "vectors head filled size screen 0.012,25 fixed lw 1.5";

  const Figure& figure_;
  Medium medium_;
  bool coloured_;
  Axis x_;  ///< widened to hold any marks
  /// Whether the markers tell series apart, and whether any point is an upper limit.
  bool marked_ = std::ranges::any_of(figure_.series, [](const Series& series) { return series.marker > 0; });
  bool has_limits_ = std::ranges::any_of(figure_.curves, [](const Curve& curve) {
    return std::ranges::any_of(curve.samples, &Sample::is_upper_limit);
  });
  std::vector<std::string> clauses_;
  std::string data_;
  std::string arrows_;
  std::size_t blocks_ = 0;
  std::size_t entries_ = 0;
  std::size_t longest_entry_ = 0;
};

/// The maps stand two abreast, and share one colour bar.
std::string heat_map_script(const Figure& figure, Medium medium) {
  const std::size_t columns = std::min<std::size_t>(figure.maps.size(), 2);
  const std::size_t rows = (figure.maps.size() + columns - 1) / columns;
  // Room for the titles above, the labels to the left and below, and the bar to the right.
  constexpr double above = 75, left = 80, below = 60, right = 125, between = 95, row_height = 350;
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
  lines += "set tics nomirror out scale 0.6,0.3\nset xtics rotate by -30\n";
  lines += fmt::format(
      "set multiplot layout {},{} title {} margins {:.3f},{:.3f},{:.3f},{:.3f} spacing {:.3f},{:.3f}\n", rows,
      columns, title_text(figure.title, 90), left / page_width, 1 - right / page_width, below / height,
      1 - above / height, between / page_width, between / height);
  return lines + "\n# Each line is a cell: its left, right, bottom and top, and its value." + plots +
         "unset multiplot\n";
}

}  // namespace

std::string gnuplot_script(const Figure& figure, Medium medium) {
  return "# Draw this picture with: gnuplot FILE.gp > FILE.svg\n" +
         (figure.maps.empty() ? Curves(figure, medium).script() : heat_map_script(figure, medium));
}

}  // namespace antiphon::cli
