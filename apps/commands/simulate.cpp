#include "antiphon/simulate.hpp"

#include <optional>
#include <ostream>
#include <streambuf>

#include "antiphon/error.hpp"
#include "commands/command.hpp"
#include "commands/framework/destination.hpp"
#include "commands/long_run.hpp"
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

/// A file may have a row for each β-node, as many pooling plans do, if -M or -N says so.
Network read_matrix(const Arguments& arguments, const Execution& execution) {
  Network network = read_network(arguments.text("matrix"), execution);
  const auto allows = [&](std::string_view size, Count count) {
    return !arguments.has(size) || arguments.integers(size) == Integers{count};
  };
  if (allows("M", network.M()) && allows("N", network.N())) return network;
  if (allows("M", network.N()) && allows("N", network.M())) return network.transposed();
  refuse("--matrix {} has M = {} rows and N = {} columns, which -M and -N contradict",
         arguments.text("matrix"), network.M(), network.N());
}

Experiment read_experiment(const Arguments& arguments, const Execution& execution) {
  if (arguments.integer("seed") < 0) refuse("--seed {} must not be negative", arguments.integer("seed"));
  Experiment experiment{.trials = arguments.integer("trials"),
                        .seed = static_cast<std::uint64_t>(arguments.integer("seed")),
                        .literal = arguments.flag("literal"),
                        .trials_per_network = arguments.integer("trials-per-network"),
                        .each_network = arguments.flag("each-network"),
                        .shard = parse_shard(arguments.text("shard"))};
  if (arguments.has("matrix")) {
    if (arguments.has("save-matrix")) refuse("give --matrix or --save-matrix, not both");
    if (arguments.given("trials-per-network") && experiment.trials_per_network < experiment.trials) {
      refuse("--trials-per-network {} asks for several networks, but --matrix is one",
             experiment.trials_per_network);
    }
    experiment.network = read_matrix(arguments, execution);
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
  if (network && !arguments.has("theta")) arguments.add_reals("theta", {network->density()});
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

void save_matrix(const std::string& path, const Network& network, const Execution& execution) {
  Destination destination(path);
  DestinationBuffer buffer(destination);
  std::ostream out(&buffer);
  out.exceptions(std::ios::badbit);
  write_network(out, network, execution);
  destination.commit();
}

void check_matrix_destination(const Arguments& arguments) {
  const std::string& path = arguments.text("save-matrix");
  if (path == "-") refuse("--save-matrix needs a file, since the table goes to standard output");
  for (const char* const size : {"M", "N"}) {
    if (arguments.integers(size).size() > 1)
      refuse("--save-matrix writes one network, so -{} must be one value", size);
  }
  if (arguments.reals("theta").size() > 1)
    refuse("--save-matrix writes one network, so --theta must be one value");
  for (const ChannelSource& source : arguments.channels("channel")) {
    const auto* const spec = std::get_if<std::string>(&source);
    if (spec != nullptr && same_file(*spec, path))
      refuse("--save-matrix {} would replace a file in use", path);
  }
  Destination::check(path);
}

void write_rows(const LabelledChannel& channel, Setting setting, const std::vector<ErrorCount>& counts,
                const std::vector<ErrorProbability>& theory, const Arguments& arguments,
                const Experiment& experiment, Output& output) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ErrorCount& count = counts[i];
    setting.threshold = count.threshold;
    Table& row = add_setting(output.row(channel), setting);
    row.text("matrix", arguments.has("matrix") ? arguments.text("matrix") : "")
        .integer("trials_per_network", experiment.trials_per_network)
        .integer("seed", static_cast<Count>(experiment.seed))
        .text("method", count.literal ? "literal" : "in-law");
    if (count.network) row.integer("network", *count.network);
    row.integer("first_trial", count.first_trial)
        .integer("trials", count.trials)
        .integer("errors", count.errors);
    row.real("error", count.error())
        .real("ci_low", count.interval.lower)
        .real("ci_high", count.interval.upper);
    if (theory.empty()) continue;
    const Bracket& expected = theory[i * theory.size() / counts.size()].error;
    row.real("expected_lower", expected.lower).real("expected_upper", expected.upper);
  }
}

void run_sweep(const LabelledChannel& channel, const std::vector<Setting>& sweep, const Arguments& arguments,
               const Experiment& experiment, const Execution& execution, Output& output) {
  std::vector<ErrorProbability> theory;
  if (arguments.flag("theory")) theory = error_probability(channel.channel, sweep, part_of(execution, 0, 0));
  const std::span<const double> thresholds =
      sweep.front().threshold ? arguments.reals("d") : std::span<const double>();
  const auto write = [&](const std::vector<ErrorCount>& counts) {
    write_rows(channel, sweep.front(), counts, theory, arguments, experiment, output);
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

void run(const Arguments& given, const Execution& execution, Output& output) {
  const Execution setup = part_of(execution, 0, 0);
  const Experiment experiment = read_experiment(given, setup);
  const Arguments arguments = with_sizes(given, experiment.network);
  const Sweeps sweeps(arguments);
  const Channels channels(arguments, setup);
  if (arguments.has("save-matrix")) check_matrix_destination(arguments);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(sweeps.settings()));
  refuse_early(channels, sweeps, arguments, experiment, setup);
  try {
    const auto visit = [&](const Execution& part, const LabelledChannel& channel,
                           const std::vector<Setting>& sweep) {
      run_sweep(channel, sweep, arguments, experiment, part, output);
    };
    for_each_combination(execution, visit, channels, sweeps);
    if (!arguments.has("save-matrix")) return;
    const Network network = Network::random(
        {.N = arguments.integer("N"), .M = arguments.integer("M"), .theta = arguments.real("theta")},
        experiment.seed);
    save_matrix(arguments.text("save-matrix"), network, part_of(execution, 1, 1));
    if (experiment.trials_per_network < experiment.trials)
      output.note("the saved matrix is network 0, the first of several");
  } catch (const Interrupted&) {
    output.outcome = Outcome::interrupted;
  }
}

Plot plot(const Arguments& arguments) {
  Plot picture{
      .x = setting_axes(arguments),
      .series = {"rule"},
      .layers =
          {{.style = Style::band, .low = "expected_lower", .high = "expected_upper", .label = "theory"},
           {.style = Style::points, .y = "error", .low = "ci_low", .high = "ci_high", .label = "simulated"}},
      .y_label = "error probability",
      .log_y = true,
      .flags = {"theory"}};
  if (arguments.flag("each-network")) picture.x.emplace_back("network");
  return picture;
}

std::vector<Option> options() {
  std::vector<Option> all = with_setting_options({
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
       .placeholder = "FILE"},
      {.name = "shard",
       .kind = Kind::text,
       .help = "run only part I of K of the trials, with I from 1",
       .fallback = "1/1",
       .placeholder = "I/K"},
      {.name = "theory", .help = "add the theory's bounds for the average network"},
  });
  for (Option& option : all) option.required = option.required && option.letter == "s";
  return with_channel_options(all);
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "count errors in random trials of a finite network",
          .example =
              "antiphon simulate -c or:p0=0.05,p1=0.9 -N 2000 -M 5000 -s 5 --theta 0.1 -d 118 --trials 1e6",
          .options = options(),
          .run = run,
          .plot = plot};
}

}  // namespace antiphon::commands
