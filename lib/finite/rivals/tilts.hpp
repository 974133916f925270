#pragma once

#include <span>

#include "finite/rivals/scored_outputs.hpp"

/// Chernoff's bounds on a rival set that swaps r nodes.
///
/// At one β-node the s − r kept nodes have v links, the excited set has the input u = v + w, and the rival
/// has u′ = v + w′. The rival's lead is q(u′, y) − q(u, y), and its sum over the β-nodes is Δ.
namespace antiphon::detail {

/// The rows of e^{t·q}.
Rows score_powers(const ScoredOutputs& outputs, double t);

/// Gallager's bound, e^{ρ·log rivals + log_mean}, on the chance that one of many such rivals has Δ ≥ 0.
struct Gallager {
  double rho;
  /// N log E[(E_w′ e^{t·lead})^ρ], with t = scale/(1 + ρ). For likelihoods it never rises with r.
  double log_mean;

  double log_bound(double log_rivals) const { return rho * log_rivals + log_mean; }
};

Gallager gallager_at(const ScoredOutputs& outputs, Count beta_nodes, Count r, double rho);

/// The same with the best ρ between 0 and 1, placed within `tolerance`.
Gallager best_gallager(const ScoredOutputs& outputs, Count beta_nodes, Count r, double log_rivals,
                       double tolerance);

/// Sets the scale of the winner rule's scores to minimise Gallager's bound, and gives that bound.
Gallager fit_scale(ScoredOutputs& outputs, Count beta_nodes, double log_rivals);

/// The generalised information density t·q(u, y) − log E_w′ e^{t·q(u′, y)}, in whole steps. Its sum Z over
/// the β-nodes says how clearly the outputs single out the excited set. The bounds hold for any Z that does
/// not depend on the rivals, so rounding it costs only a little tightness.
struct Information {
  /// Whether to take the mean of the density for the excited set and for the rival.
  enum Kind { of_excited, symmetric };

  Information(const ScoredOutputs& outputs, Count beta_nodes, Count r, double rho, Kind kind);

  Kind kind;
  double step = 0;
  /// The mean of what rounding adds to Z.
  double drift = 0;
  Range kept_links;
  /// The density is scores[u], plus scores[u′] if it is symmetric, less log_means[v].
  Rows scores;
  Rows log_means;

  /// The place in `log_means` for v kept links.
  std::size_t kept_row(Count v) const {
    return static_cast<std::size_t>(kept_links.clamp(v) - kept_links.first);
  }
};

/// The weight e^{γZ + tΔ}, which is a product over the β-nodes of the three factors below.
struct Tilt {
  const Information* information;
  double gamma;
  double t;
};

/// For each u, p(y|u) times the factors that depend on u, for one or two rivals.
Rows excited_factors(const ScoredOutputs& outputs, std::span<const Tilt> tilts);
/// For each u′, the factor that depends on it.
Rows rival_factors(const ScoredOutputs& outputs, const Tilt& tilt);
/// For each `kept_row`, the factor that depends on v.
Rows kept_factors(const Tilt& tilt);

/// N·log(mean), or a huge number if the mean has overflowed, so that a search for the best tilt turns back.
double log_power(double mean, Count beta_nodes);

/// log E e^{γZ + tΔ} for one rival that swaps r nodes.
double log_tilted_mean(const ScoredOutputs& outputs, Count beta_nodes, Count r, const Tilt& tilt);

}  // namespace antiphon::detail
