#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/channels.hpp"
#include "commands/framework/output.hpp"
#include "commands/framework/plot.hpp"
#include "commands/framework/refuse.hpp"

/// The commands, which the command line and the Python module share: options in, one table out.
namespace antiphon::commands {

struct Command {
  std::string_view name{};
  std::string_view summary{};  ///< one line, with no capital or full stop
  std::string_view caption{};  ///< of its table in a paper, as LaTeX
  std::string_view example{};  ///< a whole command line
  /// All but those that every command has, such as --unit and --output.
  std::vector<Option> options{};
  Tabulate* run = nullptr;
  Plot (*plot)(const Arguments&) = nullptr;
};

/// Every command, in the order of the manual.
const std::vector<Command>& all_commands();

/// The command of that name. Throws InvalidInput, with a suggestion, for any other.
const Command& find_command(std::string_view name);

struct Finished {
  Outcome outcome;
  std::size_t listed_rows;
  Channels channels;  ///< for a picture to use again, since a pipe can be read only once
};

/// Runs a command to its end. If it throws, the rows that the sink has had are to be thrown away.
Finished run_command(const Command& command, const Arguments& arguments, Unit unit,
                     const Execution& execution, const Sink& sink);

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
