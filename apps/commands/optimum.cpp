#include "antiphon/optimum.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/shannon.hpp"
#include "commands/command.hpp"
#include "commands/framework/grid.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

/// The Shannon capacity for each s, with its estimates for a channel from counts. Both may be empty.
struct Shannon {
  Reals nats;
  std::vector<Estimate> estimates;
};

Shannon shannon_of(const Channel& channel, std::span<const Count> s, const Execution& execution) {
  const bool counted = has_counts(channel);
  Shannon found{Reals(s.size()), std::vector<Estimate>(counted ? s.size() : 0)};
  shannon_capacity(channel, s, found.nats, part_of(execution, 0, counted ? plain_share : 1));
  if (counted) debiased_shannon_capacity(channel, s, found.estimates, part_of(execution, plain_share, 1));
  return found;
}

/// `s` is a part of the list, from its item `first` on.
void add_optima(Output& output, const LabelledChannel& labelled, Rule rule, std::span<const Count> s,
                const Shannon& shannon, std::size_t first, const Execution& execution) {
  const bool counted = has_counts(labelled.channel);
  std::vector<Optimum> optima(s.size());
  optimum(labelled.channel, s, optima, rule, part_of(execution, 0, counted ? plain_share : 1));
  std::vector<Estimate> estimates(counted ? s.size() : 0);
  if (counted) debiased_optimum(labelled.channel, s, estimates, rule, part_of(execution, plain_share, 1));

  for (std::size_t i = 0; i < s.size(); ++i) {
    const Optimum& best = optima[i];
    Table& row = output.row(labelled).text("rule", name(rule)).integer("s", s[i]);
    row.real("theta", best.theta).real("lambda", best.lambda).real("capacity_nats", best.capacity);
    if (counted) add_estimate(row, "capacity", estimates[i]);
    row.text("status", name(best.status)).list("ties", best.ties);
    if (!shannon.nats.empty()) row.real("shannon_nats", shannon.nats[first + i]);
    if (!shannon.estimates.empty()) add_estimate(row, "shannon", shannon.estimates[first + i]);
  }
}

void run_optimum(const Arguments& arguments, const Channels& channels, const Execution& execution,
                 Output& output) {
  const std::span<const Count> s = arguments.integers("s");
  for (const Count each : s) static_cast<void>(InputLaw(each, 0));
  const std::vector<Rule> chosen = rules(arguments);
  const std::size_t rows = chosen.size() * s.size();
  const double shannon_work = arguments.flag("shannon") ? static_cast<double>(rows) : 0;
  channels.for_each(execution, rows, [&](const LabelledChannel& labelled, const Execution& part) {
    Steps steps(part, shannon_work + static_cast<double>(rows));
    const Shannon shannon =
        shannon_work > 0 ? shannon_of(labelled.channel, s, steps.next(shannon_work)) : Shannon{};
    for (const Rule rule : chosen) {
      for (std::size_t first = 0; first < s.size(); first += Output::chunk_rows) {
        const std::size_t count = std::min(Output::chunk_rows, s.size() - first);
        add_optima(output, labelled, rule, s.subspan(first, count), shannon, first,
                   steps.next(static_cast<double>(count)));
      }
    }
  });
}

Plot plot_optimum(const Arguments& /*arguments*/) {
  return {.x = {"s"},
          .series = {"rule"},
          .layers = {{.y = "capacity_nats", .label = "Bernoulli links"},
                     {.y = "capacity_debiased_nats", .label = "debiased"},
                     {.y = "shannon_nats", .label = "any input law"}},
          .y_label = "best capacity",
          .in_unit = true};
}

}  // namespace

Command optimum_command() {
  return {.name = "optimum",
          .summary = "the highest capacity over θ, or over λ in the Poisson limit",
          .caption = "Capacity at the best link probability",
          .example = "antiphon optimum -c or:p0=0.05,p1=0.9 -s 1..10,100,inf",
          .options = with_channel_options(
              {required(excited_or_inf_option),
               rule_option("efficient,neuronal"),
               {.name = "shannon", .help = "add the capacity over all input laws on 0..s"}}),
          .run = run_optimum,
          .plot = plot_optimum};
}

}  // namespace antiphon::commands
