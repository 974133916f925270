#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "antiphon/overlap.hpp"
#include "commands/command.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

/// The overlaps at the values of -r that do not pass s, or else all of them. A list of s may leave some out;
/// a value above every s is refused.
std::vector<Overlap> overlaps_at(const Channel& channel, const Point& point, Count largest_s, Job& job) {
  const Binomial law{point.s, point.theta};
  if (!job.arguments.has("r")) return all_overlaps(channel, law, job.step());
  Integers r = job.arguments.integers("r");
  if (std::ranges::max(r) <= largest_s) std::erase_if(r, [&](Count each) { return each > point.s; });
  return overlaps(channel, law, r, job.step());
}

void run_gamma(Job& job) {
  const Arguments& arguments = job.arguments;
  const Points points(job);
  const Count largest_s = std::ranges::max(arguments.integers("s"));
  double rows = 0;
  points.for_each([&](const Point& point) {
    rows += static_cast<double>(arguments.has("r") ? std::ssize(arguments.integers("r")) : point.s);
  });
  check_rows(rows * static_cast<double>(job.channels.size()));
  job.for_each_channel(points.size(), [&](const LabelledChannel& labelled) {
    points.for_each([&](const Point& point) {
      std::vector<Overlap> found;
      try {
        found = overlaps_at(labelled.channel, point, largest_s, job);
      } catch (const LimitExceeded& refusal) {
        if (points.size() == 1) throw;
        refuse_at({fmt::format("s = {}: theta = {}", point.s, point.theta)}, refusal);
      }
      for (const Overlap& overlap : found) {
        Table& row = job.row(labelled).integer("s", point.s).real("theta", point.theta);
        row.integer("r", overlap.r).real("gamma_nats", overlap.gamma).real("rate_nats", overlap.rate);
        row.real("dispersion_nats2", overlap.dispersion);
      }
    });
  });
  if (arguments.has("r") &&
      std::ranges::max(arguments.integers("r")) > std::ranges::min(arguments.integers("s")))
    job.note("points with r > s are left out");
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
      .kind = Kind::integers,
      .help = "how many of the excited nodes a rival set replaces; all from 1 to s by default",
      .letter = "r"};
  return {.name = "gamma",
          .summary = "the overlap rates of Lemmas 1 and 2, with their dispersions",
          .caption = "Overlap rates and their dispersions",
          .example = "antiphon gamma -c bsc:flip=0.1 -s 4 --theta 0.2",
          .options = with_channel_options({required(excited_option), theta_option, lambda_option, replaced}),
          .run = run_gamma,
          .plot = plot_gamma};
}

}  // namespace antiphon::commands
