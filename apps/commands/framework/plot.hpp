#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/framework/channels.hpp"
#include "commands/framework/output.hpp"

namespace antiphon::commands {

/// Computes rows. The channels are those of the arguments.
using Tabulate = void(const Arguments&, const Channels&, const Execution&, Output&);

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
  Names x{};
  /// Further inputs, such as "rule". The channel, these and the other candidates tell curves apart.
  Names series{};
  std::vector<Layer> layers{};
  std::string_view y_label{};
  bool in_unit = false;  ///< whether y is information per β-node, whose unit then follows the label
  bool log_y = false;
  /// A flag whose columns the picture needs; asking for the picture turns it on.
  std::string_view flag{};
  /// If set, and the first candidate is on the x axis, it writes optima that are marked on their curves.
  Tabulate* optima = nullptr;
  /// Columns with their labels for the x axis, where the usual ones do not fit.
  std::vector<std::pair<std::string_view, std::string_view>> x_labels{};
  /// A candidate that may just follow the other inputs. If it does, it is no axis and tells no curves apart.
  std::string_view follower{};
};

}  // namespace antiphon::commands
