#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/channels.hpp"
#include "commands/framework/lists.hpp"
#include "commands/framework/output.hpp"
#include "commands/framework/plot.hpp"
#include "commands/framework/product.hpp"
#include "commands/framework/refuse.hpp"
#include "commands/framework/settings.hpp"

/// The commands, which the command line and the Python module share: options in, one table out.
namespace antiphon::commands {

struct Command {
  std::string name{};
  std::string summary{};  ///< one line, with no capital or full stop
  std::string example{};  ///< a whole command line
  /// All but those that every command has, such as --unit and --output.
  std::vector<Option> options{};
  void (*run)(const Arguments&, const Execution&, Output&) = nullptr;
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
