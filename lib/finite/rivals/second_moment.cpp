#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "finite/rivals/bounds.hpp"
#include "finite/rivals/leads.hpp"
#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/order.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// Each class tries its first τ moved by these many nats.
constexpr std::array shifts{-4.0, -3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
constexpr std::size_t no_shift = 6;

/// A term for two rivals gets a better tilt if it may take the first share from the bound, and the joint law
/// of its leads if it may take the second.
constexpr double worth_tuning = 0.003;
constexpr double worth_sharpening = 0.01;

/// The most work, as `TwoRivals` counts it: for one look at every term, for tuning and for sharpening. These
/// take about 15, 60 and 60 ms.
constexpr double most_first_work = 6e7;
constexpr double most_tuning_work = 2.4e8;
constexpr double most_sharpening_work = 2.4e8;

/// The sums of E[g; it wins] and E[g²; it wins] over the rivals of one class, for each shift of τ.
struct SwapMoments {
  Count r;
  double rho;
  Information information;
  double slope = 0;
  double tau = 0;
  std::array<double, shifts.size()> first{};
  std::array<double, shifts.size()> second{};
};

std::optional<SwapMoments> moments_of(const ScoredOutputs& outputs, const Setting& setting,
                                      const Swaps& swaps) {
  const double rho = swaps.gallager.rho;
  SwapMoments moments{swaps.r, rho, Information(outputs, setting.N, swaps.r, rho, Information::symmetric)};
  // This is the tilt of the upper bound, written in terms of the symmetric Z.
  const std::optional<TiltedLaw> law =
      winning_law(outputs, setting.N, swaps.r, {&moments.information, 1 - rho, outputs.scale / 2});
  if (!law) return {};
  const PairSum& sum = law->sum;
  double winning = sum.spill;
  for (const double mean : sum.means) winning += mean;
  // Given Z, a rival wins with a chance of about winning·e^−Z, and the winners grow as e^{−(1−ρ)Z}. Any slope
  // from 1 − ρ up and any τ give a bound. The constants here gave the best on a trial of common channels.
  const double log_together = swaps.log_rivals + (swaps.is_large ? swaps.log_subsets : 0);
  moments.tau = log_together + moments.information.drift + std::log(winning) + 2.5;
  moments.slope = 1 - rho + 0.3 * std::pow(rho, swaps.is_large ? 1 : 3);

  const double log_count = swaps.log_subsets + swaps.log_rivals;
  std::array<double, shifts.size()> factors{};
  std::ranges::transform(shifts, factors.begin(),
                         [&](double shift) { return std::exp(-moments.slope * shift); });
  // The winners with g = 1 at every shift.
  double unweighted = 0;
  for (Count steps = sum.window.first; steps <= sum.window.last; ++steps) {
    if (sum[steps] <= sum.noise) continue;
    const double z = static_cast<double>(steps) * law->step;
    const double log_ramp = moments.slope * (z - moments.tau);
    // Far below τ the winners are too many for a double, but not once they are weighted.
    const double weighted =
        (sum[steps] - sum.noise) * std::exp(log_count + law->log_unweighting(z) + std::min(log_ramp, 0.0));
    if (z >= moments.tau + shifts.back()) {
      unweighted += weighted;
      continue;
    }
    const double ramp = std::exp(log_ramp);
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      const double g = std::min(1.0, ramp * factors[i]);
      const double change = ramp < 1 ? std::min(1 / ramp, factors[i]) : g;
      moments.first[i] += weighted * change;
      moments.second[i] += weighted * change * g;
    }
  }
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    moments.first[i] +=
        unweighted - sum.spill * std::exp(log_count + law->log_unweighting(moments.tau + shifts[i]));
    moments.second[i] += unweighted;
  }
  if (!(moments.second[no_shift] > 0)) return {};
  return moments;
}

/// A bound on the sum of E[g·g; both win] over the ordered pairs of rivals that overlap in one way. It rests
/// on g(z) ≤ e^{γ(z − τ)} for any γ from 0 to the slope.
class CrossTerm {
 public:
  CrossTerm(std::array<std::size_t, 2> classes, TwoRivals rivals, double log_count)
      : classes_(classes), rivals_(std::move(rivals)), log_count_(log_count) {}

  std::array<std::size_t, 2> classes() const { return classes_; }
  const TwoRivals& rivals() const { return rivals_; }

  /// Takes Chernoff's bound, with the tilts of the term before if that is for the same classes.
  void start(std::span<const SwapMoments> all, double scale, const CrossTerm* before) {
    for (const int i : {0, 1}) {
      moments_[i] = &all[classes_[i]];
      // Three sets on equal terms have t = ⅓ at ρ = 1, and t = ½ at ρ = 0.
      tilts_[i] = {&moments_[i]->information, 1 - moments_[i]->rho, scale / (2 + moments_[i]->rho)};
    }
    if (before != nullptr && before->classes_ == classes_) tilts_ = before->tilts_;
    log_value_ = with_weights(tilts_, rivals_.log_chernoff(tilts_));
    for (const SwapMoments& moments : all) all_singles_ += moments.second[no_shift];
  }

  double value(double first_shift, double second_shift) const {
    return std::exp(log_value_ - tilts_[0].gamma * first_shift - tilts_[1].gamma * second_shift);
  }

  /// About the share that this term takes from the bound. At worst its classes are left out.
  double cost() const {
    const double singles =
        std::sqrt(moments_[0]->second[no_shift]) * std::sqrt(moments_[1]->second[no_shift]);
    return singles / all_singles_ / (1 + singles / value(0, 0));
  }

  /// Improves the tilts one number at a time, and returns the work done. The bound is convex, and its γ and t
  /// hardly interact, so a round that gains under a nat leaves little for another.
  double tune(double scale) {
    const bool alike = classes_[0] == classes_[1];
    double work = 0;
    const auto improve = [&](int rival, double Tilt::* number, double greatest) {
      const auto log_value = [&](double x) {
        TwoRivals::Tilts trial = tilts_;
        trial[rival].*number = x;
        if (alike) trial[1] = trial[0];
        const double found = with_weights(trial, rivals_.log_chernoff(trial));
        work += rivals_.chernoff_work();
        if (found < log_value_) tilts_ = trial;
        log_value_ = std::min(log_value_, found);
        return found;
      };
      if (cost() > worth_tuning) minimize(log_value, 0, greatest, 0.03);
    };
    for (double last = HUGE_VAL; log_value_ < last - 1 && work < most_tuning_work;) {
      last = log_value_;
      for (int i = 0; i < (alike ? 1 : 2); ++i) {
        improve(i, &Tilt::t, scale);
        improve(i, &Tilt::gamma, moments_[i]->slope);
      }
    }
    return work;
  }

  void sharpen() {
    if (const std::optional<double> sharper = rivals_.log_both_win(tilts_))
      log_value_ = std::min(log_value_, with_weights(tilts_, *sharper));
  }

 private:
  double with_weights(const TwoRivals::Tilts& tilts, double log_mean) const {
    return log_count_ + log_mean - tilts[0].gamma * moments_[0]->tau - tilts[1].gamma * moments_[1]->tau;
  }

  std::array<std::size_t, 2> classes_;
  TwoRivals rivals_;
  double log_count_;
  std::array<const SwapMoments*, 2> moments_{};
  TwoRivals::Tilts tilts_{};
  double all_singles_ = 0;
  double log_value_ = 0;
};

/// The terms that a further class r brings, with itself and with these. They take their work from
/// `work_left`, and the list stops short if that runs out.
std::vector<CrossTerm> new_terms(const ScoredOutputs& outputs, const Setting& setting,
                                 std::span<const SwapMoments> all, Count r, double& work_left) {
  // The ways to choose r and r′ of n nodes, with `both` in common.
  const auto log_ways = [&](Count n, Count other, Count both) {
    return log_choose(n, r) + log_choose(r, both) + log_choose(n - r, other - both);
  };
  std::vector<CrossTerm> terms;
  for (std::size_t i = 0; i <= all.size(); ++i) {
    const Count other = i < all.size() ? all[i].r : r;
    for (Count drop = std::max<Count>(r + other - setting.s, 0); drop <= std::min(r, other); ++drop) {
      for (Count add = 0; add <= std::min(r, other) && work_left >= 0; ++add) {
        const double log_count =
            log_ways(setting.s, other, drop) + log_ways(setting.M - setting.s, other, add);
        if (log_count == log_zero || (other == r && drop == r && add == r)) continue;
        terms.emplace_back(std::array{i, all.size()}, TwoRivals(outputs, setting.N, {other, r}, drop, add),
                           log_count);
        work_left -= terms.back().rivals().chernoff_work();
      }
    }
  }
  return terms;
}

void sharpen_largest(std::vector<CrossTerm>& terms, const Execution& execution) {
  std::vector<double> ranks(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) ranks[i] = -std::fmax(terms[i].cost(), 0);
  double work = 0;
  for (const std::size_t i : increasing_order(ranks)) {
    if (terms[i].cost() < worth_sharpening || work > most_sharpening_work) return;
    report_progress(execution, 1);
    terms[i].sharpen();
    work += terms[i].rivals().joint_work();
  }
}

/// The greatest E[2X − X²] over the c of each class, for one choice of shifts.
double best_over_weights(std::span<const SwapMoments> all, std::span<const CrossTerm> terms,
                         std::span<const std::size_t> chosen) {
  const std::size_t n = all.size();
  std::vector<std::vector<double>> products(n, std::vector<double>(n));
  for (std::size_t i = 0; i < n; ++i) products[i][i] = all[i].second[chosen[i]];
  for (const CrossTerm& term : terms) {
    const auto [i, j] = term.classes();
    products[i][j] += term.value(shifts[chosen[i]], shifts[chosen[j]]);
    products[j][i] = products[i][j];
  }
  std::vector<double> c(n);
  const auto slope = [&](std::size_t i) {
    double half = all[i].first[chosen[i]];
    for (std::size_t j = 0; j < n; ++j) half -= c[j] > 0 ? products[i][j] * c[j] : 0;
    return half;
  };
  // With c ≤ 2, a rival's own part 2cg − c²g² is never negative, so a law that is too small is safe.
  constexpr int sweeps = 8;
  for (std::size_t turn = 0; turn < sweeps * n; ++turn) {
    const std::size_t i = turn % n;
    const double best = c[i] + slope(i) / products[i][i];
    c[i] = best > 0 ? std::min(best, 2.0) : 0;
  }
  double bound = 0;
  for (std::size_t i = 0; i < n; ++i) bound += c[i] > 0 ? c[i] * (all[i].first[chosen[i]] + slope(i)) : 0;
  return bound;
}

}  // namespace

double second_moment_bound(const ScoredOutputs& outputs, const Setting& setting,
                           std::span<const Swaps> classes, const Execution& execution) {
  std::vector<SwapMoments> all;
  std::vector<CrossTerm> terms;
  for (double work_left = most_first_work; const Swaps& swaps : classes) {
    report_progress(execution, 0);
    double left_after = work_left;
    std::vector<CrossTerm> more = new_terms(outputs, setting, all, swaps.r, left_after);
    std::optional<SwapMoments> moments = left_after < 0 ? std::nullopt : moments_of(outputs, setting, swaps);
    if (!moments) continue;
    all.push_back(std::move(*moments));
    for (CrossTerm& term : more) terms.push_back(std::move(term));
    work_left = left_after;
  }
  double tuning_work = 0;
  for (const CrossTerm* before = nullptr; CrossTerm & term : terms) {
    report_progress(execution, 0.5);
    term.start(all, outputs.scale, before);
    if (tuning_work < most_tuning_work) tuning_work += term.tune(outputs.scale);
    before = &term;
  }
  sharpen_largest(terms, execution);

  double best = 0;
  std::vector<std::size_t> chosen(all.size(), no_shift);
  for (std::size_t turn = 0; turn < 2 * all.size(); ++turn) {
    std::vector<std::size_t> trial = chosen;
    for (std::size_t shift = 0; shift < shifts.size(); ++shift) {
      trial[turn % all.size()] = shift;
      const double bound = best_over_weights(all, terms, trial);
      if (bound > best) {
        best = bound;
        chosen = trial;
      }
    }
  }
  return best;
}

}  // namespace antiphon::detail
