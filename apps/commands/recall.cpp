#include "antiphon/recall.hpp"

#include <algorithm>
#include <optional>

#include "antiphon/kanerva.hpp"
#include "commands/command.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

bool tries(const Arguments& arguments, Memory memory) {
  const std::vector<std::string>& names = arguments.words("memory");
  return std::count(names.begin(), names.end(), name(memory)) > 0;
}

void check_owners(const Arguments& arguments) {
  const auto check = [&](std::string_view option, Memory owner) {
    if (arguments.given(option) && !tries(arguments, owner))
      refuse("{} is an option of --memory {} alone", arguments.option(option).spelling(), name(owner));
  };
  for (const char* option : {"rule", "theta", "d"}) check(option, Memory::two_phase);
  for (const char* option : {"locations", "radius"}) check(option, Memory::kanerva);
  if (arguments.given("d") && std::ranges::count(rules(arguments), Rule::neuronal) == 0)
    refuse("-d is an option of --rule neuronal alone");
}

/// Adds every combination of the options that belong to this memory and rule.
void add_settings(const Arguments& arguments, Memory memory, std::optional<Rule> rule,
                  std::vector<RecallSetting>& settings) {
  const bool kanerva = memory == Memory::kanerva;
  const Grid grid(arguments,
                  {"N", "M", rule ? "theta" : "", rule == Rule::neuronal ? "d" : "",
                   kanerva ? "locations" : "", kanerva ? "radius" : "", "passes", "trials-per-network"});
  check_rows(static_cast<double>(settings.size() + grid.size()));
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const Grid::Item item = grid[i];
    settings.push_back({.memory = memory,
                        .N = item.integer("N").value_or(1),
                        .M = item.integer("M").value_or(1),
                        .trials = arguments.integer("trials"),
                        .seed = read_seed(arguments),
                        .trials_per_network = item.integer("trials-per-network"),
                        .passes = item.integer("passes"),
                        .rule = rule,
                        .theta = item.real("theta"),
                        .threshold = item.real("d"),
                        .locations = item.integer("locations"),
                        .radius = item.integer("radius")});
  }
}

/// A memory's own columns are in the table if any row tries that memory.
void write_recall(const RecallResult& result, const Arguments& arguments, Table& row) {
  const RecallSetting& setting = result.setting;
  row.text("memory", name(setting.memory)).integer("N", setting.N).integer("M", setting.M);
  if (tries(arguments, Memory::two_phase)) {
    row.text("rule", setting.rule ? name(*setting.rule) : "");
    row.real("theta", setting.theta).real("threshold", setting.threshold);
  }
  if (tries(arguments, Memory::kanerva)) {
    row.integer("locations", setting.locations).integer("radius", setting.radius);
    row.real("activation", result.activation);
  }
  row.integer("passes", setting.passes).integer("trials_per_network", setting.trials_per_network);
  row.integer("seed", static_cast<Count>(setting.seed)).integer("trials", setting.trials);
  row.integer("errors", result.errors).real("error", result.error);
  row.real("ci_low", result.interval.lower).real("ci_high", result.interval.upper);
  if (tries(arguments, Memory::two_phase)) row.real("predicted_error", result.predicted_error);
  const Bracket overlaps = result.overlap_interval.value_or(Bracket{no_value, no_value});
  row.real("overlap", result.overlap)
      .real("overlap_low", overlaps.lower)
      .real("overlap_high", overlaps.upper);
  if (tries(arguments, Memory::hopfield)) {
    row.real("predicted_overlap", result.predicted_overlap).real("critical_load", result.critical_load);
    row.real("bit_error", result.bit_error);
  }
  row.integer("unsettled", result.unsettled);
}

void run_recall(Job& job) {
  const Arguments& arguments = job.arguments;
  check_owners(arguments);
  std::vector<RecallSetting> settings;
  for (const std::string& word : arguments.words("memory")) {
    const Memory memory = parse_memory(word);
    if (memory != Memory::two_phase) {
      add_settings(arguments, memory, std::nullopt, settings);
    } else {
      for (const Rule rule : rules(arguments)) add_settings(arguments, memory, rule, settings);
    }
  }
  // A bad setting is refused before the good ones ahead of it have run.
  double seconds = 0;
  job.for_each_channel(settings.size(), [&](const LabelledChannel& labelled) {
    for (const RecallSetting& setting : settings) {
      job.step(0);
      seconds += trial_seconds(labelled.channel, setting);
    }
  });
  refuse_long_run(arguments, seconds);
  job.for_each_channel(settings.size(), [&](const LabelledChannel& labelled) {
    for (const RecallSetting& setting : settings) {
      const RecallResult result = simulate_recall(labelled.channel, setting, job.step());
      write_recall(result, arguments, job.row(labelled));
    }
  });
}

Plot plot_recall(const Arguments& arguments) {
  Plot picture{.x = {"M", "N", "theta", "locations"},
               .series = {"memory", "rule"},
               .y_label = "probability of inexact recall",
               .x_labels = {{"M", "stored traces M"}, {"N", "trace length N"}}};
  for (const char* const option : {"threshold", "radius", "passes"}) {
    if (arguments.given(option)) picture.x.push_back(option);
  }
  picture.layers = {
      {.style = Style::line, .y = "predicted_error", .label = "exact, first pass"},
      {.style = Style::points, .y = "error", .low = "ci_low", .high = "ci_high", .label = "simulated"}};
  if (arguments.words("memory").size() == 1 && tries(arguments, Memory::hopfield)) {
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
  static_assert(RecallSetting().trials == 1000 && default_kanerva_locations == 10'000);
  return {
      {.name = "memory",
       .kind = Kind::words,
       .help = "which memories to try",
       .choices = "two-phase, hopfield, kanerva",
       .required = true},
      required(beta_nodes_option.with_help("components of each trace")),
      required(alpha_nodes_option.with_help("stored traces")),
      {"trials", Kind::integer, "cues for each setting", "1000"},
      seed_option.with_help("seed of the traces and cues"),
      {"trials-per-network", Kind::integer,
       "cues that share one set of traces (default: 1 for two-phase, else a tenth of the trials, at "
       "most 25 for hopfield)"},
      {"passes", Kind::integers,
       "most passes of one recall (default: 1 for two-phase, 10 for kanerva, and hopfield settles)"},
      rule_option("neuronal", "neuronal, winner, efficient")
          .with_help("two-phase: the rule that evokes traces"),
      {"theta", Kind::reals, "two-phase: probability of a 1 in a trace", "0.5"},
      threshold_option.with_help(
          "two-phase: threshold of the neuronal rule (default: the best for the first pass)"),
      {"locations", Kind::integers, "kanerva: random addresses", "10000"},
      {"radius", Kind::integers,
       "kanerva: Hamming radius (default: the least with activation (2 M locations)^(-1/3))"},
  };
}

}  // namespace

Command recall_command() {
  return {.name = "recall",
          .summary = "recall from noisy cues in the two-phase, Hopfield and Kanerva memories",
          .caption = "Simulated recall from noisy cues",
          .example = "antiphon recall --memory hopfield -c bsc:flip=0.1 -N 1000 -M 80..200/7 --trials 200",
          .options = with_channel_options(recall_options()),
          .run = run_recall,
          .plot = plot_recall};
}

}  // namespace antiphon::commands
