#include "antiphon/scaling.hpp"

#include <fmt/format.h>

#include <vector>

#include "commands/command.hpp"
#include "commands/framework/grid.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

void write_scaling(Table& row, double alpha, const Scaling& found) {
  row.real("alpha", alpha).real("lambda", found.lambda).real("level", found.level);
  row.real("nominal_nats", found.nominal).real("rate_nats", found.rate);
}

void run_best(Job& job) {
  const Reals& alphas = job.arguments.reals("alpha");
  job.for_each_channel(alphas.size(), [&](const LabelledChannel& labelled) {
    std::vector<Scaling> found(alphas.size());
    best_scaling(labelled.channel, alphas, found, job.step(static_cast<double>(found.size())));
    for (std::size_t i = 0; i < alphas.size(); ++i) {
      write_scaling(job.row(labelled), alphas[i], found[i]);
      if (found[i].status != Status::rising) continue;
      job.note(fmt::format("{} at alpha = {} is still rising at lambda = {}, where the search ends",
                           labelled.channel.name(), alphas[i], found[i].lambda));
    }
  });
}

void run_scaling(Job& job) {
  if (!job.arguments.has("lambda")) return run_best(job);
  const Reals& lambdas = job.arguments.reals("lambda");
  const Grid alphas(job.arguments, {"alpha"});
  job.for_each_channel(alphas.size() * lambdas.size(), [&](const LabelledChannel& labelled) {
    std::vector<Scaling> found(lambdas.size());
    alphas.for_each([&](const Grid::Item& item) {
      const Reals alpha(found.size(), item.real("alpha").value_or(0));
      scaling(labelled.channel, alpha, lambdas, found, job.step(static_cast<double>(found.size())));
      for (const Scaling& each : found) write_scaling(job.row(labelled), alpha.front(), each);
    });
  });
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
  constexpr Option alpha{"alpha", Kind::reals, "the exponent of growth in s = M^alpha, from 0 to 1"};
  constexpr Option lambda = lambda_option.with_help("the mean input of a β-node; the best by default");
  return {.name = "scaling",
          .summary = "the neuronal rule's rates when s grows as a power of M",
          .caption = "Rates of the neuronal rule as $s$ grows with $M$",
          .example = "antiphon scaling -c or --alpha 0.25,0.5,1",
          .options = with_channel_options({required(alpha), lambda}),
          .run = run_scaling,
          .plot = plot_scaling};
}

}  // namespace antiphon::commands
