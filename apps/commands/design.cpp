#include "antiphon/design.hpp"

#include <cmath>
#include <optional>

#include "commands/command.hpp"
#include "commands/framework/lists.hpp"
#include "commands/setting_options.hpp"

namespace antiphon::commands {
namespace {

/// One value of --theta, --lambda or --links, or none of them.
struct Linking {
  double theta = no_value;
  std::optional<double> lambda{};
  std::optional<Count> links{};
  bool best_links = false;
};

std::vector<Linking> linkings(const Arguments& arguments) {
  const std::string_view option = one_of(arguments, {"theta", "lambda", "links"});
  if (option.empty()) return {Linking{}};
  std::vector<Linking> all;
  if (option == "links") {
    if (arguments.text(option) == "best") return {{.best_links = true}};
    try {
      for (const Count links : parse_integers(arguments.text(option))) all.push_back({.links = links});
    } catch (const InvalidInput& cause) {
      refuse("--links takes whole numbers or the word best: {}", cause.what());
    }
    return all;
  }
  for (const double value : arguments.reals(option)) {
    all.push_back(option == "theta" ? Linking{.theta = value} : Linking{.lambda = value});
  }
  return all;
}

void run_design(const Arguments& arguments, const Execution& execution, Output& output) {
  const std::string_view given_size = one_of(arguments, {"M", "N"});
  if (given_size.empty()) refuse("-M is missing; or give -N, to find the largest M");
  ConfidenceColumn confidence;
  const auto write = [&](const Execution& part, const LabelledChannel& channel, Rule rule, Count size,
                         Count s, const Linking& linking, Count steps, double error) {
    const Target target{
        .M = size,
        .s = s,
        .error = error,
        .rule = rule,
        .steps = steps,
        .theta = linking.lambda ? theta_of(*linking.lambda, static_cast<double>(s)) : linking.theta,
        .links = linking.links,
        .best_links = linking.best_links,
        .N = given_size == "N" ? std::optional(size) : std::nullopt};
    const Design found = design(channel.channel, target, part);
    const Setting& setting = found.setting;
    Table& row = output.row(channel).text("rule", name(rule)).integer("M", setting.M).integer("s", s);
    row.integer("steps", steps).integer("N", setting.N).real("theta", setting.theta);
    if (setting.links) row.integer("links", *setting.links);
    row.real("threshold", setting.threshold.value_or(no_real))
        .real("error_upper", found.error_upper)
        .real("asymptotic_N", std::isinf(found.asymptotic_N) ? no_real : found.asymptotic_N)
        .real("target", error);
    confidence.add(row, found.confidence, output);
  };
  for_each_combination(execution, write, Channels(arguments, execution), rules(arguments),
                       arguments.named_integers(given_size), arguments.named_integers("s"),
                       linkings(arguments), arguments.named_integers("steps"),
                       arguments.named_reals("error"));
}

Plot plot_design(const Arguments& arguments) {
  std::vector<std::string> axes{arguments.has("N") ? "N" : "M", "s", "target", "steps"};
  if (arguments.has("theta") || arguments.has("lambda")) axes.emplace_back("theta");
  if (arguments.has("links") && arguments.text("links") != "best") axes.emplace_back("links");
  if (arguments.has("N")) {
    return {.x = axes,
            .series = {"rule"},
            .layers = {{.y = "M"}},
            .y_label = "largest M (α-nodes)",
            .log_y = true,
            .follower = arguments.has("lambda") ? "theta" : ""};
  }
  return {.x = axes,
          .series = {"rule"},
          .layers = {{.y = "N", .label = "least N"}, {.y = "asymptotic_N", .label = "from the capacity"}},
          .y_label = "N (β-nodes)",
          .log_y = true,
          .follower = arguments.has("lambda") ? "theta" : ""};
}

std::vector<Option> design_options() {
  Option alpha_nodes = alpha_nodes_option();
  alpha_nodes.required = false;
  Option beta_nodes = beta_nodes_option();
  beta_nodes.required = false;
  beta_nodes.help = "in place of -M: find the largest M for this number of β-nodes";
  Option theta = theta_option();
  theta.help = "keep the probability θ of a link fixed; the best if absent";
  const Option links{.name = "links",
                     .kind = Kind::text,
                     .help = "in place of --theta: the exact number of links of each α-node, or best",
                     .placeholder = "LIST|best"};
  const Option error{.name = "error",
                     .kind = Kind::reals,
                     .help = "the largest allowed probability of losing the pattern",
                     .required = true};
  return with_channel_options({alpha_nodes, beta_nodes, excited_option(), error, theta, lambda_option(),
                               links, finite_rule_option(), steps_option()});
}

}  // namespace

Command design_command() {
  return {.name = "design",
          .summary = "the smallest network that meets a target error",
          .example = "antiphon design -c or:p0=0.05,p1=0.9 -M 10000 -s 10 --error 1e-3",
          .options = design_options(),
          .run = run_design,
          .plot = plot_design};
}

}  // namespace antiphon::commands
