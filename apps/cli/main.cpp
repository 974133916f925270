#include <algorithm>
#include <exception>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include "cli/formats/cells.hpp"
#include "cli/formats/report.hpp"
#include "cli/options.hpp"
#include "cli/plot/figure.hpp"
#include "cli/plot/gnuplot.hpp"
#include "cli/progress.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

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
  const bool named = arguments.has("format");
  const std::string ending = named ? "" : ending_of(path);
  if (ending == ".pdf" || ending == ".png" || ending == ".svg" || ending == ".gp")
    refuse("--output {} names a picture, which --plot draws; -o writes the table", path);
  if (ending == ".xlsx" || ending == ".xls" || ending == ".ods")
    refuse("--output {} names a workbook; write a .csv file, which spreadsheets open", path);
  for (const Format& format : formats) {
    if (named ? format.name == arguments.text("format") : format.ending == ending) return format;
  }
  return formats.front();
}

/// The columns that --columns names, each once. None if it was not given.
Positions chosen_columns(const Arguments& arguments, const Report& report, Unit unit) {
  Positions chosen;
  if (!arguments.has("columns")) return chosen;
  const Positions all = report.result_columns();
  Names names;
  for (const std::size_t j : all) names.push_back(report.header().columns()[j].name);
  for (const std::string& word : arguments.words("columns")) {
    std::size_t i = 0;
    while (i < all.size() && text::lower_case(names[i]) != name_in(unit, word)) ++i;
    if (i == all.size())
      refuse("--columns: this table has no column '{}': {}", word, text::suggest(word, names));
    if (std::count(chosen.begin(), chosen.end(), all[i]) == 0) chosen.push_back(all[i]);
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
  if (report.rows() == 0) return;
  std::string path = wanted;
  for (int i = 1; Destination::would_replace(path); ++i) path = fmt::format("{}.partial{}", wanted, i);
  Progress::resume();
  write_table(report, format, path, progress);
  if (path != wanted) progress.say(fmt::format("kept {} and wrote the partial rows to {}", wanted, path));
}

Status run(const Command& command, Arguments& arguments) {
  arguments.check_required();
  const Unit unit = parse_unit(arguments.text("unit"));
  // As an option's value, standard output is kept apart from the other results too.
  if (!arguments.has("output")) arguments.add_text("output", "-");
  const std::string path = arguments.text("output");
  const Format& format = chosen_format(arguments, path);
  std::optional<Plot> plot;
  Medium medium = Medium::svg;
  if (arguments.has("plot")) {
    if (command.plot == nullptr) refuse("--plot: {} has no picture", command.name);
    plot = command.plot(arguments);
    if (!plot->flag.empty()) arguments.set_flag(plot->flag);
    medium = usable_medium(arguments.text("plot"));
  }

  Progress progress;
  const Execution execution = progress.execution(thread_count(arguments));
  Report report;
  report.caption = command.caption;
  report.digits = digit_count(arguments);
  report.execution = execution;
  const auto add_rows = [&](Table&& chunk) {
    report.add(std::move(chunk));
    if (plot && report.rows() > max_plot_rows)
      refuse<LimitExceeded>("--plot: the lists give more rows than the limit of {}", max_plot_rows);
  };
  const auto add_reading = [&](const Reading& reading) {
    const std::string line = printable(reading.name + ": " + reading.summary);
    if (std::count(report.readings.begin(), report.readings.end(), line) == 0)
      report.readings.push_back(line);
  };
  const Sink sink{.rows = add_rows,
                  .note = [&](const std::string& note) { progress.say(note); },
                  .read = add_reading,
                  .for_display = true};
  Job job(arguments, unit, execution, sink);
  command.run(job);
  job.flush();
  const Outcome outcome = job.outcome;
  report.listed_rows = job.listed_rows;

  std::string script;
  const bool costly = outcome == Outcome::interrupted || progress.is_long();
  try {
    report.chosen = chosen_columns(arguments, report, unit);
    if (plot && outcome != Outcome::interrupted) {
      progress.begin("drawing");
      script = plot_script(*plot, report, medium, job);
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
  if (plot) {
    progress.begin("drawing");
    const std::string picture = draw(script, medium, execution);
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
