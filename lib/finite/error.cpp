#include "antiphon/error.hpp"

#include <algorithm>

#include "finite/known_channel.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/long_tasks.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace {

using namespace detail;

/// The most thresholds in one task: enough to share the set-up, and few enough to share among threads.
constexpr std::size_t longest_run = 16;

/// Settings that differ only in their thresholds.
void evaluate_run(const Channel& channel, std::span<const Setting> run, std::span<ErrorProbability> results,
                  const Execution& execution) {
  const auto neuronal = run.front().rule == Rule::neuronal ? neuronal_error(channel, run.front()) : nullptr;
  for (std::size_t i = 0; i < run.size(); ++i) {
    const Setting& setting = run[i];
    if (neuronal) {
      results[i] = neuronal->at(setting.threshold ? *setting.threshold : neuronal->best().threshold);
    } else {
      results[i].error = rival_error(channel, setting, execution);
    }
    Bracket& error = results[i].error;
    error.upper = std::max(any_of(static_cast<double>(setting.steps), error.upper), error.upper);
  }
}

bool differ_only_in_threshold(const Setting& a, const Setting& b) {
  Setting moved = a;
  moved.threshold = b.threshold;
  return moved == b;
}

}  // namespace

std::vector<ErrorProbability> detail::known_error(const Channel& channel, std::span<const Setting> settings,
                                                  const Execution& execution) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    validate(channel, settings[i]);
    require(!settings[i].links && !settings[i].prevalence && settings[i].rule != Rule::separate,
            "the theory has no figure for this setting: use simulate");
    require_rival_size(settings[i]);
    if (i == 0 || i - starts.back() == longest_run ||
        !differ_only_in_threshold(settings[i - 1], settings[i])) {
      starts.push_back(i);
    }
  }
  starts.push_back(settings.size());

  std::vector<ErrorProbability> results(settings.size());
  for_each_long_task(starts.size() - 1, execution, [&](std::size_t task, const Execution& part) {
    const std::size_t size = starts[task + 1] - starts[task];
    evaluate_run(channel, settings.subspan(starts[task], size),
                 std::span(results).subspan(starts[task], size), part);
  });
  return results;
}

}  // namespace antiphon
