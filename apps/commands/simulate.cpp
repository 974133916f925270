#include "antiphon/simulate.hpp"

#include <algorithm>
#include <optional>
#include <ostream>
#include <streambuf>

#include "antiphon/debiased.hpp"
#include "antiphon/error.hpp"
#include "commands/command.hpp"
#include "commands/framework/destination.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

/// A matrix also supplies the sizes that the arguments lack.
Experiment read_experiment(Job& job) {
  Arguments& arguments = job.arguments;
  const Integers& shard = arguments.integers("shard");
  if (shard.size() != 2) refuse("--shard takes one I/K, such as 3/10");
  Experiment experiment{.trials = arguments.integer("trials"),
                        .seed = read_seed(arguments),
                        .literal = arguments.flag("literal"),
                        .trials_per_network = arguments.integer("trials-per-network"),
                        .each_network = arguments.flag("each-network"),
                        .shard = {shard[0], shard[1]}};
  if (arguments.has("matrix")) {
    for (const char* const other : {"save-matrix", "rate", "links"})
      arguments.at_most_one_of({"matrix", other});
    if (arguments.given("trials-per-network") && experiment.trials_per_network < experiment.trials) {
      refuse("--trials-per-network {} asks for several networks, but --matrix is one",
             experiment.trials_per_network);
    }
    const Network& network = experiment.network.emplace(read_matrix(job).network);
    if (!arguments.has("M")) arguments.add_integers("M", {network.M()});
    if (!arguments.has("N")) arguments.add_integers("N", {network.N()});
    if (!arguments.has("theta") && !arguments.has("lambda"))
      arguments.add_reals("theta", {network.density()});
  }
  if (experiment.network || (arguments.has("save-matrix") && !arguments.given("trials-per-network")))
    experiment.trials_per_network = experiment.trials;
  // A network that is saved has to be one that the trials ran on.
  experiment.literal = experiment.literal || arguments.has("save-matrix");
  return experiment;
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

void save_matrix(const Network& network, Job& job) {
  Destination destination(job.arguments.text("save-matrix"));
  DestinationBuffer buffer(destination);
  std::ostream out(&buffer);
  out.exceptions(std::ios::badbit);
  write_network(out, network, job.step(0));
  destination.commit();
  const std::vector<Count> degrees = network.degrees();
  if (const auto unlinked = std::ranges::count(degrees, 0); unlinked > 0) {
    job.note(
        fmt::format("in the saved matrix {} of the {} α-nodes, the first in row {}, have no link and so are "
                    "never tested; --links gives each the same number",
                    unlinked, network.M(), std::ranges::find(degrees, 0) - degrees.begin() + 1));
  }
}

/// The network for --save-matrix, which all the settings must share.
Network network_to_save(const Arguments& arguments, const Sweeps& sweeps, std::uint64_t seed) {
  if (arguments.text("save-matrix") == "-")
    refuse("--save-matrix needs a file, since the table goes to standard output");
  std::optional<Setting> shared;
  for (std::size_t i = 0; i < sweeps.grid().size(); ++i) {
    const Setting of = sweeps.sweep(sweeps.grid()[i]).front();
    const Setting links{.N = of.N, .M = of.M, .theta = of.theta, .links = of.links, .balanced = of.balanced};
    if (shared && links != *shared)
      refuse("--save-matrix writes one network, so N, M and --theta or --links must each be one value");
    shared = links;
  }
  return Network::random(shared.value_or(Setting{}), seed);
}

void write_counts(const LabelledChannel& channel, Setting setting, const std::vector<ErrorCount>& counts,
                  const std::vector<ErrorProbability>& theory, const Experiment& experiment, Job& job) {
  const Arguments& arguments = job.arguments;
  const double limit = arguments.has("rate") ? capacity(channel.channel, setting) : no_value;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ErrorCount& count = counts[i];
    setting.threshold = count.threshold;
    Table& row = add_setting(job.row(channel), setting).real("rate_nats", rate(setting));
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
    row.real("miss", count.miss).real("false_alarm", count.false_alarm);
    if (theory.empty()) continue;
    const Bracket& expected = theory[i * theory.size() / counts.size()].error;
    row.real("expected_lower", expected.lower).real("expected_upper", expected.upper);
  }
}

void run_sweep(const LabelledChannel& channel, const std::vector<Setting>& sweep,
               const Experiment& experiment, Job& job) {
  std::vector<ErrorProbability> theory;
  if (job.arguments.flag("theory"))
    theory = error_probability(without_counts(channel.channel), sweep, job.step(0));
  const Reals thresholds = sweep.front().threshold ? job.arguments.reals("d") : Reals();
  try {
    const Execution part = job.step(static_cast<double>(sweep.size()));
    const auto counts = simulate(channel.channel, sweep.front(), thresholds, experiment, part);
    write_counts(channel, sweep.front(), counts, theory, experiment, job);
  } catch (const SimulationInterrupted& stop) {
    write_counts(channel, sweep.front(), stop.finished(), theory, experiment, job);
    throw;
  }
}

void run_simulate(Job& job) {
  const Arguments& arguments = job.arguments;
  const Experiment experiment = read_experiment(job);
  const std::string_view pattern = arguments.one_of({"s", "prevalence"});
  arguments.one_of({"theta", "lambda", "links"});
  const Sweeps sweeps(job, pattern, arguments.flag("balanced"));

  // A setting that is too large is refused before the first trial of any other.
  if (job.channels.size() * sweeps.grid().size() > 1 || !arguments.given("trials")) {
    double seconds = 0;
    job.for_each_channel(sweeps.settings(), [&](const LabelledChannel& channel) {
      sweeps.grid().for_each([&](const Grid::Item& item) {
        job.step(0);
        seconds += trial_seconds(channel.channel, sweeps.sweep(item).front(), experiment);
      });
    });
    refuse_long_run(arguments, seconds);
  }
  std::optional<Network> saved;
  if (arguments.has("save-matrix")) saved = network_to_save(arguments, sweeps, experiment.seed);
  try {
    job.for_each_channel(sweeps.settings(), [&](const LabelledChannel& channel) {
      sweeps.grid().for_each(
          [&](const Grid::Item& item) { run_sweep(channel, sweeps.sweep(item), experiment, job); });
    });
    if (!saved) return;
    save_matrix(*saved, job);
    if (experiment.trials_per_network < experiment.trials)
      job.note("the saved matrix is network 0, the first of several");
  } catch (const Interrupted&) {
    job.outcome = Outcome::interrupted;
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
    picture.flag = "theory";
  }
  if (arguments.has("prevalence")) picture.x.push_back("prevalence");
  if (arguments.flag("each-network")) picture.x.push_back("network");
  return picture;
}

std::vector<Option> simulate_options() {
  return with_channel_options({
      beta_nodes_option,
      rate_option,
      alpha_nodes_option,
      excited_option,
      theta_option,
      lambda_option,
      links_option,
      threshold_option,
      finite_rule_option,
      steps_option,
      {"balanced", Kind::flag, "with --links: give all the β-nodes equally many links, to within one"},
      prevalence_option,
      {"trials", Kind::integer, "the number of trials, of all the shards together", "10000"},
      seed_option,
      {"literal", Kind::flag, "build every network and follow the paper step by step"},
      {"trials-per-network", Kind::integer, "reuse each network for this many trials", "1"},
      {"each-network", Kind::flag, "print a row for each network"},
      {"matrix", Kind::file, "run on these 0/1 links, a row for each α-node; it gives -M, -N and --theta"},
      {"save-matrix", Kind::written_file, "run on one random network and write its links"},
      {"shard", Kind::fraction, "run only part I of K of the trials, with I from 1", "1/1"},
      {"theory", Kind::flag, "add the theory's bounds for the average network"},
  });
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "count errors in random trials of a finite network",
          .caption = "Simulated error probability",
          .example =
              "antiphon simulate -c or:p0=0.05,p1=0.9 -N 2000 -M 5000 -s 5 --theta 0.1 -d 118 --trials 1e6",
          .options = simulate_options(),
          .run = run_simulate,
          .plot = plot_simulate};
}

}  // namespace antiphon::commands
