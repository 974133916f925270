#include "antiphon/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <variant>

#include "antiphon/run_file.hpp"
#include "commands/command.hpp"
#include "commands/framework/destination.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

RunDefaults read_defaults(const Arguments& arguments, const Channels& channels) {
  if (rules(arguments).size() > 1) refuse("check takes one --rule, since the trials were run under one");
  if (channels.size() == 0 && arguments.has("values"))
    refuse("--values needs -c; a file's channel takes its values from a column named values");
  RunDefaults defaults{.rule = rules(arguments).front(), .saturate = arguments.flag("saturate")};
  channels.for_each([&](const LabelledChannel& given) { defaults.channels.push_back(given.channel); });
  return defaults;
}

/// Tells the user of an option that the file's own columns overrule.
void note_overruled(const std::string& path, const std::vector<Run>& runs, const RunDefaults& defaults,
                    const Job& job) {
  bool other_channel = false;
  bool other_rule = false;
  for (const Run& run : runs) {
    const auto is_same = [&](const Channel& given) {
      return !run.channel || given.name() == run.channel->name();
    };
    other_channel =
        other_channel || std::none_of(defaults.channels.begin(), defaults.channels.end(), is_same);
    other_rule = other_rule || run.setting.rule != defaults.rule;
  }
  if (job.arguments.given("channel") && other_channel)
    job.note(fmt::format("{} names other channels than -c, and its rows are checked against those", path));
  if (job.arguments.given("rule") && other_rule)
    job.note(fmt::format("{} names other rules than --rule, and its rows are checked against those", path));
}

/// A row that names no channel is checked against each one of -c.
std::vector<Run> read_files(Job& job) {
  const Arguments& arguments = job.arguments;
  const RunDefaults defaults = read_defaults(arguments, job.channels);
  const std::vector<std::string>& paths = arguments.words("files");
  std::vector<Run> all;
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const TableSource source = arguments.table("files", path - paths.begin());
    const auto is_same = [&](const std::string& earlier) { return same_file(earlier, *path); };
    if (std::holds_alternative<std::filesystem::path>(source) && std::any_of(paths.begin(), path, is_same)) {
      job.note(fmt::format("{} is given twice and counted once", *path));
      continue;
    }
    auto [runs, reading] = read_run_table(source, defaults, read_options(arguments), job.step(0));
    job.read(reading);
    note_overruled(*path, runs, defaults, job);
    for (Run& run : runs) {
      run.file = *path;
      if (run.channel) {
        all.push_back(std::move(run));
        continue;
      }
      if (defaults.channels.empty()) refuse("{} names no channel; give one with -c", *path);
      check_rows(static_cast<double>(all.size() + defaults.channels.size()));
      for (const Channel& channel : defaults.channels) all.emplace_back(run).channel = channel;
    }
  }
  return all;
}

void write_row(const Finding& finding, const Channel& channel, Job& job) {
  const Run& total = finding.total;
  Table& row = add_setting(job.row({.channel = channel, .values = unusual_values(channel)}), total.setting);
  row.text("matrix", total.matrix).integer("networks", finding.networks > 0 ? finding.networks : no_integer);
  row.integer("trials", total.trials).integer("errors", total.errors);
  if (total.setting.rule == Rule::efficient)
    row.integer("errors_lower", total.errors_lower.value_or(total.errors));
  row.real("error", static_cast<double>(total.errors) / static_cast<double>(total.trials));
  row.real("ci_low", finding.interval ? finding.interval->lower : no_value)
      .real("ci_high", finding.interval ? finding.interval->upper : no_value);
  row.real("expected_lower", finding.expected.lower).real("expected_upper", finding.expected.upper);
  row.text("basis", finding.simulated_trials > 0 ? "simulation" : "theory").real("p_value", finding.p_value);
  row.text("verdict", name(finding.verdict)).text("hint", finding.hint);
}

void run_check(Job& job) {
  const std::vector<Run> runs = read_files(job);
  double repeated = 0;
  for (const Finding& finding : check(runs, job.step())) {
    if (finding.total.channel) write_row(finding, *finding.total.channel, job);
    if (finding.verdict == Verdict::inconsistent) job.outcome = Outcome::inconsistent;
    repeated += static_cast<double>(finding.repeated_trials);
  }
  if (repeated > 0)
    job.note(fmt::format("left out {:.0f} trials that repeat others with the same seed", repeated));
}

Plot plot_check(const Arguments& /*arguments*/) {
  return {
      .x = {"N", "threshold", "theta", "links", "M", "s", "prevalence", "steps"},
      .series = {"rule"},
      .layers =
          {{.style = Style::band, .low = "expected_lower", .high = "expected_upper", .label = "theory"},
           {.style = Style::points, .y = "error", .low = "ci_low", .high = "ci_high", .label = "reported"}},
      .y_label = "error probability",
      .log_y = true,
      .follower = "threshold"};
}

}  // namespace

Command check_command() {
  constexpr Option files{"files", Kind::files,
                         "tables with the columns N, M, s, theta or links, threshold, trials and errors"};
  return {.name = "check",
          .summary = "test a simulator's counts against the theory",
          .caption = "Reported errors against the theory",
          .example = "antiphon check runs.csv -c or:p0=0.05,p1=0.9",
          .options = with_channel_options({required(files), finite_rule_option}, /*required=*/false),
          .run = run_check,
          .plot = plot_check};
}

}  // namespace antiphon::commands
