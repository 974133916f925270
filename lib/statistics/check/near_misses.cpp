#include "statistics/check/near_misses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "antiphon/families.hpp"
#include "statistics/check/reference.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// A mistake fits if it gives at least this p-value.
constexpr double fitting = 0.002;

/// Seconds of simulation for one guess.
constexpr double guess_budget = 0.05;

/// A number in a channel's spec that says how noisy it is.
struct Noise {
  std::string name;
  double value;
  std::string_view text;  ///< the part of the spec that spells the value
};

/// A spec with the levels of noise that its name leaves at their defaults.
std::string full_spec(std::string spec) {
  const std::string name = spec.substr(0, spec.find(':'));
  for (const Family& family : families()) {
    for (const std::string_view usual : {"p0=0", "p1=1"}) {
      if (family.name != name || family.usage.find(usual) == std::string_view::npos) continue;
      if (spec.find(usual.substr(0, 3)) == std::string::npos)
        spec += fmt::format("{}{}", spec == name ? ':' : ',', usual);
    }
  }
  return spec;
}

std::vector<Noise> noise_levels(std::string_view spec) {
  constexpr std::array<std::string_view, 8> keys{"p0", "p1", "flip", "miss", "prob", "sigma", "base", "gain"};
  std::vector<Noise> levels;
  for (const std::string_view field : text::split(spec.substr(spec.find(':') + 1), ',')) {
    // The fields of "binary" have no keys.
    const std::size_t start = field.find('=') + 1;
    const std::string name =
        start == 0 ? fmt::format("p{}", levels.size()) : std::string(field.substr(0, start - 1));
    const std::optional<double> value = text::to_real(field.substr(start));
    if (value && std::count(keys.begin(), keys.end(), name) > 0)
      levels.push_back({name, *value, field.substr(start)});
  }
  return levels;
}

class Detective {
 public:
  Detective(const Sample& sample, const Execution& execution)
      : sample_(sample), execution_(execution), spec_(full_spec(sample.channel.name())) {}

  std::vector<std::string> mistakes_in_the_rule() const {
    std::vector<std::string> found;
    const auto suppose = [&](std::string mistake, auto change) {
      Setting setting = sample_.setting();
      change(setting);
      if (setting != sample_.setting() && fits(estimate(sample_.channel, setting)))
        found.push_back(std::move(mistake));
    };
    if (const std::optional<double> d = sample_.setting().threshold) {
      suppose("> in place of >= at the threshold",
              [&](Setting& s) { s.threshold = *d + 1e-9 * std::abs(*d) + 1e-100; });
      suppose(fmt::format("a threshold one too low ({})", *d - 1), [&](Setting& s) { s.threshold = *d - 1; });
      suppose("false alarms left uncounted", [](Setting& s) { s.M = s.s; });
    }
    suppose("a single step", [](Setting& s) { s.steps = 1; });
    for (const Rule rule : {Rule::winner, Rule::efficient}) {
      suppose(fmt::format("the {} rule", name(rule)), [&](Setting& s) {
        s.rule = rule;
        s.threshold.reset();
      });
    }
    const Bracket expected = sample_.finding.expected;
    if (fits({1 - expected.upper, 1 - expected.lower})) found.emplace_back("successes counted as errors");
    return found;
  }

  std::vector<std::string> other_noise() const {
    if (sample_.channel.matrix() != nullptr) return {};
    std::vector<std::string> levels;
    for (const Noise& noise : noise_levels(spec_)) {
      for (const double direction : {-1, 1}) {
        if (const auto value = fit(noise, direction))
          levels.push_back(fmt::format("{} near {:.3g}", noise.name, *value));
      }
    }
    if (levels.empty()) return {};
    return {fmt::format("another noise level ({})", fmt::join(levels, " or "))};
  }

  bool fits_one_network() const {
    if (sample_.use != NetworkUse::fresh) return false;
    const std::vector<ErrorCount> networks =
        own_networks(sample_.channel, sample_.setting(), 100, 2048, 10 * guess_budget, execution_);
    const auto lower = [&](const ErrorCount& count) { return count.error() <= sample_.rate(); };
    const auto higher = [&](const ErrorCount& count) { return count.error() >= sample_.rate(); };
    return std::any_of(networks.begin(), networks.end(), lower) &&
           std::any_of(networks.begin(), networks.end(), higher);
  }

 private:
  Bracket estimate(const Channel& channel, const Setting& setting) const {
    const Bracket bracket = bounds(channel, {&setting, 1}, execution_).front();
    if (bracket.upper - bracket.lower <= sample_.deviation(sample_.rate()) ||
        sample_.p_value(bracket) < fitting)
      return bracket;
    const auto counts = own_trials(channel, setting, {}, 20.0 * static_cast<double>(sample_.counts.trials),
                                   guess_budget, execution_);
    return counts.empty() ? bracket : narrowed(bracket, counts.front(), 0.02);
  }

  /// A bracket that is wide enough to fit anything, or that overlaps the rejected one, explains nothing.
  bool fits(Bracket bracket) const {
    const Bracket expected = sample_.finding.expected;
    const double miss = std::max(sample_.rate() - expected.upper, expected.lower - sample_.rate());
    return bracket.upper - bracket.lower < miss && sample_.p_value(bracket) >= fitting;
  }

  /// The error at another level of one noise, or nothing if no channel has that level.
  std::optional<Bracket> estimate_at(const Noise& noise, double value) const {
    std::string spec = spec_;
    spec.replace(static_cast<std::size_t>(noise.text.data() - spec_.data()), noise.text.size(),
                 fmt::format("{}", value));
    try {
      const Channel channel = parse_channel(spec);
      const std::vector<double> values = sample_.channel.values();
      return estimate(values == channel.values() ? channel : channel.with_values(values), sample_.setting());
    } catch (const InvalidInput&) {
      return {};
    }
  }

  /// The nearest level on one side that fits: it steps outwards until the error passes the observed rate,
  /// then bisects.
  std::optional<double> fit(const Noise& noise, double direction) const {
    const bool too_many = sample_.rate() > sample_.finding.expected.upper;
    const auto has_passed = [&](Bracket bracket) {
      return ((bracket.lower + bracket.upper) / 2 >= sample_.rate()) == too_many;
    };
    const double reach = std::max(std::abs(noise.value), 0.5);
    for (const double share : {0.02, 0.1, 0.3, 1.0}) {
      double near = noise.value;
      double far = std::max(noise.value + direction * share * reach, 0.0);
      if (noise.name.starts_with('p')) far = std::min(far, 1.0);
      std::optional<Bracket> at = far == near ? std::nullopt : estimate_at(noise, far);
      if (!at) continue;
      if (!has_passed(*at)) {
        // Noise that was left out lies at the end of its range, where chance may keep the rate out of reach.
        if ((far == 0 || far == 1) && fits(*at)) return far;
        continue;
      }
      for (int halving = 0; halving < 14 && at; ++halving) {
        const double middle = (near + far) / 2;
        at = estimate_at(noise, middle);
        if (at && sample_.p_value(*at) > 0.8 && fits(*at)) return middle;
        (at && has_passed(*at) ? far : near) = middle;
      }
      return at && fits(*at) ? std::optional(far) : std::nullopt;
    }
    return {};
  }

  const Sample& sample_;
  const Execution& execution_;
  std::string spec_;
};

}  // namespace

std::string near_misses(const Sample& sample, const Execution& execution) {
  const Detective detective(sample, execution);
  std::vector<std::string> found = detective.mistakes_in_the_rule();
  // One number cannot tell these apart from the above, and a free level of noise fits nearly anything.
  for (std::string& noise : detective.other_noise()) found.push_back(std::move(noise));
  if (detective.fits_one_network()) found.emplace_back("a reused network (then add a network column)");
  if (found.empty())
    return "no common mistake fits; compare the setting and the channel with the simulator's";
  return fmt::format("the counts fit {}", fmt::join(found, ", or "));
}

}  // namespace antiphon::detail
