#include "antiphon/error.hpp"

#include <utility>
#include <vector>

#include "antiphon/capacity.hpp"
#include "commands/command.hpp"
#include "commands/settings.hpp"

namespace antiphon::commands {
namespace {

void write_errors(const LabelledChannel& channel, const std::vector<Setting>& settings, Job& job) {
  const std::vector<ErrorProbability> results =
      error_probability(channel.channel, settings, job.step(static_cast<double>(settings.size())));
  Setting previous;
  double nats = no_value;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const ErrorProbability& result = results[i];
    Setting setting = settings[i];
    setting.theta = result.theta;
    setting.threshold = result.threshold;
    if (setting.s != previous.s || setting.theta != previous.theta || setting.rule != previous.rule) {
      nats = setting.links ? no_value
                           : capacity(channel.channel, Binomial{setting.s, setting.theta}, setting.rule);
    }
    previous = setting;
    Table& row = add_setting(job.row(channel), setting);
    row.real("error_lower", result.error.lower).real("error_upper", result.error.upper);
    row.real("miss", result.miss).real("false_alarm", result.false_alarm);
    row.real("rate_nats", rate(setting)).real("capacity_nats", nats);
    add_confidence(row, result.confidence, job);
  }
}

void run_error(Job& job) {
  const Sweeps sweeps(job, "s", /*balanced=*/false);
  job.for_each_channel(sweeps.settings(), [&](const LabelledChannel& channel) {
    // Batches give threads work to share, and keep memory bounded.
    std::vector<Setting> batch;
    for (std::size_t i = 0; i < sweeps.grid().size(); ++i) {
      for (const Setting& setting : sweeps.sweep(sweeps.grid()[i])) {
        if (batch.size() == Job::chunk_rows) write_errors(channel, std::exchange(batch, {}), job);
        batch.push_back(setting);
      }
    }
    write_errors(channel, batch, job);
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
