#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/formats/cells.hpp"
#include "cli/plot/figure.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
constexpr std::array<std::string_view, colour_count> colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                                             "#E69F00", "#56B4E9", "#000000"};
/// gnuplot's point types: a dot, then open shapes and crosses, which show where curves coincide, then
/// filled shapes.
constexpr std::array<int, marker_count> markers{7, 4, 8, 12, 2, 6, 1, 10, 3, 5, 9, 13};
constexpr std::array<std::string_view, 10> dashes{"solid",      "(8,7)",     "(1,6)",          "(12,7,1,7)",
                                                  "(4,10)",     "(20,6)",    "(12,6,1,6,1,6)", "(1,6,1,14)",
                                                  "(6,6,6,16)", "(20,6,6,6)"};
constexpr std::string_view neutral = "lc rgb '#555555'";

/// In pixels: the page without a legend below it, and a legend's characters and lines.
constexpr double page_height = 440;
constexpr double character_width = 8;
constexpr double line_height = 22;

double position(const Axis& axis, double value) { return axis.logarithmic ? std::log(value) : value; }

double extent(const Axis& axis) { return position(axis, axis.to) - position(axis, axis.from); }

/// Turns curves into blocks of data and the clauses of one `plot` command.
class Curves {
 public:
  Curves(const Figure& figure, Medium medium)
      : figure_(figure), medium_(medium), coloured_(medium != Medium::terminal), x_(figure.x) {
    for (const Series& series : figure.series) marked_ = marked_ || series.marker > 0;
    for (const Layer& layer : figure.layers) has_points_ = has_points_ || layer.style == Style::points;
    for (const Curve& curve : figure.curves) {
      for (const Sample& sample : curve.samples) has_limits_ = has_limits_ || sample.is_upper_limit();
    }
    // What is drawn later lies on top.
    for (const Style style : {Style::x_mark, Style::band, Style::line, Style::points}) {
      for (const Curve& curve : figure.curves) {
        if (figure.layers[curve.layer].style != style) continue;
        if (style == Style::x_mark) draw_x_mark(curve);
        if (style == Style::band) draw_band(curve);
        if (style == Style::line) draw_line(curve);
        if (style == Style::points) draw_points(curve);
      }
    }
    for (const Curve& curve : figure.curves)
      add(curve, block(curve, curve.marks), "1:2 with points pt 7 ps 0.9");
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
           text::join(clauses_, ", \\\n  ") + '\n';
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
    lines += "set key Left reverse samplen 2.5 noenhanced ";
    // SVG spaces its lines widely enough already.
    if (medium_ == Medium::png || medium_ == Medium::pdf) lines += "spacing 1.4 ";
    if (rows == 0) return lines + "outside right top\n";
    // The labels of the x axis take three and a half lines.
    const double top = line_height * rows / height;
    return lines +
           fmt::format("at screen 0.5,{:.3f} center top vertical maxrows {}\nset bmargin at screen {:.3f}\n",
                       top + 5 / height, rows, top + 3.5 * line_height / height);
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
                       count, text::join(ticks, ", "), in_quotes(figure_.ramp_label)) +
           range("cb", -0.5, static_cast<double>(count) - 0.5);
  }

  /// The room at each end of the x axis. A single value sits in the middle, and end points need a little.
  double x_margin() const {
    if (extent(x_) == 0) return std::max(std::abs(x_.from) / 2, x_.whole ? 1.0 : 0.0);
    return x_.whole || has_points_ ? extent(x_) / 50 : 0;
  }

  double moved(double x, double distance) const {
    return x_.logarithmic ? x * std::exp(distance) : x + distance;
  }

  std::string x_range() const {
    const double from = moved(x_.from, -x_margin());
    const double to = moved(x_.to, x_margin());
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

  /// With one series, the colours are free to tell the layers apart. A terminal has a character instead.
  std::string colour(const Curve& curve) const {
    if (!coloured_) return fmt::format("lt {}", &curve - figure_.curves.data() + 1);
    if (curve.shared) return std::string(neutral);
    return colour(figure_.series.size() == 1 ? curve.layer : figure_.series[curve.series].colour);
  }

  /// The number of earlier layers with the same style.
  std::size_t rank_of(std::size_t layer) const {
    std::size_t rank = 0;
    for (std::size_t k = 0; k < layer; ++k)
      rank += figure_.layers[k].style == figure_.layers[layer].style ? 1 : 0;
    return rank;
  }

  /// Layers of one style are told apart by their dashes, their points or their shades. `marker` is null
  /// unless the markers tell the series apart.
  std::string stroke(std::size_t layer, const std::size_t* marker = nullptr) const {
    const Style style = figure_.layers[layer].style;
    const std::size_t rank = rank_of(layer);
    if (!coloured_) return style == Style::points ? "points" : "lines";
    if (style == Style::x_mark) return "lines lw 1.5 dt (8,7)";
    if (style == Style::band)
      return fmt::format("filledcurves fs transparent solid {} noborder", rank == 0 ? 0.3 : 0.12);
    if (style == Style::points) return fmt::format("points pt {} ps 0.9", markers[marker ? *marker : rank]);
    return line(marker, fmt::format("lw 2 dt {}", dashes[rank % dashes.size()]));
  }

  static std::string line(const std::size_t* marker, std::string_view how) {
    if (marker == nullptr) return fmt::format("lines {}", how);
    return fmt::format("linespoints {} pt {} ps 0.9 pointnumber 10", how, markers[*marker]);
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
    return phrase({curve.shared ? "" : figure_.series[curve.series].name, figure_.layers[curve.layer].label});
  }

  /// The marker of a curve, or null unless markers tell the series apart.
  const std::size_t* marker_of(const Curve& curve) const {
    return marked_ && !curve.shared ? &figure_.series[curve.series].marker : nullptr;
  }

  void draw_x_mark(const Curve& curve) {
    if (x_.logarithmic && curve.level <= 0) return;
    x_.from = std::min(x_.from, curve.level);
    x_.to = std::max(x_.to, curve.level);
    arrows_ += fmt::format("set arrow from {0:#}, graph 0 to {0:#}, graph 1 nohead lw 1.5 dt (8,7) {1}\n",
                           curve.level, colour(curve));
  }

  void draw_band(const Curve& curve) {
    std::vector<Sample> samples = thinned(curve.samples);
    // At a single x the band is a narrow box.
    if (samples.size() == 1) {
      const double half_width = (extent(x_) + 2 * x_margin()) / 60;
      samples.push_back(samples[0]);
      samples[0].x = moved(samples[0].x, -half_width);
      samples[1].x = moved(samples[1].x, half_width);
    }
    const std::string data = block(curve, samples);
    if (coloured_) add(curve, data, "1:3:4 with " + stroke(curve.layer));
    add(curve, data, "1:3 with lines lw 1", name_of(curve));
    add(curve, data, "1:4 with " + line(has_points_ ? nullptr : marker_of(curve), "lw 1"));
  }

  void draw_line(const Curve& curve) {
    const std::string data = block(curve, thinned(curve.samples));
    const std::size_t* const marker = marker_of(curve);
    if (curve.samples.size() == 1) {
      add(curve, data,
          fmt::format("1:2 with points pt {}",
                      markers[marker ? *marker : rank_of(curve.layer) % marker_count]),
          name_of(curve));
    } else {
      add(curve, data, "1:2 with " + stroke(curve.layer, marker), name_of(curve));
      // Dots show that a curve through a few integers has no values between them.
      const bool sparse = x_.whole && curve.samples.size() <= 30;
      if (sparse && coloured_ && !marked_) add(curve, data, "1:2 with points pt 7 ps 0.4");
    }
    if (std::isnan(curve.level)) return;
    add(curve, block(curve, {{x_.from, curve.level, NAN, NAN}, {x_.to, curve.level, NAN, NAN}}),
        "1:2 with " + line(marker, "lw 1.3 dt (1,9)"), name_of(curve) + ", limit");
  }

  void draw_points(const Curve& curve) {
    std::vector<Sample> seen;
    std::vector<Sample> limits;
    for (const Sample& sample : curve.samples) {
      if (sample.is_upper_limit()) {
        limits.push_back({sample.x, sample.high, arrow_end(sample.high), sample.high});
      } else {
        seen.push_back(sample);
      }
    }
    const std::string points = "1:2 with " + stroke(curve.layer, marker_of(curve));
    const std::string data = block(curve, seen);
    if (!figure_.layers[curve.layer].low.empty())
      add(curve, data, "1:3:(0):($4-$3) with vectors nohead lw 1.2");
    add(curve, data, points, name_of(curve));
    const std::string tops = block(curve, limits);
    add(curve, tops, "1:4:(0):($3-$4) with " + std::string(arrow), name_of(curve) + ", upper limit");
    if (marked_) add(curve, tops, points);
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

  /// Characters have no colours or dashes, so in a terminal, and only there, each curve has its own name.
  void add(const Curve& curve, const std::string& data, const std::string& how,
           const std::string& name = "") {
    if (data.empty()) return;
    clauses_.push_back(
        fmt::format("{} using {} {} title {}", data, how, colour(curve), in_quotes(coloured_ ? "" : name)));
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
      add_entry(fmt::format("points pt {} ps 0.9", markers[i]), neutral, figure_.marker_names[i]);
    }
    const auto any = [&](auto holds) {
      return std::any_of(figure_.curves.begin(), figure_.curves.end(), holds);
    };
    for (std::size_t layer = 0; layer < figure_.layers.size() && figure_.layers.size() > 1; ++layer) {
      if (!any([&](const Curve& curve) { return curve.layer == layer; })) continue;
      add_entry(stroke(layer), one_series ? colour(layer) : neutral, figure_.layers[layer].label);
    }
    if (has_limits_) add_entry(arrow, neutral, "none seen: upper limit");
    if (any([](const Curve& curve) { return !curve.marks.empty(); })) {
      add_entry("points pt 7 ps 0.9", neutral, "optimum");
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
  Axis x_;               ///< widened to hold any marks
  bool marked_ = false;  ///< whether the markers tell series apart
  bool has_points_ = false;
  bool has_limits_ = false;
  std::vector<std::string> clauses_;
  std::string data_;
  std::string arrows_;
  std::size_t blocks_ = 0;
  std::size_t entries_ = 0;
  std::size_t longest_entry_ = 0;
};

}  // namespace

std::string curves_script(const Figure& figure, Medium medium) { return Curves(figure, medium).script(); }

}  // namespace antiphon::cli
