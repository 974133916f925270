#include "cli/program.hpp"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <new>
#include <optional>

#include "antiphon/version.hpp"
#include "cli/formats/formats.hpp"
#include "cli/manual.hpp"
#include "cli/options.hpp"
#include "cli/plot/figure.hpp"
#include "cli/plot/gnuplot.hpp"
#include "cli/progress.hpp"
#include "cli/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Destination;
using commands::Outcome;
using commands::refuse;

enum Status { success = 0, inconsistent = 1, failure = 2, interrupted = 130 };

Status print(std::string_view text, const std::string& path = "-") {
  Destination destination(path);
  destination.write(text);
  destination.commit();
  return success;
}

int thread_count(const Arguments& arguments) {
  const Count threads = arguments.integer("threads");
  if (threads < 0) refuse("--threads {} is negative; 0 means one for each core", threads);
  return static_cast<int>(std::min<Count>(threads, std::numeric_limits<int>::max()));
}

/// The rows of an interrupted run go beside a file of finished ones, not over it.
std::string spare_path(std::string path, Progress& progress) {
  const std::string wanted = path;
  for (int i = 1; Destination::would_replace(path); ++i) path = fmt::format("{}.partial{}", wanted, i);
  if (path != wanted) progress.say(fmt::format("kept {} and wrote the partial rows to {}", wanted, path));
  return path;
}

void write_table(const Spool& spool, Format format, const Arguments& arguments, const std::string& path,
                 Progress& progress) {
  Destination destination(path);
  if (destination.is_terminal()) progress.hide();
  progress.begin("writing");
  const Rows rows(spool, progress.execution(1));
  write(format, rows, static_cast<int>(arguments.integer("digits")), destination);
  destination.commit();
}

Status run(const Command& command, Arguments& arguments) {
  arguments.check_required();
  const commands::Unit unit = commands::parse_unit(arguments.text("unit"));
  const std::string path = arguments.has("output") ? arguments.text("output") : "-";
  const Format format =
      arguments.has("format") ? format_named(arguments.text("format")) : format_of_file(path);
  check_digits(arguments.integer("digits"));
  arguments.check_files();
  std::optional<commands::Plot> plot;
  std::optional<Gnuplot> gnuplot;
  if (arguments.has("plot")) {
    plot = command.plot(arguments);
    for (const std::string& flag : plot->flags) arguments.set_flag(flag);
    gnuplot.emplace(arguments.text("plot"));
  }

  Progress progress;
  const Execution execution = progress.execution(thread_count(arguments));
  // Marks need the channels a second time, and a pipe can be read only once.
  if (plot && plot->marks) commands::open_channels(arguments, execution);
  Spool spool;
  const auto keep = [&](commands::Table&& chunk) {
    spool.add(std::move(chunk));
    if (plot) check_plot_rows(spool.rows());
  };
  const commands::Sink sink{
      .rows = keep, .note = [&](const std::string& note) { progress.say(note); }, .for_display = true};
  const Outcome outcome = commands::run_command(command, arguments, unit, execution, sink);
  if (outcome == Outcome::interrupted) {
    progress.resume();
    if (spool.rows() > 0) write_table(spool, format, arguments, spare_path(path, progress), progress);
    throw Interrupted();
  }

  std::optional<Figure> figure;
  if (plot) {
    progress.begin("drawing");
    figure = make_figure(*plot, Rows(spool, execution), arguments, unit, execution);
  }
  write_table(spool, format, arguments, path, progress);
  if (figure) {
    progress.begin("drawing");
    const std::string picture = gnuplot->draw(*figure);
    progress.hide();
    // A drawing must not spoil data that another program is reading.
    const bool aside = arguments.text("plot") == "-" && path == "-" && format != Format::text;
    print(picture, aside ? "/dev/stderr" : arguments.text("plot"));
  }
  return outcome == Outcome::inconsistent ? inconsistent : success;
}

Status dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print(program_help() + '\n', "/dev/stderr");
    refuse("a command is missing");
  }
  const std::string& first = words.front();
  const std::string release = fmt::format("antiphon {}\n", version());
  if (first == "--version") return print(release);
  if (first == "--man") return print(man_page());
  if (first == "--completion") return print(bash_completion());
  if (first == "--help" || first == "-h" || first == "help") {
    return print(words.size() == 1 ? program_help() : command_help(commands::find_command(words[1])));
  }
  if (first.starts_with('-')) refuse("a command must come before {}; antiphon --help lists them", first);

  const Command& command = commands::find_command(first);
  Request request = parse_request(command, {words.begin() + 1, words.end()});
  if (request.help) return print(command_help(command));
  if (request.version) return print(release);
  return run(command, request.arguments);
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const Interrupted& stop) {
    tell(stop.what());
    return interrupted;
  } catch (const std::bad_alloc&) {
    tell("out of memory");
  } catch (const std::exception& problem) {
    tell(problem.what());
  }
  return failure;
}

}  // namespace antiphon::cli
