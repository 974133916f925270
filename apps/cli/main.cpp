#include <algorithm>
#include <exception>
#include <filesystem>
#include <limits>
#include <new>
#include <optional>

#include "cli/formats/formats.hpp"
#include "cli/options.hpp"
#include "cli/plot/figure.hpp"
#include "cli/plot/gnuplot.hpp"
#include "cli/progress.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Destination;
using commands::Outcome;
using commands::refuse;

enum Status { success = 0, inconsistent = 1, failure = 2 };

void print(std::string_view text, const std::string& path = "-") {
  Destination destination(path);
  destination.write(text);
  destination.commit();
}

int thread_count(const Arguments& arguments) {
  const Count threads = arguments.integer("threads");
  if (threads < 0) refuse("--threads {} is negative; 0 means one for each core", threads);
  return static_cast<int>(std::min<Count>(threads, std::numeric_limits<int>::max()));
}

int digit_count(const Arguments& arguments) {
  constexpr int most = std::numeric_limits<double>::max_digits10;
  const Count digits = arguments.integer("digits");
  if (digits < 1 || digits > most) refuse("--digits {} is not between 1 and {}", digits, most);
  return static_cast<int>(digits);
}

const Format& chosen_format(const Arguments& arguments, const std::string& path) {
  if (arguments.has("format")) return *std::ranges::find(formats, arguments.text("format"), &Format::name);
  const std::string ending = text::lower_case(std::filesystem::path(path).extension().string());
  if (ending == ".pdf" || ending == ".png" || ending == ".svg" || ending == ".gp")
    refuse("--output {} names a picture, which --plot draws; -o writes the table", path);
  if (ending == ".xlsx" || ending == ".xls" || ending == ".ods")
    refuse("--output {} names a workbook; write a .csv file, which spreadsheets open", path);
  const auto* const found = std::ranges::find(formats, ending, &Format::ending);
  return found == formats.end() ? formats.front() : *found;
}

/// The positions of the columns that --columns names, each once. None if it was not given.
std::vector<std::size_t> chosen_columns(const Arguments& arguments, const Spool& spool, commands::Unit unit) {
  std::vector<std::size_t> chosen;
  if (!arguments.has("columns")) return chosen;
  const std::vector<std::size_t> all = spool.result_columns();
  const auto name_of = [&](std::size_t j) -> const std::string& { return spool.header().columns()[j].name; };
  for (const std::string& word : arguments.words("columns")) {
    const auto found = std::ranges::find_if(
        all, [&](std::size_t j) { return text::lower_case(name_of(j)) == commands::name_in(unit, word); });
    if (found == all.end()) {
      std::vector<std::string_view> known(all.size());
      std::ranges::transform(all, known.begin(), name_of);
      refuse("--columns: this table has no column '{}': {}", word, text::suggest(word, known));
    }
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

void write_table(const Report& report, const Format& format, const std::string& path, Progress& progress) {
  Destination destination(path);
  if (destination.is_terminal()) progress.hide();
  progress.begin("writing");
  format.write(report, destination);
  destination.commit();
}

/// The rows of a run that did not end well go beside an older file, not over it.
void keep_rows(const Report& report, const Format& format, const std::string& wanted, Progress& progress) {
  if (report.spool.rows() == 0) return;
  std::string path = wanted;
  for (int i = 1; Destination::would_replace(path); ++i) path = fmt::format("{}.partial{}", wanted, i);
  Progress::resume();
  write_table(report, format, path, progress);
  if (path != wanted) progress.say(fmt::format("kept {} and wrote the partial rows to {}", wanted, path));
}

Status run(const Command& command, Arguments& arguments) {
  arguments.check_required();
  const commands::Unit unit = commands::parse_unit(arguments.text("unit"));
  // As an option's value, standard output is kept apart from the other results too.
  if (!arguments.has("output")) arguments.add_text("output", "-");
  const std::string path = arguments.text("output");
  const Format& format = chosen_format(arguments, path);
  std::optional<commands::Plot> plot;
  Medium medium = Medium::svg;
  if (arguments.has("plot")) {
    if (command.plot == nullptr) refuse("--plot: {} has no picture", command.name);
    plot = command.plot(arguments);
    for (const std::string& flag : plot->flags) arguments.set_flag(flag);
    medium = usable_medium(arguments.text("plot"));
  }

  Progress progress;
  const Execution execution = progress.execution(thread_count(arguments));
  Report report{.command = command.name, .digits = digit_count(arguments), .execution = execution};
  const auto add_rows = [&](commands::Table&& chunk) {
    report.spool.add(std::move(chunk));
    if (plot) check_plot_rows(report.spool.rows());
  };
  const commands::Sink sink{
      .rows = add_rows,
      .note = [&](const std::string& note) { progress.say(note); },
      .read =
          [&](const Reading& reading) { report.readings.push_back(reading.name + ": " + reading.summary); },
      .for_display = true};
  const Outcome outcome = commands::run_command(command, arguments, unit, execution, sink);

  std::optional<Figure> figure;
  const bool costly = outcome == Outcome::interrupted || progress.is_long();
  try {
    report.columns = chosen_columns(arguments, report.spool, unit);
    if (plot && outcome != Outcome::interrupted) {
      progress.begin("drawing");
      figure = make_figure(*plot, report.spool, medium, arguments, unit, execution);
    }
  } catch (const InvalidInput&) {
    // These faults show only once the rows are known, and must not cost the user a long run.
    if (costly) keep_rows(report, format, path, progress);
    throw;
  }
  if (outcome == Outcome::interrupted) {
    keep_rows(report, format, path, progress);
    throw Interrupted();
  }

  write_table(report, format, path, progress);
  if (figure) {
    progress.begin("drawing");
    const std::string picture = draw(*figure, medium, execution);
    progress.hide();
    // A drawing must not spoil data that another program is reading.
    const bool aside = medium == Medium::terminal && path == "-" && format.name != "text";
    print(picture, aside ? "/dev/stderr" : arguments.text("plot"));
  }
  return outcome == Outcome::inconsistent ? inconsistent : success;
}

Status dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print(program_help() + '\n', "/dev/stderr");
    refuse("a command is missing");
  }
  Request request = parse_request(words);
  if (request.command != nullptr) return run(*request.command, request.arguments);
  print(request.answer);
  return success;
}

}  // namespace
}  // namespace antiphon::cli

int main(int argc, char** argv) {
  using namespace antiphon::cli;
  Status status = failure;
  try {
    status = dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const std::bad_alloc&) {
    tell("out of memory");
  } catch (const std::exception& problem) {
    tell(problem.what());
  }
  die_if_signalled();
  return status;
}
