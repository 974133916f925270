#include "antiphon/error.hpp"

#include <utility>

#include "antiphon/capacity.hpp"
#include "commands/command.hpp"
#include "commands/setting_options.hpp"

namespace antiphon::commands {
namespace {

void write_error_rows(const LabelledChannel& channel, std::span<const Setting> settings,
                      const Execution& execution, ConfidenceColumn& confidence, Output& output) {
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
                     .real("miss", result.miss.value_or(no_real))
                     .real("false_alarm", result.false_alarm.value_or(no_real))
                     .real("rate_nats", rate(setting))
                     .real("capacity_nats", nats);
    confidence.add(row, result.confidence, output);
  }
}

/// Gathers settings into batches, so that threads have work to share and memory stays bounded.
void write_channel(const LabelledChannel& channel, const Sweeps& sweeps, const Execution& execution,
                   ConfidenceColumn& confidence, Output& output) {
  const auto total = static_cast<double>(sweeps.settings());
  std::vector<Setting> batch;
  double done = 0;
  const auto write_batch = [&] {
    const double from = std::exchange(done, done + static_cast<double>(batch.size()));
    write_error_rows(channel, batch, part_of(execution, from / total, done / total), confidence, output);
    batch.clear();
  };
  sweeps.for_each([&](const std::vector<Setting>& sweep) {
    for (const Setting& setting : sweep) {
      if (batch.size() == Output::chunk_rows) write_batch();
      batch.push_back(setting);
    }
  });
  write_batch();
}

void run_error(const Arguments& arguments, const Execution& execution, Output& output) {
  const Sweeps sweeps(arguments, output.unit());
  const Channels channels(arguments, execution);
  check_rows(static_cast<double>(channels.size()) * static_cast<double>(sweeps.settings()));
  ConfidenceColumn confidence;
  for_each_combination(
      execution,
      [&](const Execution& part, const LabelledChannel& channel) {
        write_channel(channel, sweeps, part, confidence, output);
      },
      channels);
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
          .example = "antiphon error -c or:p0=0.05,p1=0.9 -N 2000 -M 5000 -s 5 --theta 0.1",
          .options = with_channel_options(with_setting_options()),
          .run = run_error,
          .plot = plot_error};
}

}  // namespace antiphon::commands
