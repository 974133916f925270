#include "antiphon/setting.hpp"

#include <cmath>

#include "channel/state.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace {

using detail::require;

void require_count(std::string_view name, Count value, Count limit) {
  require(value >= 1, "{} = {} must be at least 1", name, value);
  if (value > limit) throw LimitExceeded(fmt::format("{} = {} is above the limit of {}", name, value, limit));
}

void require_sizes(const Setting& setting) {
  require_count("N", setting.N, max_beta_nodes);
  require_count("M", setting.M, max_alpha_nodes);
  require(setting.s != infinite, "s = inf has no finite network; give a finite s");
  require_count("s", setting.s, max_excited);
  require(setting.s <= setting.M, "s = {} must not exceed M = {}", setting.s, setting.M);
}

}  // namespace

void validate(const Channel& channel, const Setting& setting) {
  require_sizes(setting);
  require_count("steps", setting.steps, max_steps);
  detail::require_probability("theta", setting.theta);
  require(setting.rule != Rule::separate,
          "rule = separate has a capacity only; a finite network takes neuronal, winner or efficient");
  if (setting.threshold) {
    require(std::isfinite(*setting.threshold), "threshold = {} must be finite", *setting.threshold);
    require(setting.rule == Rule::neuronal,
            "threshold = {} belongs to the neuronal rule; the {} rule has none", *setting.threshold,
            name(setting.rule));
  }
  channel.state().require_rows_up_to(setting.s);
}

double rate(const Setting& setting) {
  require_sizes(setting);
  return detail::log_choose(setting.M, setting.s) / static_cast<double>(setting.N);
}

}  // namespace antiphon
