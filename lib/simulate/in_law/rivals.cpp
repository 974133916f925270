#include "simulate/in_law/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "numerics/random/variates.hpp"

namespace antiphon::detail {
namespace {

/// The highest of n nodes has a probability of about 1/n, and Chernoff's bound on that is some times more.
constexpr double chernoff_excess = 6;

/// A trial draws some tens of nodes, each costing its groups and as much as 100 more. This is many seconds.
constexpr double most_drawn_groups = 2e9;

/// Where no more rivals than the first number are expected to beat the commonest score, the floor is raised
/// until about the second number of marks lie below it.
constexpr double few_above_commonest = 100;
constexpr double most_marks = 2000;

/// Finds how many levels the highest of n independent rivals reaches, without drawing them all.
///
/// Take one step first. Let P be the true law of a rival's links, and Q the tilted one, under which high
/// scores x are common. Their ratio R(x) = P/Q depends on the score alone, and falls as it rises. The *floor*
/// is a score from which R ≤ 1.
///
/// 1. Imagine n rivals, each with links from Q and a uniform *mark* v. Call one *real* if x ≥ floor and v <
/// R(x).
///    The chance of being real with given links is Q·R = P, so the real rivals have exactly the law of the
///    true rivals at or above the floor.
/// 2. A real rival that reaches level L has v < R(L). So `search_above_floor` draws the marks in increasing
/// order,
///    draws links for each in turn, and ends at the first mark above R(L) for the lowest level not yet
///    reached. That takes about n·R(L) rivals, and the tilt is chosen to make them a handful.
/// 3. If none is real, all n true rivals lie below the floor. Only if a level lies there too does
///    `search_below_floor` draw them, one by one from P, rejecting those that reach the floor.
///
/// Over T steps, levels and the floor apply to a rival's greatest height in any step. Each imagined rival
/// picks a step i at random and takes that step's Qᵢ. It is real only if i is the first step in which it
/// stands highest, and v < T·Rᵢ(x). Given links thus have one way to be real, whose chance is (1/T)·Qᵢ·T·Rᵢ =
/// P as before. The floor is now a height from which every T·Rᵢ ≤ 1.
class RivalSearch {
 public:
  RivalSearch(std::span<const Response> steps, Count rivals, double theta, std::span<const double> levels,
              Random& random)
      : steps_(steps),
        rivals_(rivals),
        theta_(theta),
        levels_(levels),
        random_(random),
        log_steps_(std::log(static_cast<double>(steps.size()))) {
    const double rarity = std::log(static_cast<double>(rivals) / chernoff_excess) + log_steps_;
    double highest = -HUGE_VAL;
    for (const Response& step : steps) {
      const TiltedLinks& tilt = tilts_.emplace_back(step.groups, theta, rarity);
      highest = std::max(highest, tilt.top() - step.bar);
      floor_ = std::max(floor_, tilt.score_at(log_highest_mark(tilt) - log_steps_) - step.bar);
    }
    levels_ = levels.first(count_up_to(highest));
  }

  std::size_t run() {
    if (!search_above_floor()) search_below_floor();
    return reached_;
  }

 private:
  /// Where θ is so near 0 or 1 that hardly any rival beats the commonest score, no real one would end the
  /// scan of the marks. The floor is then raised to keep it short.
  double log_highest_mark(const TiltedLinks& tilt) const {
    const auto rivals = static_cast<double>(rivals_);
    const double above_commonest = rivals * tilt.gainful() * std::min(theta_, 1 - theta_);
    if (tilt.gainful() == 0 || above_commonest > few_above_commonest) return 0;
    return std::min(0.0, std::log(most_marks / rivals) + log_steps_);
  }

  bool settled() const { return reached_ == levels_.size(); }

  std::size_t count_up_to(double height) const {
    return std::ranges::upper_bound(levels_, height) - levels_.begin();
  }

  /// No real rival with a higher mark can reach the next level.
  double log_last_mark() const {
    const double level = std::max(levels_[reached_], floor_);
    double most = -HUGE_VAL;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (level <= tilts_[i].top() - steps_[i].bar)
        most = std::max(most, tilts_[i].log_ratio(level + steps_[i].bar));
    }
    return most + log_steps_;
  }

  /// Whether that settles every level.
  bool search_above_floor() {
    if (settled()) return true;
    bool found = false;
    double log_last = log_last_mark();
    double hazard = 0;
    for (Count left = rivals_; left > 0; --left) {
      // The least of `left` exponentials exceeds the one before by an exponential over `left`.
      hazard -= std::log(random_.uniform()) / static_cast<double>(left);
      const double log_mark = std::log(-std::expm1(-hazard));
      if (log_mark > log_last) break;
      const std::size_t step = random_.below(std::ssize(steps_));
      const double score = draw(step, tilts_[step].chances());
      const double own = height(step, score);
      if (own < floor_ || log_mark > tilts_[step].log_ratio(score) + log_steps_ || !is_first_peak(step, own))
        continue;
      found = true;
      reached_ = std::max(reached_, count_up_to(own));
      if (settled()) return true;
      log_last = log_last_mark();
    }
    return found || levels_.front() >= floor_;
  }

  /// With none above the floor, the rivals have their true law given that.
  void search_below_floor() {
    levels_ = {levels_.begin(), std::ranges::lower_bound(levels_, floor_)};
    const std::vector<Chance> plain(steps_.front().groups.size(), theta_);
    for (Count left = rivals_; left > 0 && !settled();) {
      double peak = height(0, draw(0, plain));
      for (std::size_t i = 1; i < steps_.size(); ++i)
        peak = std::max(peak, height(i, steps_[i].score(linked_)));
      if (peak >= floor_) continue;
      reached_ = std::max(reached_, count_up_to(peak));
      --left;
    }
  }

  /// Draws a rival's links with a chance for each group of the step, and returns its score in that step.
  double draw(std::size_t index, const std::vector<Chance>& chances) {
    const Response& step = steps_[index];
    const std::size_t nodes = std::max(step.groups.size(), step.group_of.size());
    drawn_groups_ += static_cast<double>(100 + nodes);
    if (drawn_groups_ > most_drawn_groups)
      throw NotConverged("the search for the highest unexcited node did not end");
    if (steps_.size() > 1) {
      linked_.resize(nodes);
      std::size_t count = 0;
      for (Node k = 0; k < nodes; ++k) {
        linked_[count] = k;
        count += random_.uniform() < chances[step.group_of.empty() ? k : step.group_of[k]].yes ? 1 : 0;
      }
      linked_.resize(count);
      return step.score(linked_);
    }
    double score = 0;
    for (std::size_t g = 0; g < chances.size(); ++g) {
      const Group& group = step.groups[g];
      if (group.weight == 0) continue;
      const Count links = group.size == 1
                              ? Count{random_.uniform() < chances[g].yes}
                              : draw_binomial(static_cast<Count>(group.size), chances[g], random_);
      score += group.score(static_cast<double>(links));
    }
    return score;
  }

  /// A lost tie counts as no height at all.
  double height(std::size_t index, double score) {
    const Response& step = steps_[index];
    const bool loses = score == step.bar && step.tie_chance < 1 && random_.uniform() > step.tie_chance;
    return loses ? -HUGE_VAL : score - step.bar;
  }

  bool is_first_peak(std::size_t step, double own) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (i == step) continue;
      const double other = height(i, steps_[i].score(linked_));
      if (i < step ? other >= own : other > own) return false;
    }
    return true;
  }

  std::span<const Response> steps_;
  Count rivals_;
  double theta_;
  std::span<const double> levels_;
  Random& random_;
  double log_steps_;
  std::vector<TiltedLinks> tilts_;
  double floor_ = -HUGE_VAL;
  std::size_t reached_ = 0;
  std::vector<Node> linked_;
  double drawn_groups_ = 0;
};

}  // namespace

double Response::score(std::span<const Node> linked) const {
  double sum = 0;
  if (group_of.empty()) {
    for (const Node k : linked) sum += groups[k].weight;
    return sum;
  }
  std::vector<Count> links(groups.size());
  for (const Node k : linked) ++links[group_of[k]];
  for (std::size_t g = 0; g < groups.size(); ++g) sum += groups[g].score(static_cast<double>(links[g]));
  return sum;
}

void Response::set_weakest(Weakest weakest, const TrialSetup& setup, Safe& safe, Random& random) {
  if (has_threshold(setup.setting.rule)) {
    safe.end = std::min(safe.end, setup.reached(weakest.score));
    return;
  }
  // Tied nodes draw uniform lots, and a tied rival wins if it draws above the lowest excited one.
  bar = weakest.score;
  const double lot = random.uniform();
  tie_chance = weakest.ties == 1 ? lot : std::pow(lot, 1 / static_cast<double>(weakest.ties));
}

Safe face_rivals(const TrialSetup& setup, std::span<const Response> steps, Safe safe, Random& random) {
  const Setting& setting = setup.setting;
  if (setting.M == setting.s || safe.empty()) return safe;
  const std::span<const double> levels(setup.levels.data(), safe.end);
  return {RivalSearch(steps, setting.M - setting.s, setting.theta, levels, random).run(), safe.end};
}

}  // namespace antiphon::detail
