#include "antiphon/recall.hpp"

#include <algorithm>
#include <optional>

#include "antiphon/kanerva.hpp"
#include "commands/command.hpp"
#include "commands/long_run.hpp"
#include "commands/setting_options.hpp"

namespace antiphon::commands {
namespace {

std::vector<Memory> memories(const Arguments& arguments) {
  std::vector<Memory> named;
  for (const std::string& word : arguments.words("memory")) named.push_back(parse_memory(word));
  return named;
}

void require_memory(const Arguments& arguments, std::string_view option, Memory owner) {
  if (!arguments.given(option) || std::ranges::count(memories(arguments), owner) > 0) return;
  refuse("{} is an option of --memory {} alone", arguments.option(option).spelling(), name(owner));
}

/// Replaces each setting that `takes` the values by one for each of them.
template <class Values, class Field, class Takes>
void vary(std::vector<RecallSetting>& settings, Field RecallSetting::* field, const Values& values,
          Takes takes) {
  check_rows(static_cast<double>(std::ranges::count_if(settings, takes)) *
             static_cast<double>(values.size()));
  std::vector<RecallSetting> varied;
  for (const RecallSetting& setting : settings) {
    if (!takes(setting)) {
      varied.push_back(setting);
      continue;
    }
    for (const auto& value : values) varied.emplace_back(setting).*field = value;
  }
  settings = std::move(varied);
}

std::vector<RecallSetting> read_settings(const Arguments& arguments) {
  for (const char* option : {"rule", "theta", "d"}) require_memory(arguments, option, Memory::two_phase);
  for (const char* option : {"locations", "radius"}) require_memory(arguments, option, Memory::kanerva);
  if (arguments.given("d") && std::ranges::count(rules(arguments), Rule::neuronal) == 0) {
    refuse("-d is an option of --rule neuronal alone");
  }
  if (arguments.integer("seed") < 0) refuse("--seed {} is negative", arguments.integer("seed"));

  const auto all = [](const RecallSetting&) { return true; };
  const auto two_phase = [](const RecallSetting& setting) { return setting.memory == Memory::two_phase; };
  const auto neuronal = [](const RecallSetting& setting) { return setting.rule == Rule::neuronal; };
  const auto kanerva = [](const RecallSetting& setting) { return setting.memory == Memory::kanerva; };
  std::vector<RecallSetting> settings{
      {.trials = arguments.integer("trials"), .seed = static_cast<std::uint64_t>(arguments.integer("seed"))}};
  const auto vary_integers = [&](std::string_view option, auto field, auto takes) {
    if (arguments.has(option)) vary(settings, field, arguments.integers(option), takes);
  };
  vary(settings, &RecallSetting::memory, memories(arguments), all);
  vary(settings, &RecallSetting::rule, rules(arguments), two_phase);
  vary_integers("N", &RecallSetting::N, all);
  vary_integers("M", &RecallSetting::M, all);
  vary(settings, &RecallSetting::theta, arguments.reals("theta"), two_phase);
  if (arguments.given("d")) vary(settings, &RecallSetting::threshold, arguments.reals("d"), neuronal);
  vary_integers("locations", &RecallSetting::locations, kanerva);
  vary_integers("radius", &RecallSetting::radius, kanerva);
  vary_integers("passes", &RecallSetting::passes, all);
  vary_integers("trials-per-network", &RecallSetting::trials_per_network, all);
  return settings;
}

/// `shown` says which memories have their own columns in this table.
void write_recall(const RecallResult& result, const std::vector<Memory>& shown, Table& row) {
  const RecallSetting& setting = result.setting;
  const auto shows = [&](Memory memory) { return std::ranges::count(shown, memory) > 0; };
  const auto real = [&](std::string_view column, std::optional<double> value) {
    row.real(column, value.value_or(no_real));
  };
  const auto integer = [&](std::string_view column, std::optional<Count> value) {
    row.integer(column, value.value_or(no_integer));
  };
  row.text("memory", name(setting.memory)).integer("N", setting.N).integer("M", setting.M);
  if (shows(Memory::two_phase)) {
    row.text("rule", setting.rule ? name(*setting.rule) : "");
    real("theta", setting.theta);
    real("threshold", setting.threshold);
  }
  if (shows(Memory::kanerva)) {
    integer("locations", setting.locations);
    integer("radius", setting.radius);
    real("activation", result.activation);
  }
  integer("passes", setting.passes);
  integer("trials_per_network", setting.trials_per_network);
  row.integer("seed", static_cast<Count>(setting.seed)).integer("trials", setting.trials);
  row.integer("errors", result.errors).real("error", result.error);
  row.real("ci_low", result.interval.lower).real("ci_high", result.interval.upper);
  if (shows(Memory::two_phase)) real("predicted_error", result.predicted_error);
  real("overlap", result.overlap);
  const Bracket overlaps = result.overlap_interval.value_or(Bracket{no_real, no_real});
  row.real("overlap_low", overlaps.lower).real("overlap_high", overlaps.upper);
  if (shows(Memory::hopfield)) {
    real("predicted_overlap", result.predicted_overlap);
    real("critical_load", result.critical_load);
    real("bit_error", result.bit_error);
  }
  integer("unsettled", result.unsettled);
}

void run_recall(const Arguments& arguments, const Execution& execution, Output& output) {
  const Channels channels(arguments, execution);
  const std::vector<RecallSetting> settings = read_settings(arguments);
  const std::vector<Memory> shown = memories(arguments);
  // A bad setting is refused before the good ones ahead of it have run.
  double hours = 0;
  const auto add = [&](const Execution&, const LabelledChannel& labelled, const RecallSetting& setting) {
    hours += trial_seconds(labelled.channel, setting) * static_cast<double>(setting.trials) / 3600;
  };
  for_each_combination(part_of(execution, 0, 0), add, channels, settings);
  refuse_long_run(arguments, hours);
  for_each_combination(
      execution,
      [&](const Execution& part, const LabelledChannel& labelled, const RecallSetting& setting) {
        const RecallResult result = simulate_recall(labelled.channel, setting, part);
        write_recall(result, shown, output.row(labelled));
      },
      channels, settings);
}

Plot plot_recall(const Arguments& arguments) {
  Plot picture{.x = {"M", "N", "theta", "locations"},
               .series = {"memory", "rule"},
               .y_label = "probability of inexact recall",
               .x_labels = {{"M", "stored traces M"}, {"N", "trace length N"}}};
  if (arguments.given("d")) picture.x.emplace_back("threshold");
  if (arguments.given("radius")) picture.x.emplace_back("radius");
  if (arguments.given("passes")) picture.x.emplace_back("passes");
  picture.layers = {
      {.style = Style::line, .y = "predicted_error", .label = "exact, first pass"},
      {.style = Style::points, .y = "error", .low = "ci_low", .high = "ci_high", .label = "simulated"}};
  if (memories(arguments) == std::vector{Memory::hopfield}) {
    picture.layers = {{.style = Style::line, .y = "predicted_overlap", .label = "theory, large N"},
                      {.style = Style::points,
                       .y = "overlap",
                       .low = "overlap_low",
                       .high = "overlap_high",
                       .label = "simulated"}};
    picture.y_label = "final overlap with the trace";
  }
  return picture;
}

std::vector<Option> recall_options() {
  const RecallSetting defaults;
  Option length = beta_nodes_option();
  length.help = "components of each trace";
  Option traces = alpha_nodes_option();
  traces.help = "stored traces";
  Option rule = rule_option("neuronal", {Rule::neuronal, Rule::winner, Rule::efficient});
  rule.help = "two-phase: the rule that evokes traces";
  return {
      {.name = "memory",
       .kind = Kind::words,
       .help = "which memories to try",
       .choices = {"two-phase", "hopfield", "kanerva"},
       .required = true},
      length,
      traces,
      {.name = "trials",
       .kind = Kind::integer,
       .help = "cues for each setting",
       .fallback = std::to_string(defaults.trials)},
      {.name = "seed", .kind = Kind::integer, .help = "seed of the traces and cues", .fallback = "1"},
      {.name = "trials-per-network",
       .kind = Kind::integer,
       .help = "cues that share one set of traces (default: 1 for two-phase, else a tenth of the trials, at "
               "most 25 for hopfield)"},
      {.name = "passes",
       .kind = Kind::integers,
       .help = "most passes of one recall (default: 1 for two-phase, 10 for kanerva, and hopfield settles)"},
      rule,
      {.name = "theta",
       .kind = Kind::reals,
       .help = "two-phase: probability of a 1 in a trace",
       .fallback = "0.5"},
      {.name = "threshold",
       .letter = "d",
       .kind = Kind::reals,
       .help = "two-phase: threshold of the neuronal rule (default: the best for the first pass)"},
      {.name = "locations",
       .kind = Kind::integers,
       .help = "kanerva: random addresses",
       .fallback = std::to_string(default_kanerva_locations)},
      {.name = "radius",
       .kind = Kind::integers,
       .help = "kanerva: Hamming radius (default: the least with activation (2 M locations)^(-1/3))"},
  };
}

}  // namespace

Command recall_command() {
  return {.name = "recall",
          .summary = "recall from noisy cues in the two-phase, Hopfield and Kanerva memories",
          .example = "antiphon recall --memory hopfield -c bsc:flip=0.1 -N 1000 -M 80..200/7 --trials 200",
          .options = with_channel_options(recall_options()),
          .run = run_recall,
          .plot = plot_recall};
}

}  // namespace antiphon::commands
