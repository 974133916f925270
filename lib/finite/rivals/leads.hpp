#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "finite/rivals/tilts.hpp"
#include "numerics/sums/atoms.hpp"
#include "numerics/sums/pair_sum.hpp"

/// The chances that one rival wins, jointly with Z, and that two do. A rival wins if Δ > 0, and half the time
/// if Δ = 0.
namespace antiphon::detail {

/// The most cases of one β-node that a law may be built from. They take about 0.1 s.
inline constexpr double most_cases = 5e6;

/// A measure on the values of Z, held under the weight e^{tilt·Z}.
struct TiltedLaw {
  PairSum sum;
  double step;
  double tilt;

  /// The logarithm of the factor that takes the weight off at Z = z.
  double log_unweighting(double z) const { return sum.log_total - tilt * z; }

  /// The logarithm of an upper bound on the measure of the values from z up, for a tilt of at least 0, or
  /// else of those below z, for a tilt of at most 0.
  double log_tail(double z, bool above) const;
};

/// The law of Z, for a density of the excited set alone, under the weight e^{−ρZ}.
std::optional<TiltedLaw> information_law(const ScoredOutputs& outputs, Count beta_nodes, Count r,
                                         const Information& information, double rho);

/// The measure P(Z = z and the rival wins), for some rule that is no better than this one if Z is the excited
/// set's own. If Z is symmetric, the measure gives a lower bound on E[g(Z); the rival wins] for any g ≥ 0.
std::optional<TiltedLaw> winning_law(const ScoredOutputs& outputs, Count beta_nodes, Count r,
                                     const Tilt& tilt);

/// Leads rounded to whole steps. The masses of the atoms are their weights under a tilt.
class RoundedLeads {
 public:
  /// Takes the coarsest step at which rounding adds at most `noise` nats to Δ, whether each lead goes to the
  /// nearest step or is split between two.
  RoundedLeads(const ScoredOutputs& outputs, std::span<const Atom> leads, Count beta_nodes, double noise,
               bool will_split = false);

  double step() const { return step_; }
  Count steps(double lead) const { return static_cast<Count>(std::rint(lead / step_)); }
  /// The lead less its rounded value.
  double error(double lead) const;

 private:
  double step_ = 1;
  double tie_tolerance_;
};

/// Likelihoods of a slightly more informative channel whose leads lie on a lattice, if there are only a few.
/// Few likelihoods often tie, and only on a lattice can a bound tell a tie from a narrow win.
ScoredOutputs with_exact_ties(ScoredOutputs outputs, Count beta_nodes);

/// e^{−t·lead} times the chance that a rival with this lead wins.
double unweighted_win(double lead, double t, double chance_if_tied = 0.5);

/// The first result of attempt(noise), for ever coarser rounding from `noise` on. Past a nat of noise there
/// is nothing left to gain.
template <class Attempt>
auto with_least_noise(double noise, Attempt attempt) {
  auto result = attempt(noise);
  while (!result && (noise *= 2) < 1) result = attempt(noise);
  return result;
}

/// Two rivals that swap r₁ and r₂ nodes, and have some dropped and some added nodes in common.
class TwoRivals {
 public:
  using Tilts = std::array<Tilt, 2>;

  TwoRivals(const ScoredOutputs& outputs, Count beta_nodes, std::array<Count, 2> r, Count both_drop,
            Count both_add);

  /// Chernoff's bound on log E[e^{γ₁Z₁ + γ₂Z₂}; both win].
  double log_chernoff(const Tilts& tilts) const;

  /// A sharper bound on the same, from the joint law of the two leads, unless that is too much work.
  std::optional<double> log_both_win(const Tilts& tilts) const;

  /// About how long those two take, in terms of a sum. A term takes a quarter of a nanosecond.
  double chernoff_work() const;
  double joint_work() const;

 private:
  /// For each split of the links among the nodes that some rival keeps, calls visit(its chance, the rows for
  /// u, the kept links of each rival, the factors of both that depend on those).
  template <class Visit>
  void for_each_split(const Tilts& tilts, Visit visit) const;

  const ScoredOutputs& outputs_;
  Count beta_nodes_;
  /// The laws of the links from each group of nodes.
  Weights kept_by_both_;
  std::array<Weights, 2> dropped_by_one_;
  Weights dropped_by_both_;
  std::array<Weights, 2> added_by_one_;
  Weights added_by_both_;
  double cases_;
};

}  // namespace antiphon::detail
