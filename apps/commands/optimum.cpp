#include "antiphon/optimum.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/shannon.hpp"
#include "commands/command.hpp"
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
void add_optima(Job& job, const LabelledChannel& labelled, Rule rule, std::span<const Count> s,
                const Shannon& shannon, std::size_t first, const Execution& execution) {
  const bool counted = has_counts(labelled.channel);
  std::vector<Optimum> optima(s.size());
  optimum(labelled.channel, s, optima, rule, part_of(execution, 0, counted ? plain_share : 1));
  std::vector<Estimate> estimates(counted ? s.size() : 0);
  if (counted) debiased_optimum(labelled.channel, s, estimates, rule, part_of(execution, plain_share, 1));

  for (std::size_t i = 0; i < s.size(); ++i) {
    const Optimum& best = optima[i];
    Table& row = job.row(labelled).text("rule", name(rule)).integer("s", s[i]);
    row.real("theta", best.theta).real("lambda", best.lambda).real("capacity_nats", best.capacity);
    if (counted) add_estimate(row, "capacity", estimates[i]);
    row.text("status", name(best.status)).list("ties", best.ties);
    if (!shannon.nats.empty()) row.real("shannon_nats", shannon.nats[first + i]);
    if (!shannon.estimates.empty()) add_estimate(row, "shannon", shannon.estimates[first + i]);
  }
}

void run_optimum(Job& job) {
  const std::span<const Count> s = job.arguments.integers("s");
  for (const Count each : s) static_cast<void>(InputLaw(each, 0));
  const std::vector<Rule> chosen = rules(job.arguments);
  const std::size_t rows = chosen.size() * s.size();
  const bool with_shannon = job.arguments.flag("shannon");
  const double share = with_shannon ? 0.5 : 1;
  job.for_each_channel(rows, [&](const LabelledChannel& labelled) {
    const Shannon shannon = with_shannon
                                ? shannon_of(labelled.channel, s, job.step(share * static_cast<double>(rows)))
                                : Shannon{};
    for (const Rule rule : chosen) {
      for (std::size_t first = 0; first < s.size(); first += Job::chunk_rows) {
        const std::size_t count = std::min(Job::chunk_rows, s.size() - first);
        add_optima(job, labelled, rule, s.subspan(first, count), shannon, first,
                   job.step(share * static_cast<double>(count)));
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
          .options =
              with_channel_options({required(excited_or_inf_option),
                                    rule_option("efficient,neuronal"),
                                    {"shannon", Kind::flag, "add the capacity over all input laws on 0..s"}}),
          .run = run_optimum,
          .plot = plot_optimum};
}

}  // namespace antiphon::commands
