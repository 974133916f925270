#include "antiphon/error.hpp"

#include <vector>

#include "antiphon/capacity.hpp"
#include "commands/command.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

void write_error_rows(const LabelledChannel& channel, const std::vector<Setting>& settings,
                      const Execution& execution, Output& output) {
  const std::vector<ErrorProbability> results = error_probability(channel.channel, settings, execution);
  Setting previous;
  double nats = no_real;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const ErrorProbability& result = results[i];
    Setting setting = settings[i];
    setting.theta = result.theta;
    setting.threshold = result.threshold;
    if (setting.s != previous.s || setting.theta != previous.theta || setting.rule != previous.rule) {
      nats = setting.links ? no_real
                           : capacity(channel.channel, Binomial{setting.s, setting.theta}, setting.rule);
    }
    previous = setting;
    Table& row = add_setting(output.row(channel), setting)
                     .real("error_lower", result.error.lower)
                     .real("error_upper", result.error.upper)
                     .real("miss", result.miss)
                     .real("false_alarm", result.false_alarm)
                     .real("rate_nats", rate(setting))
                     .real("capacity_nats", nats);
    add_confidence(row, result.confidence, output);
  }
}

/// Gathers settings into batches, so that threads have work to share and memory stays bounded.
void write_channel(const LabelledChannel& channel, const Sweeps& sweeps, const Execution& execution,
                   Output& output) {
  Steps steps(execution, static_cast<double>(sweeps.settings()));
  std::vector<Setting> batch;
  const auto write_batch = [&] {
    write_error_rows(channel, batch, steps.next(static_cast<double>(batch.size())), output);
    batch.clear();
  };
  for (std::size_t i = 0; i < sweeps.grid().size(); ++i) {
    for (const Setting& setting : sweeps.sweep({sweeps.grid(), i})) {
      if (batch.size() == Output::chunk_rows) write_batch();
      batch.push_back(setting);
    }
  }
  write_batch();
}

void run_error(const Arguments& arguments, const Channels& channels, const Execution& execution,
               Output& output) {
  const Sweeps sweeps(arguments, output.unit(), "s", /*balanced=*/false);
  channels.for_each(execution, sweeps.settings(), [&](const LabelledChannel& channel, const Execution& part) {
    write_channel(channel, sweeps, part, output);
  });
}

Plot plot_error(const Arguments& arguments) {
  return {.x = setting_axes(arguments),
          .series = {"rule"},
          .layers = {{.style = Style::band, .low = "error_lower", .high = "error_upper"},
                     {.style = Style::x_mark, .y = "capacity_nats", .label = "capacity"}},
          .y_label = "error probability (lower and upper bound)",
          .log_y = true,
          .follower = arguments.has("lambda") ? "theta" : ""};
}

}  // namespace

Command error_command() {
  return {.name = "error",
          .summary = "bounds on the error probability of a finite network",
          .caption = "Bounds on the error probability",
          .example = "antiphon error -c or:p0=0.05,p1=0.9 -N 2000 -M 5000 -s 5 --theta 0.1",
          .options = with_channel_options({beta_nodes_option, rate_option, required(alpha_nodes_option),
                                           required(excited_option), theta_option, lambda_option,
                                           links_option, threshold_option, finite_rule_option, steps_option}),
          .run = run_error,
          .plot = plot_error};
}

}  // namespace antiphon::commands
