// The tail of a sum with few values, by counting the copies that take each.
#include <algorithm>
#include <cmath>

#include "numerics/binomial.hpp"
#include "numerics/order.hpp"
#include "numerics/sums/iid_sum.hpp"

namespace antiphon::detail {
namespace {

constexpr std::size_t most_counted_values = 100;

/// What is left out is e⁻²⁸ = 7e-13 of the expected tail, for each window of counts.
constexpr double counting_nats = 28;

/// Below this, the chances that set the windows could underflow.
constexpr double least_counted_tail = 1e-280;

/// One value, and the chance that a copy takes it rather than one of the later values.
struct Stage {
  double value;
  Chance chance;
  Chance tilted;
};

/// The likeliest two come last, where one binomial tail deals with both.
std::vector<Stage> stages_of(std::span<const Atom> atoms, std::span<const double> tilted) {
  const std::vector<std::size_t> order = increasing_order(tilted);
  std::vector<Stage> stages;
  double later = 0;
  double later_tilted = 0;
  for (auto i = order.rbegin(); i != order.rend(); ++i) {
    const Atom& atom = atoms[*i];
    stages.push_back({atom.value, Chance::share(atom.mass, later), Chance::share(tilted[*i], later_tilted)});
    later += atom.mass;
    later_tilted += tilted[*i];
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

  /// The tail for n copies that take these values, without the counts whose tilted chance is below e^−nats.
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

std::optional<IidSum::Counted> IidSum::multinomial_tail(double level, bool above, double t, double expected,
                                                        double most_leaves) const {
  if (blurred_ || most_leaves == 0 || atoms_.size() > most_counted_values || !(expected > least_counted_tail))
    return {};
  // Any event in the tail is at most this many times likelier than it is under the tilt.
  double log_chernoff = static_cast<double>(n_) * tilt(t).log_step_mgf - t * level;
  // A tilt that is worse than none may make the chances of values that matter underflow.
  if (log_chernoff > 0) t = log_chernoff = 0;

  const double log_step_mgf = tilt(t).log_step_mgf;
  std::vector<Atom> atoms = atoms_;
  std::vector<double> tilted;
  for (const Atom& atom : others_.tilted(t, log_step_mgf)) tilted.push_back(atom.mass);
  atoms.push_back({0, base_.mass});
  tilted.push_back(std::exp(log_base_ - log_step_mgf));
  const std::vector<Stage> stages = stages_of(atoms, tilted);

  const double nats = counting_nats + std::max(log_chernoff - std::log(expected), 0.0);
  if (expected_leaves(stages, n_, nats) > most_leaves) return {};
  Enumeration enumeration{above, most_leaves};
  const double kept = enumeration.tail(stages, n_, level, nats);
  if (enumeration.leaves > most_leaves) return {};
  return Counted{kept, 2 * enumeration.windows * std::exp(log_chernoff - nats)};
}

}  // namespace antiphon::detail
