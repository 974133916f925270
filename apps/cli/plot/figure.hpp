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

/// What a layer lacks is NaN.
struct Sample {
  double x;
  double y;
  double low;
  double high;
};

/// One layer of one series.
struct Curve {
  std::size_t series = 0;
  std::size_t layer = 0;
  std::vector<Sample> samples{};  ///< in increasing x, all of it finite
  std::vector<Sample> marks{};
  double level = commands::no_real;  ///< y at infinite x
  bool shared = false;               ///< whether other series have the same curve, and leave it to this one
};

struct Axis {
  std::string name{};
  std::string label{};
  bool logarithmic = false;
  bool whole = false;  ///< whether its values are integers
  double from = 0;     ///< the range of the data
  double to = 1;
};

/// A picture, with nothing left to decide but its colours and strokes.
struct Figure {
  std::string title{};  ///< the inputs that do not vary
  Axis x{};
  Axis y{};
  std::vector<std::string> series{};  ///< the inputs that tell each from the others
  std::vector<commands::Layer> layers{};
  std::string marks_label{};
  std::vector<Curve> curves{};
};

/// Throws LimitExceeded past `max_plot_rows`. Call it as the rows come, so that the work stops there.
void check_plot_rows(std::size_t rows);

/// Applies a command's description of its picture to its rows.
Figure make_figure(const commands::Plot& plot, const Rows& rows, const commands::Arguments& arguments,
                   commands::Unit unit, const Execution& execution);

}  // namespace antiphon::cli
