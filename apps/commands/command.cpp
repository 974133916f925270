#include "commands/command.hpp"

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
  Names known;
  for (const Command& command : all_commands()) {
    if (command.name == name) return command;
    known.push_back(command.name);
  }
  refuse("unknown command '{}': {}", name, text::suggest(name, known));
}

Outcome run_command(const Command& command, Arguments& arguments, Unit unit, const Execution& execution,
                    const Sink& sink) {
  Job job(arguments, unit, execution, sink);
  command.run(job);
  job.flush();
  return job.outcome;
}

}  // namespace antiphon::commands
