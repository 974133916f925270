#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "antiphon/efficient_bounds.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/bounds.hpp"
#include "finite/rivals/leads.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// What cells of a continuous output may add to a bound, in nats.
constexpr double cell_loss = 0.02;

/// A gain of less than this share of the sum is not worth the work.
constexpr double spare_share = 0.02;

/// What sharpening may gain on Chernoff's bound. It only guides the order of the work.
constexpr double usual_gain = 50;

/// The most work to spend on sharpening, in cases of one β-node: about 0.1 s.
constexpr double most_work = 1.5e6;

/// The most terms in all the sums for Chernoff's bounds at the levels: about 0.3 s.
constexpr double most_chernoff_terms = 1.5e9;

/// Level 0 leaves nothing out. The others have τ at even steps, from where about one rival of r = s wins.
constexpr std::size_t levels = 17;
using ByLevel = std::array<double, levels>;

/// A value at level 0, and no bound at the others.
ByLevel at_first_level(double value) {
  ByLevel values{};
  values.fill(HUGE_VAL);
  values[0] = value;
  return values;
}

/// Bounds on the chance that some rival of one r wins.
struct Term {
  explicit Term(const Swaps& swaps) : swaps(swaps), whole(std::exp(swaps.log_all())) {}

  double at(std::size_t level) const { return std::min(whole, above[level]); }

  /// What each bound is likely to be once it is sharp.
  double expected_whole() const { return whole_is_sharp ? whole : whole / usual_gain; }
  double expected_above(std::size_t level) const {
    return above_is_sharp ? above[level] : above[level] / usual_gain;
  }
  double expected(std::size_t level) const { return std::min(expected_whole(), expected_above(level)); }

  Swaps swaps;
  double whole;
  /// On the part with Zₛ ≥ τ, which is found under the weight e^{γZₛ}.
  ByLevel above = at_first_level(HUGE_VAL);
  double gamma = 0;
  bool whole_is_sharp = false;
  bool above_is_sharp = false;
};

/// The sum over r. It starts from Chernoff's bounds, and sharpens the largest terms. Each r may have its own
/// test between two sets, since a set that beats all others is unique whatever the tests.
///
/// When the outputs say little about the excited set as a whole, rivals of every large r win together, and
/// the sum counts that event many times. So it is also tried with the event Zₛ < τ counted once, and left out
/// of every term.
class UnionBound {
 public:
  UnionBound(const Channel& channel, const Setting& setting, const Execution& execution)
      : channel_(channel), setting_(setting), execution_(execution) {}

  double value() {
    const Count most = std::min(setting_.s, setting_.M - setting_.s);
    if (!add_end(most) || (most > 1 && !add_end(1))) return 1;
    if (most > 2) add_middle(most);
    if (most > 2 && most == setting_.s) try_levels();
    while (sharpen_largest()) report_progress(execution_, 1);
    return total(best_level(&Term::at), &Term::at);
  }

 private:
  /// Returns false if this term is so near 1 that any other takes the sum past it.
  bool add_end(Count r) {
    Term& term = terms_.emplace_back(efficient_swaps(channel_, setting_, r));
    if (term.whole >= 1) sharpen_whole(term);
    return term.whole < 0.999 || setting_.s == 1;
  }

  /// The larger of the terms for the nearest and the furthest rivals.
  double ends() const {
    return std::clamp(std::max(terms_[0].whole, terms_[1].whole), negligible_error, 1.0);
  }

  /// Gallager's mean at a smaller r serves for as long as the term is negligible, so few r are evaluated.
  void add_middle(Count most) {
    const Count half = std::min(setting_.s / 2, most);
    const ScoredOutputs widest = gallager_outputs(channel_, setting_, half);
    // Some tens of r take several sums each.
    require_within_limit("the number of values of an information density", widest.density_values(half),
                         max_density_atoms / 10);

    // Sharpening lowers the ends by far less than 1e3, so the rest stays below 1e-3 of the result.
    const double log_negligible = std::log(1e-6 * ends() / static_cast<double>(most));
    Gallager last = terms_[1].swaps.gallager;
    for (Count r = 2; r < most; ++r) {
      Swaps swaps(setting_, r);
      swaps.gallager = last;
      if (swaps.log_all() > log_negligible) {
        report_progress(execution_, static_cast<double>(r) / static_cast<double>(most));
        last = swaps.gallager = efficient_swaps(channel_, setting_, r, 1e-2).gallager;
      }
      if (swaps.log_all() > log_negligible) {
        terms_.emplace_back(swaps);
      } else {
        rest_ += std::exp(swaps.log_all());
      }
    }
  }

  ScoredOutputs outputs_for(Binomial law, const Swaps& swaps, double tolerance) const {
    return likelihoods(channel_, law, depth_for(swaps.log_each(), setting_.N),
                       {Resolution::coarser, tolerance});
  }

  void sharpen_whole(Term& term) {
    const Swaps& swaps = term.swaps;
    term.whole_is_sharp = true;
    const ScoredOutputs outputs =
        outputs_for(relevant_law(channel_, setting_, swaps.r), swaps, swaps.tolerance(cell_loss));
    add_work(outputs, swaps.r);
    const std::optional<double> joint = log_subset_bound(outputs, setting_, swaps);
    double log_each = joint.value_or(0);
    // Past a million β-nodes Z is rounded coarsely, and the simpler bound may be the better one.
    // Each of its values takes the time of five cases.
    const double simpler_work = 5 * outputs.density_values(swaps.r);
    if ((!joint || setting_.N > 1'000'000) && simpler_work < 10 * most_work) {
      work_ += simpler_work;
      log_each = std::min(log_each, log_threshold_bound(channel_, setting_, swaps.r));
    }
    term.whole = std::min(term.whole, std::exp(swaps.log_subsets + log_each));
  }

  void try_levels() {
    const Swaps& last = terms_.front().swaps;
    double large = 0;
    double log_subsets = 0;
    for (const Term& term : terms_) {
      if (term.swaps.is_large && term.swaps.r < last.r) large += term.whole;
      log_subsets = std::max(log_subsets, term.swaps.log_subsets);
    }
    if (large < spare_share * std::min(total(0, &Term::at), 1.0)) return;

    // Many sums read these rows. Cells this wide cost about a third of what one more β-node gains.
    constexpr double least_tolerance = 5e-4;
    outputs_ =
        outputs_for({setting_.s, setting_.theta}, last, std::max(last.tolerance(cell_loss), least_tolerance));
    information_ = std::make_unique<Information>(outputs_, setting_.N, last.r, last.gallager.rho,
                                                 Information::of_excited);
    const Information& information = *information_;
    const std::optional<TiltedLaw> law =
        information_law(outputs_, setting_.N, last.r, information, last.gallager.rho);
    if (!law) return;
    // Given Z, a rival wins with a chance of at least about e^{−Z−4}.
    // P(Zₛ < τ) grows as e^{ρτ}, and so by about a third from one level to the next.
    level_step_ = 0.3 / std::clamp(last.gallager.rho, 0.2, 0.5);
    first_tau_ = last.log_rivals + information.drift - 4;
    for (std::size_t level = 1; level < levels; ++level)
      below_[level] = std::exp(log_add(law->log_tail(tau(level), false), outputs_.log_left_out(setting_.N)));
    // What the rows leave out is now counted once. Rare numbers of links differ between subsets, and so count
    // for each.
    outputs_.depth = depth_for(last.log_each() - log_subsets, setting_.N);

    const double negligible = spare_share / usual_gain * ends() / static_cast<double>(terms_.size());
    double gamma = 1 - last.gallager.rho;
    double sums = 0;
    for (std::size_t i = terms_.size(); i > 0 && sums < most_chernoff_terms; --i) {
      Term& term = terms_[i % terms_.size()];
      if (term.whole < negligible) continue;
      report_progress(execution_, 1);
      sums += outputs_.density_values(term.swaps.r) * bound_above(term, gamma, negligible);
      gamma = term.gamma;
    }
  }

  double tau(std::size_t level) const { return first_tau_ + level_step_ * static_cast<double>(level); }

  /// By symmetry between the two sets, this t is the best for the weight e^{γZₛ}.
  Tilt tilt_above(double gamma) const {
    return {information_.get(), gamma, (1 + gamma / (1 + terms_.front().swaps.gallager.rho)) / 2};
  }

  /// Lowers the bounds of a term to what they are if one rival wins above τ with chance e^{log_chance(τ)}.
  template <class LogChance>
  void tighten_above(Term& term, LogChance log_chance) {
    for (std::size_t level = 1; level < levels; ++level) {
      const double log_each =
          log_add(term.swaps.log_rivals + log_chance(tau(level)), outputs_.log_left_out(setting_.N));
      term.above[level] = std::min(term.above[level], std::exp(term.swaps.log_subsets + log_each));
    }
  }

  /// Chernoff's bound, starting from the γ of the last r. Returns the number of sums that it took.
  double bound_above(Term& term, double gamma, double negligible) {
    const double middle = tau(levels / 2);
    const double log_count = term.swaps.log_subsets + term.swaps.log_rivals;
    double sums = 0;
    const auto log_chernoff = [&](double x) {
      ++sums;
      return log_tilted_mean(outputs_, setting_.N, term.swaps.r, tilt_above(x)) - x * middle;
    };
    Minimum best{gamma, log_chernoff(gamma)};
    // The best γ falls with r, from 1 − ρ at r = s to 0, by at most a few times 1/s at each step.
    const double reach = 0.03 + 2 / static_cast<double>(setting_.s);
    if (log_count + best.value > std::log(negligible)) {
      const Minimum found = minimize(log_chernoff, std::max(gamma - reach, 0.0), gamma + reach / 2, 0.05);
      if (found.value < best.value) best = found;
    }
    term.gamma = best.at;
    tighten_above(term, [&](double tau) { return best.value - best.at * (tau - middle); });
    return sums;
  }

  void sharpen_above(Term& term) {
    term.above_is_sharp = true;
    add_work(outputs_, term.swaps.r);
    if (const std::optional<TiltedLaw> law =
            winning_law(outputs_, setting_.N, term.swaps.r, tilt_above(term.gamma)))
      tighten_above(term, [&](double tau) { return law->log_tail(tau, true); });
  }

  using Value = double (Term::*)(std::size_t) const;

  double total(std::size_t level, Value value) const {
    double sum = rest_ + below_[level];
    for (const Term& term : terms_) sum += (term.*value)(level);
    return sum;
  }

  std::size_t best_level(Value value) const {
    ByLevel totals{};
    for (std::size_t level = 0; level < levels; ++level) totals[level] = total(level, value);
    return static_cast<std::size_t>(std::ranges::min_element(totals) - totals.begin());
  }

  /// Returns false when there is too little left to gain, or to spend.
  bool sharpen_largest() {
    const std::size_t level = best_level(&Term::expected);
    const double expected = total(level, &Term::expected);
    const double sum = total(level, &Term::at);
    if (!(sum - expected > spare_share * sum) || expected >= 1 || sum < negligible_error || work_ > most_work)
      return false;
    Term& largest = *std::ranges::max_element(
        terms_, {}, [&](const Term& term) { return term.at(level) - term.expected(level); });
    if (largest.expected_above(level) < largest.expected_whole()) {
      sharpen_above(largest);
    } else {
      sharpen_whole(largest);
    }
    return true;
  }

  void add_work(const ScoredOutputs& outputs, Count r) {
    // The transforms grow as √N until their rounding has to coarsen.
    const double for_transforms = std::clamp(600 * std::sqrt(static_cast<double>(setting_.N)), 2e4, 3e5);
    // Nine cases in ten are only looked at, and then cost little.
    const double cases = outputs.terms({outputs.nodes - r, r, r});
    work_ += for_transforms + (cases > most_cases ? 0 : cases / 5);
  }

  const Channel& channel_;
  const Setting& setting_;
  const Execution& execution_;
  /// The first is that of the largest r. Negligible terms are added to `rest_` instead.
  std::vector<Term> terms_;
  double rest_ = 0;
  double work_ = 0;

  /// For the levels: Zₛ, and P(Zₛ < τ).
  ScoredOutputs outputs_{};
  std::unique_ptr<const Information> information_;
  double first_tau_ = 0;
  double level_step_ = 0;
  ByLevel below_ = at_first_level(0);
};

}  // namespace

double efficient_upper(const Channel& channel, const Setting& setting, const Execution& execution) {
  return UnionBound(channel, setting, execution).value();
}

}  // namespace antiphon::detail
