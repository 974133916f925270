#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "antiphon/overlap.hpp"
#include "commands/command.hpp"

namespace antiphon::commands {
namespace {

void check_size(const Arguments& arguments, const Channels& channels, const Points& points) {
  double rows = 0;
  points.for_each([&](const Point& point) {
    rows += static_cast<double>(arguments.has("r") ? std::ssize(arguments.integers("r")) : point.s);
  });
  check_rows(rows * static_cast<double>(channels.size()));
}

/// The values of -r that do not pass s. A list of s may leave some out; a value above every s is refused.
Integers within(const Arguments& arguments, Count s) {
  Integers r = arguments.integers("r");
  if (std::ranges::max(r) <= std::ranges::max(arguments.integers("s"))) {
    std::erase_if(r, [s](Count each) { return each > s; });
  }
  return r;
}

void run_gamma(const Arguments& arguments, const Execution& execution, Output& output) {
  const Channels channels(arguments, execution);
  const Points points(arguments, output);
  check_size(arguments, channels, points);
  const auto write = [&](const Execution& part, const LabelledChannel& labelled, const Point& point) {
    const auto [s, theta, lambda] = point;
    std::vector<Overlap> found;
    try {
      found = arguments.has("r") ? overlaps(labelled.channel, {s, theta}, within(arguments, s), part)
                                 : all_overlaps(labelled.channel, {s, theta}, part);
    } catch (const LimitExceeded&) {
      refuse_item(points.size() > 1 ? fmt::format("s = {}: theta = {}", s, theta) : "");
    }
    for (const Overlap& overlap : found) {
      output.row(labelled)
          .integer("s", s)
          .real("theta", theta)
          .integer("r", overlap.r)
          .real("gamma_nats", overlap.gamma)
          .real("rate_nats", overlap.rate)
          .real("dispersion_nats2", overlap.dispersion);
    }
  };
  for_each_combination(execution, write, channels, points);
  if (arguments.has("r") &&
      std::ranges::max(arguments.integers("r")) > std::ranges::min(arguments.integers("s"))) {
    output.note("points with r > s are left out");
  }
}

Plot plot_gamma(const Arguments& /*arguments*/) {
  return {.x = {"r", "theta", "s"},
          .layers = {{.y = "gamma_nats", .label = "γ(r)"}, {.y = "rate_nats", .label = "s γ(r)/r"}},
          .y_label = "overlap rate ({unit} per β-node)"};
}

}  // namespace

Command gamma_command() {
  const Option replaced{
      .name = "replaced",
      .letter = "r",
      .kind = Kind::integers,
      .help = "how many of the excited nodes a rival set replaces; all from 1 to s by default"};
  return {.name = "gamma",
          .summary = "the overlap rates of Lemmas 1 and 2, with their dispersions",
          .example = "antiphon gamma -c bsc:flip=0.1 -s 4 --theta 0.2",
          .options = with_channel_options({excited_option(), theta_option(), lambda_option(), replaced}),
          .run = run_gamma,
          .plot = plot_gamma};
}

}  // namespace antiphon::commands
