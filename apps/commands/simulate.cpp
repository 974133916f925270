#include "antiphon/simulate.hpp"

#include <algorithm>
#include <optional>
#include <ostream>
#include <streambuf>

#include "antiphon/debiased.hpp"
#include "antiphon/error.hpp"
#include "commands/command.hpp"
#include "commands/framework/destination.hpp"
#include "commands/long_run.hpp"
#include "commands/matrix_option.hpp"
#include "commands/setting_options.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

Shard parse_shard(const std::string& text) {
  const std::vector<std::string_view> parts = text::split(text, '/');
  const std::optional<Count> index = text::to_count(parts.front());
  const std::optional<Count> count = text::to_count(parts.back());
  if (parts.size() != 2 || !index || !count) refuse("--shard {} must be I/K, such as 3/10", text);
  return {*index, *count};
}

Experiment read_experiment(const Arguments& arguments, const Execution& execution, const Output& output) {
  if (arguments.integer("seed") < 0) refuse("--seed {} must not be negative", arguments.integer("seed"));
  Experiment experiment{.trials = arguments.integer("trials"),
                        .seed = static_cast<std::uint64_t>(arguments.integer("seed")),
                        .literal = arguments.flag("literal"),
                        .trials_per_network = arguments.integer("trials-per-network"),
                        .each_network = arguments.flag("each-network"),
                        .shard = parse_shard(arguments.text("shard"))};
  if (arguments.has("matrix")) {
    one_of(arguments, {"matrix", "save-matrix"});
    if (arguments.given("trials-per-network") && experiment.trials_per_network < experiment.trials) {
      refuse("--trials-per-network {} asks for several networks, but --matrix is one",
             experiment.trials_per_network);
    }
    one_of(arguments, {"matrix", "rate"});
    one_of(arguments, {"matrix", "links"});
    experiment.network = read_matrix(arguments, execution, output).network;
  }
  if (experiment.network || (arguments.has("save-matrix") && !arguments.given("trials-per-network")))
    experiment.trials_per_network = experiment.trials;
  // A network that is saved has to be one that the trials ran on.
  experiment.literal = experiment.literal || arguments.has("save-matrix");
  return experiment;
}

/// The arguments with the sizes that a matrix supplies.
Arguments with_sizes(Arguments arguments, const std::optional<Network>& network) {
  if (network && !arguments.has("M")) arguments.add_integers("M", {network->M()});
  if (network && !arguments.has("N")) arguments.add_integers("N", {network->N()});
  if (network && one_of(arguments, {"theta", "lambda"}).empty())
    arguments.add_reals("theta", {network->density()});
  return arguments;
}

/// Lets the library write to a destination, whose exceptions pass through.
class DestinationBuffer : public std::streambuf {
 public:
  explicit DestinationBuffer(Destination& destination) : destination_(destination) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    destination_.write({bytes, static_cast<std::size_t>(count)});
    return count;
  }

  Destination& destination_;
};

void save_matrix(const std::string& path, const Network& network, const Execution& execution,
                 const Output& output) {
  Destination destination(path);
  DestinationBuffer buffer(destination);
  std::ostream out(&buffer);
  out.exceptions(std::ios::badbit);
  write_network(out, network, execution);
  destination.commit();
  const std::vector<Count> degrees = network.degrees();
  if (const auto unlinked = std::ranges::count(degrees, 0); unlinked > 0) {
    output.note(
        fmt::format("in the saved matrix {} of the {} α-nodes, the first in row {}, have no link and so are "
                    "never tested; "
                    "--links gives each the same number",
                    unlinked, network.M(), std::ranges::find(degrees, 0) - degrees.begin() + 1));
  }
}

/// The network for --save-matrix, which all the settings must share.
Network network_to_save(const Arguments& arguments, const Sweeps& sweeps, std::uint64_t seed) {
  if (arguments.text("save-matrix") == "-")
    refuse("--save-matrix needs a file, since the table goes to standard output");
  std::optional<Setting> shared;
  sweeps.for_each([&](const std::vector<Setting>& sweep) {
    const Setting& of = sweep.front();
    const Setting links{.N = of.N, .M = of.M, .theta = of.theta, .links = of.links, .balanced = of.balanced};
    if (shared && links != *shared)
      refuse("--save-matrix writes one network, so N, M and --theta or --links must each be one value");
    shared = links;
  });
  return Network::random(shared.value_or(Setting{}), seed);
}

void write_simulate_rows(const LabelledChannel& channel, Setting setting,
                         const std::vector<ErrorCount>& counts, const std::vector<ErrorProbability>& theory,
                         const Arguments& arguments, const Experiment& experiment, Output& output) {
  const double limit = arguments.has("rate") ? capacity(channel.channel, setting) : no_real;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ErrorCount& count = counts[i];
    setting.threshold = count.threshold;
    Table& row = add_setting(output.row(channel), setting).real("rate_nats", rate(setting));
    if (arguments.has("rate")) row.real("capacity_nats", limit);
    row.text("matrix", arguments.has("matrix") ? arguments.text("matrix") : "")
        .integer("trials_per_network", experiment.trials_per_network)
        .integer("seed", static_cast<Count>(experiment.seed))
        .text("method", count.literal ? "literal" : "in-law");
    if (count.network) row.integer("network", *count.network);
    row.integer("first_trial", count.first_trial).integer("trials", count.trials);
    row.integer("errors", count.errors).integer("errors_lower", count.errors_lower);
    row.real("error", count.error())
        .real("ci_low", count.interval.lower)
        .real("ci_high", count.interval.upper);
    row.real("miss", count.miss.value_or(no_real)).real("false_alarm", count.false_alarm.value_or(no_real));
    if (theory.empty()) continue;
    const Bracket& expected = theory[i * theory.size() / counts.size()].error;
    row.real("expected_lower", expected.lower).real("expected_upper", expected.upper);
  }
}

void run_sweep(const LabelledChannel& channel, const std::vector<Setting>& sweep, const Arguments& arguments,
               const Experiment& experiment, const Execution& execution, Output& output) {
  std::vector<ErrorProbability> theory;
  if (arguments.flag("theory"))
    theory = error_probability(without_counts(channel.channel), sweep, part_of(execution, 0, 0));
  const std::span<const double> thresholds =
      sweep.front().threshold ? arguments.reals("d") : std::span<const double>();
  const auto write = [&](const std::vector<ErrorCount>& counts) {
    write_simulate_rows(channel, sweep.front(), counts, theory, arguments, experiment, output);
  };
  try {
    write(simulate(channel.channel, sweep.front(), thresholds, experiment, execution));
  } catch (const SimulationInterrupted& stop) {
    write(stop.finished());
    throw;
  }
}

/// Refuses a setting that is too large before the first trial of any other.
void refuse_early(const Channels& channels, const Sweeps& sweeps, const Arguments& arguments,
                  const Experiment& experiment, const Execution& execution) {
  if (channels.size() * sweeps.size() == 1 && arguments.given("trials")) return;
  double hours = 0;
  const auto add = [&](const Execution&, const LabelledChannel& channel, const std::vector<Setting>& sweep) {
    hours += trial_seconds(channel.channel, sweep.front(), experiment) *
             static_cast<double>(experiment.trials) / 3600;
  };
  for_each_combination(execution, add, channels, sweeps);
  refuse_long_run(arguments, hours);
}

void run_simulate(const Arguments& given, const Execution& execution, Output& output) {
  const Execution setup = part_of(execution, 0, 0);
  const Experiment experiment = read_experiment(given, setup, output);
  const Arguments arguments = with_sizes(given, experiment.network);
  if (one_of(arguments, {"s", "prevalence"}).empty()) refuse("-s or --prevalence is missing");
  if (one_of(arguments, {"theta", "lambda", "links"}).empty())
    refuse("--theta, --lambda or --links is missing");
  const Sweeps sweeps(
      arguments, output.unit(),
      {arguments.flag("balanced"), arguments.has("prevalence") ? arguments.reals("prevalence") : Reals()});
  const Channels channels(arguments, setup);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(sweeps.settings()));
  refuse_early(channels, sweeps, arguments, experiment, setup);
  std::optional<Network> saved;
  if (arguments.has("save-matrix")) saved = network_to_save(arguments, sweeps, experiment.seed);
  try {
    const auto visit = [&](const Execution& part, const LabelledChannel& channel,
                           const std::vector<Setting>& sweep) {
      run_sweep(channel, sweep, arguments, experiment, part, output);
    };
    for_each_combination(execution, visit, channels, sweeps);
    if (!saved) return;
    save_matrix(arguments.text("save-matrix"), *saved, part_of(execution, 1, 1), output);
    if (experiment.trials_per_network < experiment.trials)
      output.note("the saved matrix is network 0, the first of several");
  } catch (const Interrupted&) {
    output.outcome = Outcome::interrupted;
  }
}

Plot plot_simulate(const Arguments& arguments) {
  Plot picture{
      .x = setting_axes(arguments),
      .series = {"rule"},
      .layers =
          {{.style = Style::band, .low = "expected_lower", .high = "expected_upper", .label = "theory"},
           {.style = Style::points, .y = "error", .low = "ci_low", .high = "ci_high", .label = "simulated"}},
      .y_label = "error probability",
      .log_y = true};
  if (arguments.has("rate")) {
    picture.layers.push_back({.style = Style::line, .y = "error"});
    picture.layers.push_back({.style = Style::x_mark, .y = "capacity_nats", .label = "capacity"});
  } else if (!arguments.has("links") && !arguments.has("prevalence")) {
    picture.flags = {"theory"};
  }
  if (arguments.has("prevalence")) picture.x.emplace_back("prevalence");
  if (arguments.flag("each-network")) picture.x.emplace_back("network");
  return picture;
}

std::vector<Option> simulate_options() {
  std::vector<Option> all = with_setting_options({
      {.name = "balanced", .help = "with --links: give all the β-nodes equally many links, to within one"},
      {.name = "prevalence",
       .kind = Kind::reals,
       .help = "in place of -s: the chance that each α-node is excited"},
      {.name = "trials",
       .kind = Kind::integer,
       .help = "the number of trials, of all the shards together",
       .fallback = "10000"},
      {.name = "seed", .kind = Kind::integer, .help = "the same seed gives the same counts", .fallback = "1"},
      {.name = "literal", .help = "build every network and follow the paper step by step"},
      {.name = "trials-per-network",
       .kind = Kind::integer,
       .help = "reuse each network for this many trials",
       .fallback = "1"},
      {.name = "each-network", .help = "print a row for each network"},
      {.name = "matrix",
       .kind = Kind::text,
       .help = "run on these 0/1 links, a row for each α-node; it gives -M, -N and --theta",
       .placeholder = "FILE"},
      {.name = "save-matrix",
       .kind = Kind::text,
       .help = "run on one random network and write its links",
       .placeholder = "FILE",
       .written = true},
      {.name = "shard",
       .kind = Kind::text,
       .help = "run only part I of K of the trials, with I from 1",
       .fallback = "1/1",
       .placeholder = "I/K"},
      {.name = "theory", .help = "add the theory's bounds for the average network"},
  });
  for (Option& option : all) option.required = false;
  return with_channel_options(all);
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "count errors in random trials of a finite network",
          .example =
              "antiphon simulate -c or:p0=0.05,p1=0.9 -N 2000 -M 5000 -s 5 --theta 0.1 -d 118 --trials 1e6",
          .options = simulate_options(),
          .run = run_simulate,
          .plot = plot_simulate};
}

}  // namespace antiphon::commands
