#include "antiphon/setting.hpp"

#include <cmath>
#include <tuple>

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

void require_links(const Setting& setting) {
  require(setting.links || !setting.balanced, "balanced needs a number of links");
  if (!setting.links) {
    require(!std::isnan(setting.theta), "theta = nan: the setting needs a theta or a number of links");
    return detail::require_probability("theta", setting.theta);
  }
  require(std::isnan(setting.theta), "give theta or links, not both");
  require(*setting.links >= 0 && *setting.links <= setting.N, "links = {} must lie between 0 and N = {}",
          *setting.links, setting.N);
}

}  // namespace

bool Setting::operator==(const Setting& other) const {
  const auto fields = [](const Setting& of) {
    return std::tie(of.N, of.M, of.s, of.threshold, of.rule, of.steps, of.links, of.balanced, of.prevalence);
  };
  return fields(*this) == fields(other) &&
         (theta == other.theta || (std::isnan(theta) && std::isnan(other.theta)));
}

void validate(const Channel& channel, const Setting& setting) {
  require_sizes(setting);
  require_count("steps", setting.steps, max_steps);
  require_links(setting);
  require(setting.rule != Rule::separate,
          "rule = separate has a capacity only; a finite network takes neuronal, winner or efficient");
  if (setting.threshold) {
    require(std::isfinite(*setting.threshold), "threshold = {} must be finite", *setting.threshold);
    require(setting.rule == Rule::neuronal,
            "threshold = {} belongs to the neuronal rule; the {} rule has none", *setting.threshold,
            name(setting.rule));
  }
  if (setting.prevalence) detail::require_probability("prevalence", *setting.prevalence);
  state_of(channel).require_rows_up_to(setting.prevalence ? setting.M : setting.s);
}

double rate(const Setting& setting) {
  require_sizes(setting);
  return detail::log_choose(setting.M, setting.s) / static_cast<double>(setting.N);
}

}  // namespace antiphon
