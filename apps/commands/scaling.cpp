#include "antiphon/scaling.hpp"

#include <fmt/format.h>

#include <vector>

#include "commands/command.hpp"

namespace antiphon::commands {
namespace {

void write_scaling(Output& output, const LabelledChannel& labelled, double alpha, const Scaling& found) {
  output.row(labelled)
      .real("alpha", alpha)
      .real("lambda", found.lambda)
      .real("level", found.level)
      .real("nominal_nats", found.nominal)
      .real("rate_nats", found.rate);
}

void run_best(const Arguments& arguments, const Execution& execution, Output& output) {
  const Reals& alphas = arguments.reals("alpha");
  const Channels channels(arguments, execution);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(alphas.size()));
  std::vector<Scaling> found(alphas.size());
  const auto visit = [&](const Execution& part, const LabelledChannel& labelled) {
    best_scaling(labelled.channel, alphas, found, part);
    for (std::size_t i = 0; i < alphas.size(); ++i) {
      write_scaling(output, labelled, alphas[i], found[i]);
      if (found[i].status == Status::rising) {
        output.note(fmt::format("{} at alpha = {} is still rising at lambda = {}, where the search ends",
                                labelled.channel.name(), alphas[i], found[i].lambda));
      }
    }
  };
  for_each_combination(execution, visit, channels);
}

void run_scaling(const Arguments& arguments, const Execution& execution, Output& output) {
  if (!arguments.has("lambda")) return run_best(arguments, execution, output);
  const Reals& lambdas = arguments.reals("lambda");
  const Channels channels(arguments, execution);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(arguments.reals("alpha").size()) *
             static_cast<double>(lambdas.size()));
  std::vector<Scaling> found(lambdas.size());
  const auto visit = [&](const Execution& part, const LabelledChannel& labelled, double alpha) {
    scaling(labelled.channel, Reals(lambdas.size(), alpha), lambdas, found, part);
    for (const Scaling& each : found) write_scaling(output, labelled, alpha, each);
  };
  for_each_combination(execution, visit, channels, arguments.named_reals("alpha"));
}

Plot plot_scaling(const Arguments& arguments) {
  Plot picture{
      .x = {"alpha"},
      .layers = {{.y = "nominal_nats", .label = "nominal K*"}, {.y = "rate_nats", .label = "stored"}},
      .y_label = "rate ({unit} per β-node)"};
  if (arguments.has("lambda")) picture.x.emplace_back("lambda");
  return picture;
}

}  // namespace

Command scaling_command() {
  const Option alpha{.name = "alpha",
                     .kind = Kind::reals,
                     .help = "the exponent of growth in s = M^alpha, from 0 to 1",
                     .required = true};
  Option lambda = lambda_option();
  lambda.help = "the mean input of a beta-node; the best by default";
  return {.name = "scaling",
          .summary = "the neuronal rule's rates when s grows as a power of M",
          .example = "antiphon scaling -c or --alpha 0.25,0.5,1",
          .options = with_channel_options({alpha, lambda}),
          .run = run_scaling,
          .plot = plot_scaling};
}

}  // namespace antiphon::commands
