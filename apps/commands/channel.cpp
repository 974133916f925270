#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/families.hpp"
#include "antiphon/separate.hpp"
#include "commands/command.hpp"
#include "commands/points.hpp"

namespace antiphon::commands {
namespace {

/// A family whose rows go on changing past `most_inputs` shows only those up to `first_inputs`.
constexpr Count most_inputs = 100;
constexpr Count first_inputs = 10;

/// Of more outputs than this, only the possible ones are shown.
constexpr std::size_t most_dense_outputs = 16;

Integers default_inputs(const Channel& channel) {
  const auto last = channel.last_row();
  const bool all = channel.matrix() != nullptr || (last && *last <= most_inputs);
  Integers inputs(static_cast<std::size_t>((all && last ? *last : first_inputs) + 1));
  std::iota(inputs.begin(), inputs.end(), 0);
  return inputs;
}

/// What holds for the inputs that come after the last one.
std::string larger_inputs(const Channel& channel) {
  const auto last = channel.last_row();
  if (!last) return "keep changing";
  const bool refused = channel.matrix() != nullptr && !channel.matrix()->saturates;
  return refused ? fmt::format("refused after row {}", *last) : fmt::format("like row {}", *last);
}

/// A missing observation has the value 0, and only its number tells it from silence.
bool has_repeats(Reals values) {
  std::sort(values.begin(), values.end());
  return std::adjacent_find(values.begin(), values.end()) != values.end();
}

void add_law(Job& job, const LabelledChannel& labelled, Count u, const std::string& beyond) {
  const Channel& channel = labelled.channel;
  const OutputLaw law = channel.row(u);
  const Matrix* const matrix = channel.matrix();
  const bool numbered = has_repeats(law.values);
  for (std::size_t j = 0; j < law.values.size(); ++j) {
    const double p = law.probabilities[j];
    if (p == 0 && law.values.size() > most_dense_outputs) continue;
    Table& table = job.row(labelled).integer("u", u);
    if (numbered) table.integer("output", static_cast<Count>(j));
    table.real("y", law.values[j]).real("p", p);
    if (matrix != nullptr && !matrix->trials.empty()) {
      const Count trials = matrix->trials[std::min<std::size_t>(u, matrix->trials.size() - 1)];
      table.integer("count", std::llround(p * static_cast<double>(trials))).integer("trials", trials);
    }
    table.text("outputs", channel.is_continuous() ? "quadrature nodes" : "discrete")
        .text("larger_inputs", beyond);
  }
}

void add_separate_values(Job& job, const LabelledChannel& labelled, const Point& point) {
  job.step();
  const SeparateValues found = separate_values(labelled.channel, {point.s, point.load()});
  const bool numbered = has_repeats(found.outputs);
  for (std::size_t j = 0; j < found.outputs.size(); ++j) {
    Table& table = job.row(labelled).integer("s", point.s).real("theta", point.theta);
    table.real("lambda", point.lambda);
    if (numbered) table.integer("output", static_cast<Count>(j));
    table.real("y", found.outputs[j]).real("P0", found.unlinked[j]).real("P1", found.linked[j]);
    table.real("log_ratio", found.values[j]);
  }
}

bool wants_separate_values(const Arguments& arguments) {
  return arguments.has("s") || arguments.has("theta") || arguments.has("lambda");
}

void run_channel(Job& job) {
  const Arguments& arguments = job.arguments;
  if (wants_separate_values(arguments)) {
    if (arguments.has("u")) refuse("give -u for the rows p(y|u), or -s for the laws P0 and P1, not both");
    if (job.channels.size() == 0) refuse("-c is missing: the laws P0 and P1 are those of a channel");
    const Points points(job);
    job.for_each_channel(points.size(), [&](const LabelledChannel& labelled) {
      points.for_each([&](const Point& point) { add_separate_values(job, labelled, point); });
    });
  } else if (job.channels.size() == 0) {
    for (const Family& family : families()) job.row().text("spec", family.usage).text("law", family.law);
  } else {
    const std::size_t rows = arguments.has("u") ? arguments.integers("u").size() : 1;
    job.for_each_channel(rows, [&](const LabelledChannel& labelled) {
      const Integers inputs = arguments.has("u") ? arguments.integers("u") : default_inputs(labelled.channel);
      const std::string beyond = larger_inputs(labelled.channel);
      for (const Count u : inputs) {
        job.step(static_cast<double>(rows) / static_cast<double>(inputs.size()));
        add_law(job, labelled, u, beyond);
      }
    });
  }
}

Plot plot_channel(const Arguments& arguments) {
  if (!arguments.has("channel")) refuse("--plot needs a channel: give -c");
  if (wants_separate_values(arguments)) {
    return {.x = {"y", "lambda", "s"},
            .series = {"output"},
            .layers = {{.y = "log_ratio"}},
            .y_label = "log(P₁/P₀)"};
  }
  return {.x = {"u", "y"}, .series = {"output"}, .layers = {{.y = "p"}}, .y_label = "p(y|u)"};
}

}  // namespace

Command channel_command() {
  constexpr Option inputs{.name = "inputs",
                          .kind = Kind::integers,
                          .help = "the inputs to show; by default all, or the first of many",
                          .letter = "u"};
  constexpr Option excited = excited_or_inf_option.with_help(
      "with --theta: show P0, P1 and the separate rule's values for so many excited nodes");
  return {.name = "channel",
          .summary = "a channel's law p(y|u) as it was understood; with no -c, the families",
          .caption = "Law of the channel's output",
          .example = "antiphon channel -c threshold:level=2,p0=0.05,p1=0.9",
          .options = with_channel_options({inputs, excited, theta_option, lambda_option}, /*required=*/false),
          .run = run_channel,
          .plot = plot_channel};
}

}  // namespace antiphon::commands
