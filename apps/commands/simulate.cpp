#include "antiphon/simulate.hpp"

#include <array>
#include <optional>
#include <ostream>
#include <streambuf>

#include "antiphon/text.hpp"
#include "commands/command.hpp"
#include "commands/framework/destination.hpp"
#include "commands/setting_options.hpp"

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
  const Network network = read_network(arguments.text("matrix"), execution);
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

}  // namespace
}  // namespace antiphon::commands
