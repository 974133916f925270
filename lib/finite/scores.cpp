#include "finite/scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "channel/mixture.hpp"
#include "channel/state.hpp"
#include "numerics/require.hpp"
#include "numerics/sums/lattice.hpp"

namespace antiphon {
namespace detail {
namespace {

/// Far above the rounding of a sum, relative to the sizes of its terms, and far below any typed difference.
constexpr double forgiven = 1e-12;

/// Between the largest sum of finite log-ratios and `Scores::certain`.
constexpr double furthest_level = 1e20;

/// Scales up the smallest values if they can only break ties between the sums of the others, to the greatest
/// size at which that still holds. Otherwise rounding would lose them.
void lift_tie_breakers(std::vector<double>& values, double terms) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes, std::greater());
  // Two sums differ by at most 2·terms times their largest term, which is less than this.
  const double gap = std::exp2(std::ceil(std::log2(2 * terms + 1)));
  for (std::size_t large = 1; large < sizes.size(); ++large) {
    const double small = sizes[large];
    if (small * gap >= sizes[large - 1]) continue;
    const std::optional<double> unit = lattice_unit(std::span(sizes).first(large), 2 * terms);
    if (!unit || small * gap >= *unit) continue;
    const auto lift = [&](double& x) { x = std::abs(x) > small ? x / *unit : x / small / gap; };
    std::ranges::for_each(values, lift);
    std::ranges::for_each(sizes, lift);
  }
}

/// Whole numbers whose sums of up to `terms` are exact, and stand in the order of the sums of these finite
/// values. The order is kept exactly for multiples of one unit, and for such multiples beside values too
/// small to do more than break their ties. Other values are rounded by at most `terms`·2⁻⁵¹ of the largest.
std::vector<double> whole_scores(std::span<const double> values, Count terms) {
  const auto n = static_cast<double>(terms);
  std::vector<double> scores(values.begin(), values.end());
  lift_tie_breakers(scores, n);
  double largest = 0;
  for (const double score : scores) largest = std::max(largest, std::abs(score));
  // A power of two leaves whole values whole.
  const double unit = lattice_unit(scores, 2 * n).value_or(std::exp2(std::ceil(std::log2(n * largest)) - 51));
  for (double& score : scores) score = std::round(score / unit);
  return scores;
}

SeparateValues all_values(const Channel& channel, InputLaw law) {
  require(!channel.is_continuous(),
          "the values log(P₁/P₀) need discrete outputs, and those of {} are continuous", channel.name());
  LinkLaws laws = link_laws(channel, law, 1, Depth::deepest);
  SeparateValues found{.outputs = std::move(laws.values),
                       .unlinked = std::move(laws.given[0]),
                       .linked = std::move(laws.given[1])};
  for (std::size_t j = 0; j < found.outputs.size(); ++j) {
    found.values.push_back(
        found.linked[j] == found.unlinked[j] ? 0 : std::log(found.linked[j] / found.unlinked[j]));
  }
  return found;
}

}  // namespace

std::vector<double> separate_scores(SeparateValues found) {
  // How much likelier a link makes the outputs of value +∞, and the others that it favours.
  double infinite_gain = 0;
  double finite_gain = 0;
  for (std::size_t j = 0; j < found.values.size(); ++j) {
    if (found.values[j] > 0)
      (std::isinf(found.values[j]) ? infinite_gain : finite_gain) += found.linked[j] - found.unlinked[j];
  }
  if (infinite_gain > finite_gain && std::ranges::min(found.values) > -HUGE_VAL) {
    for (double& value : found.values) value = std::isinf(value) ? 1 : 0;
  }
  return std::move(found.values);
}

double link_density(const Setting& setting) {
  return setting.links ? static_cast<double>(*setting.links) / static_cast<double>(setting.N) : setting.theta;
}

InputLaw input_law(const Setting& setting) {
  const double theta = link_density(setting);
  return setting.prevalence ? Binomial{setting.M, *setting.prevalence * theta} : Binomial{setting.s, theta};
}

Scores::Scores(const Channel& channel, const Setting& setting) : scores_(channel.values()) {
  if (setting.rule == Rule::separate) {
    SeparateValues found = all_values(channel, input_law(setting));
    if (scores_.empty()) outcomes_ = found.outputs;
    scores_ = separate_scores(std::move(found));
  }
  if (scores_.empty() || channel.is_continuous()) {
    on_lattice_ = !channel.is_continuous();
  } else {
    remove_rounding(setting.rule, setting.N);
  }
}

Scores::Scores(std::vector<double> values, Rule rule, Count terms) : scores_(std::move(values)) {
  remove_rounding(rule, terms);
}

void Scores::remove_rounding(Rule rule, Count terms) {
  if (rule == Rule::winner) {
    scores_ = whole_scores(scores_, terms);
    on_lattice_ = true;
    return;
  }
  std::vector<double> finite = scores_;
  has_infinite_ = std::erase_if(finite, [](double score) { return std::isinf(score); }) > 0;
  const std::optional<double> unit = lattice_unit(finite, 2 * static_cast<double>(terms));
  on_lattice_ = unit.has_value();
  unit_ = unit.value_or(1);
  for (double& score : scores_) {
    if (std::isinf(score)) {
      score = score > 0 ? certain : impossible;
    } else {
      score = on_lattice_ ? std::round(score / unit_) : score + forgiven * std::abs(score);
    }
  }
}

double Scores::operator()(double outcome) const {
  if (scores_.empty()) return outcome;
  if (outcomes_.empty()) return scores_[static_cast<std::size_t>(outcome)];
  const auto place = std::lower_bound(outcomes_.begin(), outcomes_.end() - 1, outcome);
  return scores_[static_cast<std::size_t>(place - outcomes_.begin())];
}

double Scores::level(double threshold) const {
  if (!on_lattice_) return has_infinite_ ? std::clamp(threshold, -furthest_level, furthest_level) : threshold;
  const double steps = std::clamp(threshold / unit_, -furthest_level, furthest_level);
  if (steps == 0) return threshold > 0 ? 1 : 0;
  const double nearest = std::round(steps);
  return std::abs(steps - nearest) <= forgiven * std::abs(steps) ? nearest : std::ceil(steps);
}

}  // namespace detail

SeparateValues separate_values(const Channel& channel, InputLaw law) {
  using namespace detail;
  const SeparateValues all = all_values(channel, law);
  const double least = channel.values().empty() ? cut(Depth::shallow) : 0;
  SeparateValues kept;
  for (std::size_t j = 0; j < all.outputs.size(); ++j) {
    if (std::max(all.unlinked[j], all.linked[j]) < least) continue;
    kept.outputs.push_back(all.outputs[j]);
    kept.unlinked.push_back(all.unlinked[j]);
    kept.linked.push_back(all.linked[j]);
    kept.values.push_back(all.values[j]);
  }
  return kept;
}

}  // namespace antiphon
