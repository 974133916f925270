#include "antiphon/design.hpp"

#include <cmath>

#include "commands/command.hpp"
#include "commands/setting_options.hpp"

namespace antiphon::commands {
namespace {

void run(const Arguments& arguments, const Execution& execution, Output& output) {
  const auto write = [&](const Execution& part, const LabelledChannel& channel, Rule rule, Count alpha_nodes,
                         Count s, Count steps, double error) {
    const Design found = design(channel.channel, {alpha_nodes, s, error, rule, steps}, part);
    output.row(channel)
        .text("rule", name(rule))
        .integer("M", alpha_nodes)
        .integer("s", s)
        .integer("steps", steps)
        .integer("N", found.setting.N)
        .real("theta", found.setting.theta)
        .real("threshold", found.setting.threshold.value_or(no_real))
        .real("error_upper", found.error_upper)
        .real("asymptotic_N", std::isinf(found.asymptotic_N) ? no_real : found.asymptotic_N)
        .real("target", error);
  };
  for_each_combination(execution, write, Channels(arguments, execution), rules(arguments),
                       arguments.integers("M"), arguments.integers("s"), arguments.integers("steps"),
                       arguments.reals("error"));
}

Plot plot(const Arguments& /*arguments*/) {
  return {.x = {"M", "s", "target", "steps"},
          .series = {"rule"},
          .layers = {{.y = "N", .label = "least N"}, {.y = "asymptotic_N", .label = "from the capacity"}},
          .y_label = "N (β-nodes)",
          .log_y = true};
}

}  // namespace

Command design_command() {
  const Option error{.name = "error",
                     .kind = Kind::reals,
                     .help = "the largest allowed probability of losing the pattern",
                     .required = true};
  return {.name = "design",
          .summary = "the smallest network that meets a target error",
          .example = "antiphon design -c or:p0=0.05,p1=0.9 -M 10000 -s 10 --error 1e-3",
          .options = with_channel_options(
              {alpha_nodes_option(), excited_option(), error, finite_rule_option(), steps_option()}),
          .run = run,
          .plot = plot};
}

}  // namespace antiphon::commands
