#include "numerics/sums/multinomial_tail.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "numerics/binomial.hpp"

namespace antiphon::detail {
namespace {

constexpr std::size_t most_values = 100;

/// What is left out is e⁻²⁸ = 7e-13 of the expected tail, for each window of counts.
constexpr double relative_nats = 28;

/// Below this, the chances that set the windows could underflow.
constexpr double least_tail = 1e-280;

/// One value, and the chance that a copy takes it rather than one of the later values.
struct Stage {
  double value;
  Chance chance;
  Chance tilted;
};

/// The likeliest two come last, where one binomial tail deals with both.
std::vector<Stage> stages_of(const IidSum& sum, const TiltedSum& tilt) {
  struct Value {
    double value, mass, tilted;
  };
  std::vector<Value> values{{0, sum.base().mass, 1 / (1 + std::exp(tilt.log_odds))}};
  const double off_base = 1 / (1 + std::exp(-tilt.log_odds));
  for (std::size_t i = 0; i < sum.atoms().size(); ++i) {
    values.push_back({sum.atoms()[i].value, sum.atoms()[i].mass, off_base * tilt.shares[i]});
  }
  std::ranges::sort(values, std::greater(), &Value::tilted);
  std::vector<Stage> stages;
  double mass = 0;
  double tilted = 0;
  for (const Value& value : values) {
    stages.push_back({value.value, Chance::share(value.mass, mass), Chance::share(value.tilted, tilted)});
    mass += value.mass;
    tilted += value.tilted;
  }
  std::ranges::reverse(stages);
  return stages;
}

/// The counts that matter fill an ellipsoid, within the simplex of all counts.
double expected_leaves(std::span<const Stage> stages, std::int64_t n, double nats) {
  const auto free = static_cast<std::int64_t>(stages.size()) - 2;
  double box = 1;
  for (const Stage& stage : stages.first(free)) {
    box *= static_cast<double>(binomial_window(n, stage.tilted, nats).size());
  }
  return std::min(box / std::tgamma(static_cast<double>(free) / 2 + 1), std::exp(log_choose(n + free, free)));
}

struct Enumeration {
  bool above;
  double most_leaves;
  double windows = 0;
  double leaves = 0;

  /// The tail for n copies that take these values, leaving out counts less likely than e^−nats under the
  /// tilt.
  double tail(std::span<const Stage> stages, std::int64_t n, double level, double nats) {
    if (n == 0 || stages.size() == 2) return last_two(stages[0], stages[1].value, n, level);
    const Stage& stage = stages.front();
    const Range counts = binomial_window(n, stage.tilted, nats);
    ++windows;
    const std::vector<double> weights = binomial_row(counts, n, stage.chance);
    const std::vector<double> tilted = binomial_row(counts, n, stage.tilted);
    double total = 0;
    for (std::int64_t count = counts.first; count <= counts.last && leaves <= most_leaves; ++count) {
      const double rest = level - static_cast<double>(count) * stage.value;
      const double nats_left = nats + std::log(tilted[count - counts.first]);
      total += weights[count - counts.first] * tail(stages.subspan(1), n - count, rest, nats_left);
    }
    return total;
  }

  double last_two(const Stage& stage, double other, std::int64_t n, double level) {
    ++leaves;
    const auto copies = static_cast<double>(n);
    const double low = std::min(stage.value, other);
    const double high = std::max(stage.value, other);
    const auto reaches = [&](double highs) { return highs * high + (copies - highs) * low >= level; };
    double needed = std::clamp(std::ceil((level - copies * low) / (high - low)), 0.0, copies + 1);
    // That quotient is rounded on the scale of n·low, even where the sum has no such term.
    if (needed > 0 && reaches(needed - 1)) --needed;
    if (needed <= copies && !reaches(needed)) ++needed;
    const auto count = static_cast<std::int64_t>(needed);
    const Chance reached =
        binomial_at_least(count, n, stage.value > other ? stage.chance : stage.chance.complement());
    return above ? reached.yes : reached.no;
  }
};

}  // namespace

std::optional<CountedTail> multinomial_tail(const IidSum& sum, double level, bool above, double t,
                                            double expected, double most_leaves) {
  if (sum.atoms().size() > most_values || !(expected > least_tail)) return {};
  TiltedSum tilt = sum.tilt(t);
  // Any event in the tail is at most this many times likelier than it is under the tilt.
  double log_chernoff = static_cast<double>(sum.copies()) * tilt.log_step_mgf - t * level;
  if (log_chernoff > 0) {
    // Such a tilt is worse than none, and may make the chances of values that matter underflow.
    tilt = sum.tilt(0);
    log_chernoff = 0;
  }
  const std::vector<Stage> stages = stages_of(sum, tilt);
  const double nats = relative_nats + std::max(log_chernoff - std::log(expected), 0.0);
  if (expected_leaves(stages, sum.copies(), nats) > most_leaves) return {};
  Enumeration enumeration{above, most_leaves};
  const double kept = enumeration.tail(stages, sum.copies(), level, nats);
  if (enumeration.leaves > most_leaves) return {};
  return CountedTail{kept, 2 * enumeration.windows * std::exp(log_chernoff - nats)};
}

}  // namespace antiphon::detail
