#include "antiphon/design.hpp"

#include <cmath>

#include "commands/command.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

void write_design(const LabelledChannel& channel, const Grid::Item& item, Job& job) {
  const Count s = item.integer("s").value_or(1);
  const Target target{.M = item.integer("M").value_or(1),
                      .s = s,
                      .error = item.real("error").value_or(0),
                      .rule = parse_rule(item.word("rule")),
                      .steps = item.integer("steps").value_or(1),
                      .theta = theta_of(item, static_cast<double>(s)),
                      .links = item.integer("links"),
                      .best_links = item.word("links") == "best",
                      .N = item.integer("N")};
  const Design found = design(channel.channel, target, job.step());
  const Setting& setting = found.setting;
  Table& row = job.row(channel).text("rule", name(target.rule)).integer("M", setting.M).integer("s", s);
  row.integer("steps", target.steps).integer("N", setting.N).real("theta", setting.theta);
  if (setting.links) row.integer("links", *setting.links);
  row.real("threshold", setting.threshold).real("error_upper", found.error_upper);
  row.real("asymptotic_N", std::isinf(found.asymptotic_N) ? no_value : found.asymptotic_N);
  add_confidence(row.real("target", target.error), found.confidence, job);
}

void run_design(Job& job) {
  const Arguments& arguments = job.arguments;
  const std::string_view size = arguments.at_most_one_of({"M", "N"});
  if (size.empty()) refuse("-M is missing; or give -N, to find the largest M");
  const Grid grid(arguments, {"rule", size, "s", arguments.at_most_one_of({"theta", "lambda", "links"}),
                              "steps", "error"});
  job.for_each_channel(grid.size(), [&](const LabelledChannel& channel) {
    grid.for_each([&](const Grid::Item& item) { write_design(channel, item, job); });
  });
}

Plot plot_design(const Arguments& arguments) {
  const bool finds_M = arguments.has("N");
  Plot picture{
      .x = {finds_M ? "N" : "M", "s", "target", "steps"},
      .series = {"rule"},
      .layers = {{.y = "N", .label = "least N"}, {.y = "asymptotic_N", .label = "from the capacity"}},
      .y_label = finds_M ? "largest M (α-nodes)" : "N (β-nodes)",
      .log_y = true,
      .follower = arguments.has("lambda") ? "theta" : ""};
  if (finds_M) picture.layers = {{.y = "M"}};
  if (arguments.has("theta") || arguments.has("lambda")) picture.x.push_back("theta");
  if (arguments.has("links") && !arguments.integers("links").empty()) picture.x.push_back("links");
  return picture;
}

std::vector<Option> design_options() {
  return with_channel_options({
      alpha_nodes_option,
      beta_nodes_option.with_help("in place of -M: find the largest M for this number of β-nodes"),
      required(excited_option),
      required({"error", Kind::reals, "the largest allowed probability of losing the pattern"}),
      theta_option.with_help("keep the probability θ of a link fixed; the best if absent"),
      lambda_option,
      {.name = "links",
       .kind = Kind::integers,
       .help = "in place of --theta: the exact number of links of each α-node, or best",
       .placeholder = "LIST|best",
       .choices = "best"},
      finite_rule_option,
      steps_option,
  });
}

}  // namespace

Command design_command() {
  return {.name = "design",
          .summary = "the smallest network that meets a target error",
          .caption = "Networks that meet the target error",
          .example = "antiphon design -c or:p0=0.05,p1=0.9 -M 10000 -s 10 --error 1e-3",
          .options = design_options(),
          .run = run_design,
          .plot = plot_design};
}

}  // namespace antiphon::commands
