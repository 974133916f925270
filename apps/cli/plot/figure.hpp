#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/spool.hpp"
#include "commands/command.hpp"

namespace antiphon::cli {

/// The most settings that get curves of their own in one picture, and the most rows behind it.
inline constexpr std::size_t max_plot_series = 1000;
inline constexpr std::size_t max_plot_rows = 2'000'000;

/// How many colours and how many markers a reader can tell apart.
inline constexpr std::size_t colour_count = 7;
inline constexpr std::size_t marker_count = 12;

enum class Medium { svg, png, pdf, script, terminal };

/// What a layer lacks is NaN.
struct Sample {
  double x;
  double y;
  double low;
  double high;

  /// Whether nothing was seen, so that only the top of the interval says anything.
  bool is_upper_limit() const { return y == 0 && low == 0 && high > 0; }
};

/// One layer of one series.
struct Curve {
  std::size_t series = 0;
  std::size_t layer = 0;
  std::vector<Sample> samples{};  ///< in increasing x, all of it finite
  std::vector<Sample> marks{};
  double level = commands::no_real;  ///< y at infinite x, or the x of an `x_mark`
  bool shared = false;               ///< whether other series have the same curve, and leave it to this one
};

/// One setting of the inputs other than x. No two have the same colour and marker.
struct Series {
  std::string name{};  ///< the inputs that tell it from the others
  std::size_t colour = 0;
  std::size_t marker = 0;
};

struct Axis {
  std::string name{};
  std::string label{};
  bool logarithmic = false;
  bool whole = false;  ///< whether its values are integers
  double from = 0;     ///< the range of the data
  double to = 1;
};

struct HeatMap {
  struct Cell {
    double left, right, bottom, top;
    double value;
  };

  std::string title{};
  std::vector<Cell> cells{};
};

/// A picture, with nothing left to decide but its paints and strokes. It has curves or heat maps.
struct Figure {
  std::vector<std::string> title{};  ///< the inputs that do not vary
  Axis x{};
  Axis y{};
  std::vector<commands::Layer> layers{};

  std::vector<Series> series{};
  std::vector<Curve> curves{};
  std::string marks_label{};
  /// If these are set, the legend explains each colour and each marker, and not each series.
  std::vector<std::string> colour_names{};
  std::vector<std::string> marker_names{};
  /// If this is set, the colours are the steps of a ramp, and `colour_names` label its bar.
  std::string ramp_label{};

  std::vector<HeatMap> maps{};
  Axis heat{};
};

/// Throws LimitExceeded past `max_plot_rows`. Call it as the rows come, so that the work stops there.
void check_plot_rows(std::size_t rows);

/// Applies a command's description of its picture to its rows. Throws LimitExceeded if it has more curves
/// than a legend can tell apart.
Figure make_figure(const commands::Plot& plot, const Spool& spool, Medium medium,
                   const commands::Arguments& arguments, commands::Unit unit, const Execution& execution);

}  // namespace antiphon::cli
