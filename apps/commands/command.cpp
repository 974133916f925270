#include "commands/command.hpp"

#include <utility>

#include "commands/framework/destination.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

/// Throws if a file that the run writes cannot be written, or is one that another option writes too.
void check_written_files(const Arguments& arguments) {
  const Names names = arguments.written_files();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& path = arguments.text(names[i]);
    Destination::check(path);
    for (std::size_t j = 0; j < i; ++j) {
      if (!Destination::collide(arguments.text(names[j]), path)) continue;
      refuse("{} {} would replace another result, that of {} {}", arguments.option(names[i]).spelling(), path,
             arguments.option(names[j]).spelling(), arguments.text(names[j]));
    }
  }
}

void check_not_written(const std::string& input, const Arguments& arguments) {
  for (const std::string_view name : arguments.written_files()) {
    const std::string& path = arguments.text(name);
    if (Destination::would_replace(path) && same_file(path, input == "-" ? "/dev/stdin" : input))
      refuse("{} {} would replace a file that the command reads", arguments.option(name).spelling(), path);
  }
}

}  // namespace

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

Finished run_command(const Command& command, const Arguments& arguments, Unit unit,
                     const Execution& execution, const Sink& sink) {
  arguments.check_required();
  check_written_files(arguments);
  Sink guarded = sink;
  guarded.read = [&](const Reading& reading) {
    for (const auto& file : reading.files) check_not_written(file, arguments);
    for (const std::string& note : reading.notes) sink.note(note);
    if (!reading.summary.empty()) sink.read(reading);
  };
  Output output(std::move(guarded), unit);
  Channels channels(arguments, part_of(execution, 0, 0));
  for (const Reading& reading : channels.readings()) output.read(reading);
  command.run(arguments, channels, execution, output);
  output.flush();
  return {output.outcome, output.listed_rows, std::move(channels)};
}

}  // namespace antiphon::commands
