#include "antiphon/scaling.hpp"

#include <fmt/format.h>

#include <vector>

#include "commands/command.hpp"
#include "commands/framework/grid.hpp"
#include "commands/points.hpp"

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

void run_best(const Arguments& arguments, const Channels& channels, const Execution& execution,
              Output& output) {
  const Reals& alphas = arguments.reals("alpha");
  channels.for_each(execution, alphas.size(), [&](const LabelledChannel& labelled, const Execution& part) {
    std::vector<Scaling> found(alphas.size());
    best_scaling(labelled.channel, alphas, found, part);
    for (std::size_t i = 0; i < alphas.size(); ++i) {
      write_scaling(output, labelled, alphas[i], found[i]);
      if (found[i].status == Status::rising) {
        output.note(fmt::format("{} at alpha = {} is still rising at lambda = {}, where the search ends",
                                labelled.channel.name(), alphas[i], found[i].lambda));
      }
    }
  });
}

void run_scaling(const Arguments& arguments, const Channels& channels, const Execution& execution,
                 Output& output) {
  if (!arguments.has("lambda")) return run_best(arguments, channels, execution, output);
  const Reals& lambdas = arguments.reals("lambda");
  const Grid alphas(arguments, {"alpha"});
  const auto tabulate = [&](const LabelledChannel& labelled, const Execution& whole) {
    std::vector<Scaling> found(lambdas.size());
    alphas.for_each(whole, [&](const Grid::Item& item, const Execution& part) {
      const double alpha = item.real("alpha").value_or(0);
      scaling(labelled.channel, Reals(lambdas.size(), alpha), lambdas, found, part);
      for (const Scaling& each : found) write_scaling(output, labelled, alpha, each);
    });
  };
  channels.for_each(execution, alphas.size() * lambdas.size(), tabulate);
}

Plot plot_scaling(const Arguments& arguments) {
  Plot picture{
      .x = {"alpha"},
      .layers = {{.y = "nominal_nats", .label = "nominal K*"}, {.y = "rate_nats", .label = "stored"}},
      .y_label = "rate",
      .in_unit = true};
  if (arguments.has("lambda")) picture.x.push_back("lambda");
  return picture;
}

}  // namespace

Command scaling_command() {
  constexpr Option alpha{.name = "alpha",
                         .kind = Kind::reals,
                         .help = "the exponent of growth in s = M^alpha, from 0 to 1",
                         .required = true};
  constexpr Option lambda = lambda_option.with_help("the mean input of a β-node; the best by default");
  return {.name = "scaling",
          .summary = "the neuronal rule's rates when s grows as a power of M",
          .caption = "Rates of the neuronal rule as $s$ grows with $M$",
          .example = "antiphon scaling -c or --alpha 0.25,0.5,1",
          .options = with_channel_options({alpha, lambda}),
          .run = run_scaling,
          .plot = plot_scaling};
}

}  // namespace antiphon::commands
