#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/channels.hpp"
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
  /// All but those that every command has: --unit, --format, --output, --plot and --threads.
  std::vector<Option> options{};
  void (*run)(const Arguments&, const Execution&, Output&) = nullptr;
  Plot (*plot)(const Arguments&) = nullptr;
};

/// Every command, in the order of the manual.
const std::vector<Command>& all_commands();

/// The command of that name. Throws InvalidInput, with a suggestion, for any other.
const Command& find_command(std::string_view name);

/// Runs a command to its end. If it throws, the rows that the sink has had are to be thrown away.
Outcome run_command(const Command& command, const Arguments& arguments, Unit unit, const Execution& execution,
                    const Sink& sink);

[[gnu::weak]] Command table_command();
[[gnu::weak]] Command optimum_command();
[[gnu::weak]] Command gamma_command();
[[gnu::weak]] Command scaling_command();
[[gnu::weak]] Command channel_command();
[[gnu::weak]] Command error_command();
[[gnu::weak]] Command design_command();
[[gnu::weak]] Command simulate_command();
[[gnu::weak]] Command check_command();
[[gnu::weak]] Command recall_command();

}  // namespace antiphon::commands
