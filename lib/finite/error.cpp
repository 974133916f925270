#include "antiphon/error.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "finite/known_channel.hpp"
#include "finite/link_search.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// The most thresholds in one task: enough to share the set-up, and few enough to share among threads.
constexpr std::size_t longest_run = 32;

bool wants_best_theta(const Setting& setting) { return std::isnan(setting.theta) && !setting.links; }

bool share_their_network(const Setting& a, const Setting& b) {
  Setting moved = a;
  moved.threshold = b.threshold;
  return moved == b && !wants_best_theta(a);
}

/// Settings that differ only in their thresholds.
void evaluate_run(const Channel& channel, std::span<const Setting> run, std::span<ErrorProbability> results,
                  const Execution& execution) {
  Setting network = run.front();
  if (wants_best_theta(network))
    network.theta = LinkSearch(channel, part_of(execution, 0, 0)).best_theta(network);
  const auto neuronal = has_threshold(network.rule) ? neuronal_error(channel, network) : nullptr;
  for (std::size_t i = 0; i < run.size(); ++i) {
    if (i > 0) report_progress(execution, static_cast<double>(i) / static_cast<double>(run.size()));
    ErrorProbability& result = results[i];
    if (neuronal) {
      const std::optional<double> given = run[i].threshold;
      result = neuronal->at(given ? *given : neuronal->best().threshold);
    } else {
      result.error = rival_error(channel, network, execution);
    }
    result.theta = network.theta;
    result.error.upper = upper_over_steps(result.error.upper, network.steps);
  }
}

}  // namespace

double upper_over_steps(double one_step, Count steps) {
  return std::max(any_of(static_cast<double>(steps), one_step), one_step);
}

void validate_for_theory(const Channel& channel, Setting setting) {
  if (wants_best_theta(setting)) setting.theta = 0;
  validate(channel, setting);
  require(!setting.prevalence, "the theory needs a known s, not a prevalence: use simulate");
  require(!setting.balanced, "the theory has no figure for balanced links: use simulate");
  require(!setting.links || has_threshold(setting.rule),
          "with a fixed number of links the theory has no figure for the {} rule: use simulate",
          name(setting.rule));
  require_rival_size(setting);
}

std::vector<ErrorProbability> known_error(const Channel& channel, std::span<const Setting> settings,
                                          const Execution& execution) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    validate_for_theory(channel, settings[i]);
    if (i == 0 || i - starts.back() == longest_run || !share_their_network(settings[i - 1], settings[i])) {
      starts.push_back(i);
    }
  }
  starts.push_back(settings.size());

  std::vector<ErrorProbability> results(settings.size());
  for_each_long_task(starts.size() - 1, execution, [&](std::size_t task, const Execution& part) {
    const std::size_t size = starts[task + 1] - starts[task];
    const Setting& first = settings[starts[task]];
    try {
      evaluate_run(channel, settings.subspan(starts[task], size),
                   std::span(results).subspan(starts[task], size), part);
    } catch (const LimitExceeded& limit) {
      if (starts.size() == 2) throw;
      throw LimitExceeded(fmt::format("N = {}, M = {}, s = {}: {}", first.N, first.M, first.s, limit.what()));
    }
  });
  return results;
}

}  // namespace antiphon::detail
