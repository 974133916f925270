#include "simulate/in_law/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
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

/// A scan that passes about this many marks for each step goes on with a tilt that is so many nats milder.
constexpr double marks_before_cut = 10 * most_marks;
constexpr double milder_nats = 5;

/// Finds how many levels the highest of n independent rivals reaches, without drawing them all.
///
/// Take one step first. Let P be the true law of a rival's links, and Q the tilted one, under which high
/// scores x are common. Their ratio R(x) = P/Q depends on the score alone, and falls as it rises. The *floor*
/// is a score from which R ≤ 1.
///
/// 1. Imagine n rivals, each with links from Q and a uniform *mark* v. Call one *real* if x is at or above
///    the floor and v < R(x). The chance of being real with given links is Q·R = P, so the real rivals have
///    exactly the law of the true rivals at or above the floor.
/// 2. A real rival that reaches level L has v < R(L). So `search_above_floor` draws the marks in increasing
///    order, draws links for each in turn, and ends at the first mark above R(L) for the lowest level not
///    yet reached. That takes about n·R(L) rivals, and the tilt is chosen to make them a handful.
/// 3. If none is real, all n true rivals lie below the floor. Only if a level lies there too does
///    `search_below_floor` draw them, one by one from P, rejecting those that reach the floor.
///
/// Over T steps, levels and the floor apply to a rival's greatest height in any step. Each imagined rival
/// picks a step i at random and takes that step's Qᵢ. It is real only if i is the first step in which it
/// stands highest, and v < T·Rᵢ(x). Given links thus have one way to be real, whose chance is again
/// (1/T)·Qᵢ·T·Rᵢ = P. The floor is now a height from which every T·Rᵢ ≤ 1.
///
/// A steep tilt may draw hardly any score but one that no true rival happens to have, and the scan would then
/// run through all n marks. So the rivals with marks above a fixed *cut* m take a milder tilt, with a lower
/// floor. They are a share 1 − m of all, so their marks count from the cut on and R is divided by 1 − m. The
/// marks below the cut have already given the share min(1, m/R) of P above the old floor, so a later rival is
/// real only with the chance that remains.
class RivalSearch {
 public:
  RivalSearch(std::span<const StepWeights> steps, Count rivals, double theta, std::span<const double> levels,
              Random& random)
      : steps_(steps), rivals_(rivals), theta_(theta), levels_(levels), random_(random) {
    const double log_steps = std::log(static_cast<double>(steps.size()));
    proposal_ = propose(std::log(static_cast<double>(rivals) / chernoff_excess) + log_steps, log_steps);
    double highest = -HUGE_VAL;
    for (std::size_t i = 0; i < steps.size(); ++i)
      highest = std::max(highest, proposal_.tilts[i].top() - steps[i].score_to_beat);
    levels_ = levels.first(count_up_to(highest));
  }

  std::size_t run() {
    if (!settled() && !search_above_floor()) search_below_floor();
    return reached_;
  }

 private:
  /// A tilt for each step, and their floor.
  struct Proposal {
    double rarity = 0;
    double log_factor = 0;  ///< of T, over 1 − m for each earlier cut
    std::vector<TiltedLinks> tilts{};
    double floor = -HUGE_VAL;

    /// A rival with this score is real only if its mark lies below.
    double log_mark(std::size_t step, double score) const {
      return tilts[step].log_ratio(score) + log_factor;
    }
  };

  Proposal propose(double rarity, double log_factor) const {
    Proposal proposal{rarity, log_factor};
    for (const StepWeights& step : steps_) {
      const TiltedLinks& tilt = proposal.tilts.emplace_back(step.groups, theta_, rarity);
      proposal.floor =
          std::max(proposal.floor, tilt.score_at(log_highest_mark(tilt) - log_factor) - step.score_to_beat);
    }
    return proposal;
  }

  /// The mark below which about this many lie for each step.
  double mark_after(double marks) const {
    return marks * static_cast<double>(steps_.size()) / static_cast<double>(rivals_);
  }

  /// Where θ is so near 0 or 1 that hardly any rival beats the commonest score, no real one would end the
  /// scan of the marks. The floor is then raised to keep it short.
  double log_highest_mark(const TiltedLinks& tilt) const {
    const double above_commonest =
        static_cast<double>(rivals_) * tilt.improvable() * std::min(theta_, 1 - theta_);
    if (tilt.improvable() == 0 || above_commonest > few_above_commonest) return 0;
    return std::min(0.0, std::log(mark_after(most_marks)));
  }

  bool settled() const { return reached_ == levels_.size(); }

  std::size_t count_up_to(double height) const {
    return std::ranges::upper_bound(levels_, height) - levels_.begin();
  }

  /// No real rival with a higher mark can reach the next level.
  double log_last_mark() const {
    const double level = std::max(levels_[reached_], proposal_.floor);
    double most = -HUGE_VAL;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (level <= proposal_.tilts[i].top() - steps_[i].score_to_beat)
        most = std::max(most, proposal_.log_mark(i, level + steps_[i].score_to_beat));
    }
    return most;
  }

  /// Whether that settles every level.
  bool search_above_floor() {
    bool found = false;
    double cut = mark_after(marks_before_cut);
    double log_last = log_last_mark();
    double hazard = 0;
    for (Count left = rivals_; left > 0;) {
      // The least of `left` exponentials exceeds the one before by an exponential over `left`.
      hazard -= std::log(random_.uniform()) / static_cast<double>(left);
      const double mark = -std::expm1(-hazard);
      if (mark > cut && log_last > std::log(cut)) {
        Proposal milder = propose(proposal_.rarity - milder_nats, proposal_.log_factor - std::log1p(-cut));
        if (milder.floor <= proposal_.floor) {
          earlier_.push_back(std::exchange(proposal_, std::move(milder)));
          log_last = log_last_mark();
          hazard = 0;
          continue;
        }
        cut = 1;
      }
      const double log_mark = std::log(mark);
      if (log_mark > log_last) break;
      --left;
      const std::size_t step = random_.below(std::ssize(steps_));
      const double score = draw(step, proposal_.tilts[step].chances());
      const double own = height(step, score);
      if (own < proposal_.floor || log_mark > proposal_.log_mark(step, score) || !is_first_peak(step, own) ||
          was_given(step, score, own))
        continue;
      found = true;
      reached_ = std::max(reached_, count_up_to(own));
      if (settled()) return true;
      log_last = log_last_mark();
    }
    return found || levels_.front() >= proposal_.floor;
  }

  /// Draws whether these links belong to the share of P that the marks below an earlier cut have given.
  bool was_given(std::size_t step, double score, double own) {
    return std::ranges::any_of(earlier_, [&](const Proposal& old) {
      return own >= old.floor &&
             random_.uniform() < mark_after(marks_before_cut) / std::exp(old.log_mark(step, score));
    });
  }

  /// With none above the floor, the rivals have their true law given that.
  void search_below_floor() {
    levels_ = {levels_.begin(), std::ranges::lower_bound(levels_, proposal_.floor)};
    const std::vector<Chance> plain(steps_.front().groups.size(), theta_);
    for (Count left = rivals_; left > 0 && !settled();) {
      double peak = height(0, draw(0, plain));
      for (std::size_t i = 1; i < steps_.size(); ++i)
        peak = std::max(peak, height(i, steps_[i].score(linked_)));
      if (peak >= proposal_.floor) continue;
      reached_ = std::max(reached_, count_up_to(peak));
      --left;
    }
  }

  /// Draws a rival's links with a chance for each group of the step, and returns its score in that step.
  double draw(std::size_t index, const std::vector<Chance>& chances) {
    const StepWeights& step = steps_[index];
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
    const StepWeights& step = steps_[index];
    const bool loses =
        score == step.score_to_beat && step.tie_chance < 1 && random_.uniform() > step.tie_chance;
    return loses ? -HUGE_VAL : score - step.score_to_beat;
  }

  bool is_first_peak(std::size_t step, double own) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (i == step) continue;
      const double other = height(i, steps_[i].score(linked_));
      if (i < step ? other >= own : other > own) return false;
    }
    return true;
  }

  std::span<const StepWeights> steps_;
  Count rivals_;
  double theta_;
  std::span<const double> levels_;
  Random& random_;
  Proposal proposal_;
  std::vector<Proposal> earlier_;
  std::size_t reached_ = 0;
  std::vector<Node> linked_;
  double drawn_groups_ = 0;
};

}  // namespace

double StepWeights::score(std::span<const Node> linked) const {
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

void StepWeights::set_weakest(Weakest weakest, const TrialSetup& setup, LevelRange& safe, Random& random) {
  if (has_threshold(setup.setting.rule)) {
    safe.end = std::min(safe.end, setup.reached(weakest.score));
    return;
  }
  // Tied nodes draw uniform lots, and a tied rival wins if it draws above the lowest excited one.
  score_to_beat = weakest.score;
  const double lot = random.uniform();
  tie_chance = weakest.ties == 1 ? lot : std::pow(lot, 1 / static_cast<double>(weakest.ties));
}

LevelRange levels_above_rivals(const TrialSetup& setup, std::span<const StepWeights> steps, LevelRange safe,
                               Random& random) {
  const Setting& setting = setup.setting;
  if (setting.M == setting.s || safe.empty()) return safe;
  const std::span<const double> levels(setup.levels.data(), safe.end);
  return {RivalSearch(steps, setting.M - setting.s, setting.theta, levels, random).run(), safe.end};
}

}  // namespace antiphon::detail
