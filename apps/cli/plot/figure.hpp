#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/formats/report.hpp"
#include "cli/plot/gnuplot.hpp"

namespace antiphon::cli {

/// The most settings that get curves of their own in one picture, and the most rows behind it.
inline constexpr std::size_t max_plot_series = 1000;
inline constexpr std::size_t max_plot_rows = 2'000'000;

/// How many colours and how many markers a reader can tell apart.
inline constexpr std::size_t colour_count = 7;
inline constexpr std::size_t marker_count = 12;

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
  double level = no_value;  ///< y at infinite x, or the x of an `x_mark`
  bool shared = false;      ///< whether other series have the same curve, and leave it to this one
};

/// One setting of the inputs other than x. No two have the same colour and marker.
struct Series {
  std::string name{};  ///< the inputs that tell it from the others
  std::size_t colour = 0;
  std::size_t marker = 0;
};

/// A picture of curves, with nothing left to decide but its paints and strokes.
struct Figure {
  Words title{};  ///< the inputs that do not vary
  Axis x{};
  Axis y{};
  std::vector<Layer> layers{};

  std::vector<Series> series{};
  std::vector<Curve> curves{};
  /// If these are set, the legend explains each colour and each marker, and not each series.
  Words colour_names{};
  Words marker_names{};
  /// If this is set, the colours are the steps of a ramp, and `colour_names` label its bar.
  std::string ramp_label{};
};

std::string curves_script(const Figure& figure, Medium medium);

/// Empty unless the two longest lists are ranges in every channel, and the other lists are short.
std::string heat_map_script(const Chart& chart, Medium medium);

/// A script for gnuplot that draws a command's picture of its rows on standard output. Throws LimitExceeded
/// if it has more curves than a legend can tell apart.
std::string plot_script(const Plot& plot, const Report& report, Medium medium, const Job& job);

}  // namespace antiphon::cli
