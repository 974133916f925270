#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/framework/job.hpp"
#include "commands/framework/refuse.hpp"

/// The commands, which the command line and the Python module share: options in, one table out.
namespace antiphon::commands {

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
  void (*optima)(Job&) = nullptr;
  /// Columns with their labels for the x axis, where the usual ones do not fit.
  std::vector<std::pair<std::string_view, std::string_view>> x_labels{};
  /// A candidate that may just follow the other inputs. If it does, it is no axis and tells no curves apart.
  std::string_view follower{};
};

struct Command {
  std::string_view name{};
  std::string_view summary{};  ///< one line, with no capital or full stop
  std::string_view caption{};  ///< of its table in a paper, as LaTeX
  std::string_view example{};  ///< a whole command line
  /// All but those that every command has, such as --unit and --output.
  std::vector<Option> options{};
  void (*run)(Job&) = nullptr;
  Plot (*plot)(const Arguments&) = nullptr;
};

/// Every command, in the order of the manual.
const std::vector<Command>& all_commands();

/// The command of that name. Throws InvalidInput, with a suggestion, for any other.
const Command& find_command(std::string_view name);

/// Runs a command to its end. If it throws, the rows that the sink has had are to be thrown away.
Outcome run_command(const Command& command, Arguments& arguments, Unit unit, const Execution& execution,
                    const Sink& sink);

Command table_command();
Command optimum_command();
Command gamma_command();
Command scaling_command();
Command channel_command();
Command error_command();
Command design_command();
Command simulate_command();
Command decode_command();
Command check_command();
Command recall_command();

}  // namespace antiphon::commands
