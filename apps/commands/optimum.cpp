#include "antiphon/optimum.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "antiphon/debiased.hpp"
#include "antiphon/shannon.hpp"
#include "commands/command.hpp"
#include "commands/framework/estimates.hpp"

namespace antiphon::commands {
namespace {

void add_optima(Output& output, const LabelledChannel& labelled, Rule rule, std::span<const Count> s,
                std::span<const double> shannon, const Execution& execution) {
  const bool counted = has_counts(labelled.channel);
  std::vector<Optimum> optima(s.size());
  optimum(labelled.channel, s, optima, rule, part_of(execution, 0, counted ? 0.05 : 1));
  std::vector<Estimate> estimates(counted ? s.size() : 0);
  if (counted) debiased_optimum(labelled.channel, s, estimates, rule, part_of(execution, 0.05, 1));

  for (std::size_t i = 0; i < s.size(); ++i) {
    const Optimum& best = optima[i];
    Table& table = output.row(labelled).text("rule", name(rule)).integer("s", s[i]);
    table.real("theta", best.theta).real("lambda", best.lambda).real("capacity_nats", best.capacity);
    if (counted) add_estimates(table, "capacity", std::span(estimates).subspan(i, 1));
    table.text("status", name(best.status)).text("ties", fmt::format("{}", fmt::join(best.ties, " ")));
    if (!shannon.empty()) table.real("shannon_nats", shannon[i]);
  }
}

void run(const Arguments& arguments, const Execution& execution, Output& output) {
  const std::span<const Count> s = arguments.integers("s");
  for (const Count each : s) static_cast<void>(InputLaw(each, 0));
  const std::vector<Rule> chosen = rules(arguments);
  const Channels channels(arguments, execution);
  const auto rows_each = static_cast<double>(chosen.size() * s.size());
  check_rows(static_cast<double>(channels.size()) * rows_each);

  const auto tabulate = [&](const Execution& part, const LabelledChannel& labelled) {
    Reals shannon(arguments.flag("shannon") ? s.size() : 0);
    const double start = shannon.empty() ? 0 : 0.5;
    if (!shannon.empty()) shannon_capacity(labelled.channel, s, shannon, part_of(part, 0, start));
    double done = start;
    for (const Rule rule : chosen) {
      for (std::size_t first = 0; first < s.size(); first += Output::chunk_rows) {
        const std::size_t count = std::min(Output::chunk_rows, s.size() - first);
        const double from = done;
        done += (1 - start) * static_cast<double>(count) / rows_each;
        add_optima(output, labelled, rule, s.subspan(first, count),
                   shannon.empty() ? shannon : std::span(shannon).subspan(first), part_of(part, from, done));
      }
    }
  };
  for_each_combination(execution, tabulate, channels);
}

Plot plot(const Arguments& /*arguments*/) {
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
          .run = run,
          .plot = plot};
}

}  // namespace antiphon::commands
