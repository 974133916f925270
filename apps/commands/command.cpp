#include "commands/command.hpp"

#include <algorithm>

#include "text/text.hpp"

namespace antiphon::commands {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{table_command(),   optimum_command(),  gamma_command(),
                                             scaling_command(), channel_command(),  error_command(),
                                             design_command(),  simulate_command(), decode_command(),
                                             check_command(),   recall_command()};
  return commands;
}

const Command& find_command(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Command& command : all_commands()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  refuse("unknown command '{}': {}", name, text::suggest(name, known));
}

Outcome run_command(const Command& command, Arguments& arguments, Unit unit, const Execution& execution,
                    const Sink& sink) {
  arguments.check_required();
  arguments.check_files();
  Output output(sink, unit, &arguments);
  if (std::ranges::count(command.options, Kind::channels, &Option::kind) > 0) {
    for (const Reading& reading : open_channels(arguments, part_of(execution, 0, 0))) output.read(reading);
  }
  command.run(arguments, execution, output);
  output.flush();
  return output.outcome;
}

}  // namespace antiphon::commands
