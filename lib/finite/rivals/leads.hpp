#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "finite/rivals/tilts.hpp"
#include "numerics/sums/atoms.hpp"
#include "numerics/sums/pair_sum.hpp"

/// The chance that one rival wins, jointly with Z. It wins if Δ > 0, and half the time if Δ = 0.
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

}  // namespace antiphon::detail
