#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "antiphon/overlap.hpp"
#include "commands/command.hpp"
#include "commands/framework/grid.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

/// The values of -r that do not pass s. A list of s may leave some out; a value above every s is refused.
Integers within(const Arguments& arguments, Count s) {
  Integers r = arguments.integers("r");
  if (std::ranges::max(r) <= std::ranges::max(arguments.integers("s"))) {
    std::erase_if(r, [s](Count each) { return each > s; });
  }
  return r;
}

void run_gamma(const Arguments& arguments, const Channels& channels, const Execution& execution,
               Output& output) {
  const Points points(arguments, output);
  double rows = 0;
  points.for_each([&](const Point& point) {
    rows += static_cast<double>(arguments.has("r") ? std::ssize(arguments.integers("r")) : point.s);
  });
  check_rows(rows);
  const auto tabulate = [&](const LabelledChannel& labelled, const Execution& part) {
    Steps steps(part, static_cast<double>(points.size()));
    points.for_each([&](const Point& point) {
      std::vector<Overlap> found;
      try {
        const Binomial law{point.s, point.theta};
        found = arguments.has("r") ? overlaps(labelled.channel, law, within(arguments, point.s), steps.next())
                                   : all_overlaps(labelled.channel, law, steps.next());
      } catch (const LimitExceeded& refusal) {
        refuse_at({points.size() > 1 ? fmt::format("s = {}: theta = {}", point.s, point.theta) : ""},
                  refusal);
      }
      for (const Overlap& overlap : found) {
        Table& row =
            output.row(labelled).integer("s", point.s).real("theta", point.theta).integer("r", overlap.r);
        row.real("gamma_nats", overlap.gamma).real("rate_nats", overlap.rate);
        row.real("dispersion_nats2", overlap.dispersion);
      }
    });
  };
  channels.for_each(execution, static_cast<std::size_t>(rows), tabulate);
  if (arguments.has("r") &&
      std::ranges::max(arguments.integers("r")) > std::ranges::min(arguments.integers("s"))) {
    output.note("points with r > s are left out");
  }
}

Plot plot_gamma(const Arguments& /*arguments*/) {
  return {.x = {"r", "theta", "s"},
          .layers = {{.y = "gamma_nats", .label = "γ(r)"}, {.y = "rate_nats", .label = "s γ(r)/r"}},
          .y_label = "overlap rate",
          .in_unit = true};
}

}  // namespace

Command gamma_command() {
  constexpr Option replaced{
      .name = "replaced",
      .letter = "r",
      .kind = Kind::integers,
      .help = "how many of the excited nodes a rival set replaces; all from 1 to s by default"};
  return {.name = "gamma",
          .summary = "the overlap rates of Lemmas 1 and 2, with their dispersions",
          .caption = "Overlap rates and their dispersions",
          .example = "antiphon gamma -c bsc:flip=0.1 -s 4 --theta 0.2",
          .options = with_channel_options({required(excited_option), theta_option, lambda_option, replaced}),
          .run = run_gamma,
          .plot = plot_gamma};
}

}  // namespace antiphon::commands
