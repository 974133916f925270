#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "antiphon/execution.hpp"

namespace antiphon::commands {

class Arguments;
class Output;

enum class Style {
  line,    ///< `y` as a curve
  band,    ///< the area from `low` to `high`
  points,  ///< `y` as points, with any bars from `low` to `high`; a 0 is drawn as an upper limit
  x_mark,  ///< a vertical line at the value of the column `y`, drawn if the x axis is in nats or bits
};

/// One quantity in a picture. Columns go by their names in nats, and a layer is left out if one is absent.
struct Layer {
  Style style = Style::line;
  std::string y{};
  std::string low{};
  std::string high{};
  std::string label{};  ///< its name in the legend
};

/// A command's natural picture, in terms of its columns.
struct Plot {
  /// The inputs that may run along the x axis. The one with the most distinct values does, the first
  /// among equals. A channel's swept parameters are candidates too. Leave out a column that is computed
  /// from the others, such as a threshold that was not given. Points with even logarithms get a log axis,
  /// and a row whose x is infinite is drawn as a level, unless its `status` is "rising". If the two longest
  /// lists are swept parameters, the picture is a heat map.
  std::vector<std::string> x{};
  /// Further inputs, such as "rule". The channel, these and the other candidates tell curves apart.
  std::vector<std::string> series{};
  std::vector<Layer> layers{};
  /// "{unit}" in it becomes "nats" or "bits".
  std::string y_label{};
  bool log_y = false;
  /// Flags whose columns the picture needs; asking for it turns them on.
  std::vector<std::string> flags{};
  /// If set, and the first candidate is on the x axis, it writes further rows that are marked on their
  /// curves.
  std::function<void(const Arguments&, const Execution&, Output&)> marks{};
  std::string marks_label{};
  /// Labels for the x axis, by column, where the usual ones do not fit.
  std::map<std::string, std::string> x_labels{};
  /// A candidate that may just follow the other inputs. If it does, it is no axis and tells no curves apart.
  std::string follower{};
};

}  // namespace antiphon::commands
