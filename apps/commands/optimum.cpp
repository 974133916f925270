#include "antiphon/optimum.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/shannon.hpp"
#include "commands/command.hpp"
#include "commands/framework/estimates.hpp"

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
  shannon_capacity(channel, s, found.nats, part_of(execution, 0, counted ? 0.05 : 1));
  if (counted) debiased_shannon_capacity(channel, s, found.estimates, part_of(execution, 0.05, 1));
  return found;
}

/// `s` is a part of the list, from its item `first` on.
void add_optima(Output& output, const LabelledChannel& labelled, Rule rule, std::span<const Count> s,
                const Shannon& shannon, std::size_t first, const Execution& execution) {
  const bool counted = has_counts(labelled.channel);
  std::vector<Optimum> optima(s.size());
  optimum(labelled.channel, s, optima, rule, part_of(execution, 0, counted ? 0.05 : 1));
  std::vector<Estimate> estimates(counted ? s.size() : 0);
  if (counted) debiased_optimum(labelled.channel, s, estimates, rule, part_of(execution, 0.05, 1));

  Table& table = output.row(labelled, s.size()).text("rule", name(rule), s.size());
  std::ranges::copy(s, std::back_inserter(table.integers("s")));
  std::ranges::transform(optima, std::back_inserter(table.reals("theta")), &Optimum::theta);
  std::ranges::transform(optima, std::back_inserter(table.reals("lambda")), &Optimum::lambda);
  std::ranges::transform(optima, std::back_inserter(table.reals("capacity_nats")), &Optimum::capacity);
  if (counted) add_estimates(table, "capacity", estimates);
  for (const Optimum& best : optima) table.text("status", name(best.status)).list("ties", best.ties);
  if (shannon.nats.empty()) return;
  std::ranges::copy(std::span(shannon.nats).subspan(first, s.size()),
                    std::back_inserter(table.reals("shannon_nats")));
  if (counted) add_estimates(table, "shannon", std::span(shannon.estimates).subspan(first, s.size()));
}

void run_optimum(const Arguments& arguments, const Execution& execution, Output& output) {
  const std::span<const Count> s = arguments.integers("s");
  for (const Count each : s) static_cast<void>(InputLaw(each, 0));
  const std::vector<Rule> chosen = rules(arguments);
  const Channels channels(arguments, execution);
  const auto rows_each = static_cast<double>(chosen.size() * s.size());
  check_rows(static_cast<double>(channels.size()) * rows_each);

  const auto tabulate = [&](const Execution& part, const LabelledChannel& labelled) {
    const double start = arguments.flag("shannon") ? 0.5 : 0;
    const Shannon shannon = start > 0 ? shannon_of(labelled.channel, s, part_of(part, 0, start)) : Shannon{};
    double done = start;
    for (const Rule rule : chosen) {
      for (std::size_t first = 0; first < s.size(); first += Output::chunk_rows) {
        const std::size_t count = std::min(Output::chunk_rows, s.size() - first);
        const double from = done;
        done += (1 - start) * static_cast<double>(count) / rows_each;
        add_optima(output, labelled, rule, s.subspan(first, count), shannon, first,
                   part_of(part, from, done));
      }
    }
  };
  for_each_combination(execution, tabulate, channels);
}

Plot plot_optimum(const Arguments& /*arguments*/) {
  return {.x = {"s"},
          .series = {"rule"},
          .layers = {{.y = "capacity_nats", .label = "Bernoulli links"},
                     {.y = "capacity_debiased_nats", .label = "debiased"},
                     {.y = "shannon_nats", .label = "any input law"}},
          .y_label = "best capacity ({unit} per β-node)"};
}

}  // namespace

Command optimum_command() {
  return {.name = "optimum",
          .summary = "the highest capacity over θ, or over λ in the Poisson limit",
          .example = "antiphon optimum -c or:p0=0.05,p1=0.9 -s 1..10,100,inf",
          .options = with_channel_options(
              {excited_option(Kind::integers_or_inf),
               rule_option("efficient,neuronal"),
               {.name = "shannon", .help = "add the capacity over all input laws on 0..s"}}),
          .run = run_optimum,
          .plot = plot_optimum};
}

}  // namespace antiphon::commands
