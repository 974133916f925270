#include "antiphon/setting.hpp"

#include <algorithm>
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

void require_pattern(const Setting& setting) {
  require_count("M", setting.M, max_alpha_nodes);
  if (setting.prevalence) return detail::require_probability("prevalence", *setting.prevalence);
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

/// The entropy of the pattern, in nats.
double information(const Setting& setting) {
  require_pattern(setting);
  if (!setting.prevalence) return detail::log_choose(setting.M, setting.s);
  const double p = *setting.prevalence;
  if (p == 0 || p == 1) return 0;
  return -static_cast<double>(setting.M) * (p * std::log(p) + (1 - p) * std::log1p(-p));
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
  require_count("N", setting.N, max_beta_nodes);
  require_pattern(setting);
  require_count("steps", setting.steps, max_steps);
  require_links(setting);
  require(setting.rule != Rule::separate || !channel.is_continuous(),
          "the separate rule needs discrete outputs in a finite network, and those of {} are continuous",
          channel.name());
  if (setting.threshold) {
    require(std::isfinite(*setting.threshold), "threshold = {} must be finite", *setting.threshold);
    require(has_threshold(setting.rule),
            "threshold = {} belongs to the neuronal and separate rules; the {} rule has none",
            *setting.threshold, name(setting.rule));
  }
  state_of(channel).require_rows_up_to(setting.prevalence ? setting.M : setting.s);
}

double rate(const Setting& setting) {
  require_count("N", setting.N, max_beta_nodes);
  return information(setting) / static_cast<double>(setting.N);
}

Count beta_nodes_at_rate(const Setting& setting, double nats) {
  require(nats > 0 && std::isfinite(nats), "rate = {} must be above 0 and finite", nats);
  // A rate that is met but for rounding, as when 10 bits are stored at ½ bit a node, is met.
  const double least = std::ceil(information(setting) / nats * (1 - 1e-14));
  detail::require_within_limit(fmt::format("N at a rate of {} nats", nats), least, max_beta_nodes);
  return std::max<Count>(std::llround(least), 1);
}

}  // namespace antiphon
