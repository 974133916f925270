#include "finite/rivals/leads.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "numerics/log_scale.hpp"

namespace antiphon::detail {
namespace {

/// The noise in nats that rounding may add to Δ. Under likelihoods it costs about noise²/8 of the bound, and
/// where a margin of six deviations has to cover it, about 3·noise.
constexpr double likelihood_noise = 0.2;
constexpr double margin_noise = 0.025;

/// The errors of a sum add up over its window, which has a few hundred times √N values. This keeps them to
/// about 1e-3 of Chernoff's bound.
double nats_for(Count beta_nodes) { return 14 + std::log(static_cast<double>(beta_nodes)) / 2; }

/// About 40 ms of transforms.
constexpr double most_points = 4e6;

/// What one β-node may do: for each case its density in steps, its lead and its output.
struct Cases {
  std::vector<Count> densities;
  std::vector<Atom> leads;
  std::vector<Count> outputs;
  /// The weight of the cases that are left out.
  double light = 0;
};

Cases all_cases(const ScoredOutputs& outputs, Count r, const Tilt& tilt, double least_weight) {
  const Information& information = *tilt.information;
  const Rows excited = excited_factors(outputs, {&tilt, 1});
  const Rows rival = rival_factors(outputs, tilt);
  const Rows kept_factor = kept_factors(tilt);
  Cases cases;
  outputs.for_each_kept(r, [&](Count v, double kept_chance, std::span<const Input> inputs) {
    const std::size_t k = information.kept_row(v);
    for (const auto [u, chance] : inputs) {
      const OutputRow own = excited[u] * kept_factor[k];
      for (const auto [other, other_chance] : inputs) {
        const Range shared = own.outputs.overlap(rival[other].outputs);
        const double prior = kept_chance * chance * other_chance;
        for (Count y = shared.first; y <= shared.last; ++y) {
          const double weight = prior * own[y] * rival[other][y];
          if (weight <= least_weight) {
            cases.light += weight;
            continue;
          }
          const double rival_part =
              information.kind == Information::symmetric ? information.scores[other][y] : 0;
          cases.densities.push_back(
              static_cast<Count>(information.scores[u][y] + rival_part - information.log_means[k][y]));
          cases.leads.push_back({outputs.scores[other][y] - outputs.scores[u][y], weight});
          cases.outputs.push_back(other == u ? -1 : y);
        }
      }
    }
  });
  return cases;
}

/// The cases with each lead rounded, and its weight mended to match.
std::vector<Pair> nearest_pairs(const Cases& cases, const RoundedLeads& rounded, double t) {
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < cases.leads.size(); ++i) {
    const Atom& lead = cases.leads[i];
    pairs.push_back({cases.densities[i], rounded.steps(lead.value),
                     lead.mass * std::exp(-t * rounded.error(lead.value))});
  }
  return pairs;
}

/// A log-ratio x as two neighbouring steps, such that eˣ is their mean when the upper one has this share.
struct Split {
  double below;
  double share;
};

Split split(double x, double step) {
  const double below = std::floor(x / step);
  return {below, std::clamp(std::expm1(x - below * step) / std::expm1(step), 0.0, 1.0)};
}

/// Each case split so that both its probability and that under the rival stay the same. That tells the two
/// sets apart more easily, and so the rival wins less often.
std::vector<Pair> split_pairs(const Cases& cases, double step, double t) {
  const double raise = std::exp(t * step);
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < cases.leads.size(); ++i) {
    const Atom& lead = cases.leads[i];
    const auto [below, share] = split(lead.value, step);
    const double weight = lead.mass * std::exp(t * (below * step - lead.value));
    pairs.push_back({cases.densities[i], static_cast<Count>(below), weight * (1 - share)});
    pairs.push_back({cases.densities[i], static_cast<Count>(below) + 1, weight * share * raise});
  }
  return pairs;
}

/// Likelihoods may be rounded at will. Any test between two sets that treats them alike gives a rule, namely
/// to pick a set that beats all others, and maximum likelihood does at least as well.
std::optional<PairSum> likelihood_sum(const ScoredOutputs& outputs, const Cases& cases, Count beta_nodes,
                                      const Tilt& tilt, double noise) {
  const bool lower = tilt.information->kind == Information::symmetric;
  const RoundedLeads rounded(outputs, cases.leads, beta_nodes, noise, lower);
  const auto win = [&](Count steps) {
    return unweighted_win(static_cast<double>(steps) * rounded.step(), tilt.t);
  };
  std::optional<PairSum> sum =
      pair_sum(lower ? split_pairs(cases, rounded.step(), tilt.t) : nearest_pairs(cases, rounded, tilt.t),
               beta_nodes, win, nats_for(beta_nodes), most_points);
  if (sum && !lower && cases.light > 0) {
    // Rounding could have raised the weight of a light case by up to half a step.
    const auto n = static_cast<double>(beta_nodes);
    sum->spill += std::expm1(n * cases.light * std::exp(tilt.t * rounded.step() / 2 - sum->log_total / n));
  }
  return sum;
}

/// The winner rule is fixed, so the rounded Δ is moved to the safe side by a margin that covers its error.
std::optional<PairSum> winner_sum(const ScoredOutputs& outputs, const Cases& cases, Count beta_nodes,
                                  const Tilt& tilt, double noise) {
  const double side = tilt.information->kind == Information::symmetric ? -1 : 1;
  const double nats = nats_for(beta_nodes);
  const RoundedLeads rounded(outputs, cases.leads, beta_nodes, noise);
  std::vector<Pair> pairs = nearest_pairs(cases, rounded, tilt.t);
  std::vector<Atom> errors;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const bool in_cell = !outputs.cell_errors.empty() && cases.outputs[i] >= 0;
    const auto [bias, radius] = in_cell ? outputs.cell_errors[cases.outputs[i]] : CellError();
    // By Hoeffding's lemma, noise within a radius is at most normal with that deviation.
    errors.push_back({side * rounded.error(cases.leads[i].value) + bias, pairs[i].weight, radius * radius});
  }
  const double margin = side * upper_reach(errors, beta_nodes, nats, tilt.t);
  const auto win = [&](Count steps) {
    return unweighted_win(static_cast<double>(steps) * rounded.step() + margin, tilt.t);
  };
  std::optional<PairSum> sum = pair_sum(std::move(pairs), beta_nodes, win, nats, most_points);
  if (sum) {
    sum->log_total += tilt.t * margin;
    // The margin may fail for the true outputs, or for the values that stand for their cells.
    sum->spill += 2 * std::exp(-nats);
  }
  return sum;
}

}  // namespace

double TiltedLaw::log_tail(double z, bool above) const {
  double total = sum.spill;
  for (Count steps = sum.window.first; steps <= sum.window.last; ++steps) {
    const double beyond = static_cast<double>(steps) * step - z;
    if ((beyond >= 0) == above) total += (sum[steps] + sum.noise) * std::exp(-tilt * beyond);
  }
  return std::log(total) + log_unweighting(z);
}

std::optional<TiltedLaw> information_law(const ScoredOutputs& outputs, Count beta_nodes, Count r,
                                         const Information& information, double rho) {
  const Tilt tilt{&information, -rho, 0};
  const Rows excited = excited_factors(outputs, {&tilt, 1});
  const Rows kept_factor = kept_factors(tilt);
  std::vector<Pair> pairs;
  outputs.for_each_kept(r, [&](Count v, double kept_chance, std::span<const Input> inputs) {
    const std::size_t k = information.kept_row(v);
    for (const auto [u, chance] : inputs) {
      const OutputRow own = excited[u] * kept_factor[k];
      for (Count y = own.outputs.first; y <= own.outputs.last; ++y) {
        pairs.push_back({static_cast<Count>(information.scores[u][y] - information.log_means[k][y]), 0,
                         kept_chance * chance * own[y]});
      }
    }
  });
  std::optional<PairSum> sum =
      pair_sum(std::move(pairs), beta_nodes, [](Count) { return 1.0; }, nats_for(beta_nodes), most_points);
  if (!sum) return {};
  return TiltedLaw{std::move(*sum), information.step, -rho};
}

std::optional<TiltedLaw> winning_law(const ScoredOutputs& outputs, Count beta_nodes, Count r,
                                     const Tilt& tilt) {
  const double count = outputs.terms({outputs.nodes - r, r, r});
  if (count > most_cases) return {};
  // Of many cases, most are far too light, and those near the limit weigh about a thousand times it.
  const auto n = static_cast<double>(beta_nodes);
  const double total = std::exp(log_tilted_mean(outputs, 1, r, tilt));
  const bool are_many = outputs.is_likelihood && count > 1e4;
  const Cases cases =
      all_cases(outputs, r, tilt, are_many ? total * std::exp(-nats_for(beta_nodes)) / n / 1e3 : 0);
  if (cases.leads.empty()) return {};
  std::optional<PairSum> sum =
      with_least_noise(outputs.is_likelihood ? likelihood_noise : margin_noise, [&](double noise) {
        return (outputs.is_likelihood ? likelihood_sum : winner_sum)(outputs, cases, beta_nodes, tilt, noise);
      });
  if (!sum) return {};
  return TiltedLaw{std::move(*sum), tilt.information->step, tilt.gamma};
}

RoundedLeads::RoundedLeads(const ScoredOutputs& outputs, std::span<const Atom> leads, Count beta_nodes,
                           double noise, bool will_split)
    // Log-likelihoods that differ by their rounding alone are equal. The winner rule's scores are exact.
    : tie_tolerance_(outputs.is_likelihood ? 1e-13 : 0) {
  if (outputs.lattice_step > 0) {
    step_ = outputs.lattice_step;
    return;
  }
  double total = 0;
  for (const Atom& lead : leads) total += lead.mass;
  const double allowed = total * std::pow(noise / outputs.scale, 2) / static_cast<double>(beta_nodes);
  const auto excess = [&] {
    double square = 0;
    for (const Atom& lead : leads) {
      const double distance = std::abs(error(lead.value));
      square += lead.mass * distance * (will_split ? step_ - distance : distance);
    }
    return square / allowed;
  };
  // Whole parts of the lead that counts most will find a lattice, or a step that suits a few values. With
  // many values there is no such luck, and the noise just goes as the step.
  const auto share = [](const Atom& lead) { return lead.mass * lead.value * lead.value; };
  const double foremost = std::abs(std::ranges::max(leads, {}, share).value);
  if (foremost <= tie_tolerance_) return;
  const bool are_many = leads.size() > 5000;
  for (double parts = 1;;) {
    step_ = foremost / parts;
    const double found = excess();
    if (!(found > 1)) return;
    parts = std::ceil(parts * std::max(1.03, are_many ? std::sqrt(found) : 0));
  }
}

double RoundedLeads::error(double lead) const {
  const double error = lead - std::rint(lead / step_) * step_;
  return std::abs(error) <= tie_tolerance_ ? 0 : error;
}

ScoredOutputs with_exact_ties(ScoredOutputs outputs, Count beta_nodes) {
  constexpr Count most_likelihoods = 12;
  const std::size_t rows = outputs.scores.size();
  const Range all = outputs.scores.front().outputs;
  const auto has_all = [&](const OutputRow& row) {
    return row.outputs.contains(all) && all.contains(row.outputs);
  };
  if (outputs.held.size() * all.size() > most_likelihoods || !std::ranges::all_of(outputs.scores, has_all))
    return outputs;
  const Information information(outputs, beta_nodes, 1, 1, Information::symmetric);
  const std::vector<Atom> leads = all_cases(outputs, 1, {&information, 0, 0.5}, 0).leads;
  const double step = RoundedLeads(outputs, leads, beta_nodes, likelihood_noise, true).step();

  // Each likelihood, as a ratio to the output's greatest, is a mean of the two nearest on the lattice. Draw
  // one uniform number for the output, and let it choose between those two in every row.
  Rows parts(rows);
  for (Count y = all.first; y <= all.last; ++y) {
    double top = log_zero;
    for (const OutputRow& row : outputs.scores) top = std::max(top, row[y]);
    std::vector<Split> splits;
    std::vector<double> cuts{1};
    for (const OutputRow& row : outputs.scores) {
      splits.push_back(row[y] == log_zero ? Split{log_zero, 0} : split(row[y] - top, step));
      cuts.push_back(splits.back().share);
    }
    std::ranges::sort(cuts);
    for (double last = 0; const double cut : cuts) {
      if (cut == last) continue;
      for (std::size_t u = 0; u < rows; ++u) {
        const double steps = splits[u].below + (splits[u].share >= cut ? 1 : 0);
        parts[u].values.push_back(top + std::log(cut - last) + steps * step);
        ++parts[u].outputs.last;
      }
      last = cut;
    }
  }
  outputs.scores = outputs.log_chances = parts;
  outputs.lattice_step = step;
  return outputs;
}

double unweighted_win(double lead, double t, double chance_if_tied) {
  return lead > 0 ? std::exp(-t * lead) : lead == 0 ? chance_if_tied : 0;
}

}  // namespace antiphon::detail
