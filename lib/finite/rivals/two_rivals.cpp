#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "finite/rivals/leads.hpp"
#include "numerics/log_scale.hpp"

namespace antiphon::detail {
namespace {

/// The joint law gains a factor of about a hundred on Chernoff's bound, which hides errors of e^−9 of that.
constexpr double orthant_nats = 9;

/// The noise that rounding may add to each Δ. The margins that cover it cost about 4·noise of the result.
constexpr double least_noise = 0.07;

/// The most cases to look at, and to keep: about 20 ms of work each.
constexpr double most_seen_cases = 1e7;
constexpr std::size_t most_kept_cases = 300'000;

/// The transforms should take no longer than those for one rival, as there are many more of them.
constexpr double most_rival_points = 7e5;

/// The leads of the two rivals in each case, with its weight in both lists.
using Leads = std::array<std::vector<Atom>, 2>;

/// The logarithm of a bound on the total weight of the sums in which both rivals win, with the tilts of their
/// leads taken off. It fails on a share 2e⁻⁹ of the weight, where rounding exceeds its margin.
std::optional<double> log_orthant(const ScoredOutputs& outputs, const Leads& leads, Count beta_nodes,
                                  const TwoRivals::Tilts& tilts, double noise) {
  std::vector<Pair> pairs;
  for (const Atom& lead : leads[0]) pairs.push_back({0, 0, lead.mass});
  std::array<double, 2> steps{};
  std::array<double, 2> margins{};
  for (const int i : {0, 1}) {
    const RoundedLeads rounded(outputs, leads[i], beta_nodes, noise);
    std::vector<Atom> errors = leads[i];
    for (std::size_t j = 0; j < pairs.size(); ++j) {
      (i == 0 ? pairs[j].first : pairs[j].second) = rounded.steps(leads[i][j].value);
      errors[j].value = rounded.error(leads[i][j].value);
      pairs[j].weight *= std::exp(-tilts[i].t * errors[j].value);
    }
    steps[i] = rounded.step();
    margins[i] = upper_reach(errors, beta_nodes, orthant_nats);
  }
  // Two rivals that tie both win with chance ⅓, and one with chance ½ < 1/√3.
  const auto win = [&](int i, Count lead) {
    return unweighted_win(static_cast<double>(lead) * steps[i] + margins[i], tilts[i].t,
                          std::numbers::inv_sqrt3);
  };
  const std::optional<PairSum> sum = pair_sum(
      std::move(pairs), beta_nodes, [&](Count lead) { return win(1, lead); }, orthant_nats,
      most_rival_points);
  if (!sum) return {};
  double mean = sum->spill;
  for (Count lead = sum->window.first; lead <= sum->window.last; ++lead)
    mean += win(0, lead) * ((*sum)[lead] + sum->noise);
  return sum->log_total + tilts[0].t * margins[0] + tilts[1].t * margins[1] + std::log(mean);
}

}  // namespace

TwoRivals::TwoRivals(const ScoredOutputs& outputs, Count beta_nodes, std::array<Count, 2> r, Count both_drop,
                     Count both_add)
    : outputs_(outputs),
      beta_nodes_(beta_nodes),
      kept_by_both_(outputs.links(outputs.nodes - r[0] - r[1] + both_drop)),
      dropped_by_one_{outputs.links(r[0] - both_drop), outputs.links(r[1] - both_drop)},
      dropped_by_both_(outputs.links(both_drop)),
      added_by_one_{outputs.links(r[0] - both_add), outputs.links(r[1] - both_add)},
      added_by_both_(outputs.links(both_add)),
      cases_(outputs.terms({outputs.nodes - r[0] - r[1] + both_drop, r[0] - both_drop, r[1] - both_drop,
                            both_drop, r[0] - both_add, r[1] - both_add, both_add})) {}

double TwoRivals::chernoff_work() const {
  const auto size = [](const Weights& law) { return static_cast<double>(law.counts.size()); };
  // Starting on a row costs as much as 10 terms, a new mixture 300, and an exponential in the factors 20.
  const double row = outputs_.terms({}) + 10;
  const double mixtures = (size(added_by_one_[0]) + size(added_by_one_[1]) + 6) * row + 4 * 300;
  return size(kept_by_both_) * size(dropped_by_one_[0]) * size(dropped_by_one_[1]) *
             (size(dropped_by_both_) * row + size(added_by_both_) * mixtures) +
         20 * row * static_cast<double>(outputs_.held.size());
}

double TwoRivals::joint_work() const {
  // In terms: 4 to look at a case, 400 to keep it, and 3 for a point of the transforms. A point that
  // is computed costs about 40, but most are passed over.
  return 4 * std::min(cases_, most_seen_cases) + 400 * std::min<double>(cases_ / 2, most_kept_cases) +
         3 * most_rival_points;
}

template <class Visit>
void TwoRivals::for_each_split(const Tilts& tilts, Visit visit) const {
  const std::array kept{kept_factors(tilts[0]), kept_factors(tilts[1])};
  const auto& [first, second] = dropped_by_one_;
  for (Count a = kept_by_both_.counts.first; a <= kept_by_both_.counts.last; ++a) {
    for (Count b = first.counts.first; b <= first.counts.last; ++b) {
      for (Count c = second.counts.first; c <= second.counts.last; ++c) {
        const std::array v{a + c, a + b};
        visit(kept_by_both_[a] * first[b] * second[c], outputs_.inputs(a + b + c, dropped_by_both_), v,
              kept[0][tilts[0].information->kept_row(v[0])] * kept[1][tilts[1].information->kept_row(v[1])]);
      }
    }
  }
}

double TwoRivals::log_chernoff(const Tilts& tilts) const {
  const Rows excited = excited_factors(outputs_, tilts);
  const std::array rivals{rival_factors(outputs_, tilts[0]), rival_factors(outputs_, tilts[1])};
  double mean = 0;
  const auto add_split = [&](double chance, std::span<const Input> inputs, std::array<Count, 2> v,
                             const OutputRow& kept) {
    const OutputRow own = mixture(excited, inputs) * kept;
    for (Count e = added_by_both_.counts.first; e <= added_by_both_.counts.last; ++e) {
      const auto rival = [&](int i) {
        return mixture(rivals[i], outputs_.inputs(v[i] + e, added_by_one_[i]));
      };
      mean += chance * added_by_both_[e] * (own * rival(0) * rival(1)).sum();
    }
  };
  for_each_split(tilts, add_split);
  return log_power(mean, beta_nodes_);
}

std::optional<double> TwoRivals::log_both_win(const Tilts& tilts) const {
  if (cases_ > most_seen_cases) return {};
  const auto n = static_cast<double>(beta_nodes_);
  const double log_all = log_chernoff(tilts);
  // Most cases are far lighter than this, and those near it are not many.
  const double least_weight = std::exp(log_all / n - orthant_nats) / n / std::min(cases_, 1e4);

  const Rows excited = excited_factors(outputs_, tilts);
  const std::array rivals{rival_factors(outputs_, tilts[0]), rival_factors(outputs_, tilts[1])};
  const Rows& scores = outputs_.scores;
  Leads leads;
  double light = 0;
  const auto add_cases = [&](double chance, std::size_t u, std::size_t first, std::size_t second,
                             const OutputRow& own) {
    const Range shared = own.outputs.overlap(rivals[1][second].outputs);
    for (Count y = shared.first; y <= shared.last; ++y) {
      const double weight = chance * own[y] * rivals[1][second][y];
      if (weight <= least_weight || leads[0].size() == most_kept_cases) {
        light += weight;
        continue;
      }
      leads[0].push_back({scores[first][y] - scores[u][y], weight});
      leads[1].push_back({scores[second][y] - scores[u][y], weight});
    }
  };
  const auto add_split = [&](double chance, std::span<const Input> inputs, std::array<Count, 2> v,
                             const OutputRow& kept) {
    for (Count e = added_by_both_.counts.first; e <= added_by_both_.counts.last; ++e) {
      const std::vector<Input> seconds = outputs_.inputs(v[1] + e, added_by_one_[1]);
      for (const Input& first : outputs_.inputs(v[0] + e, added_by_one_[0])) {
        const OutputRow factors = kept * rivals[0][first.row];
        for (const Input& input : inputs) {
          const OutputRow own = factors * excited[input.row];
          const double prior = chance * added_by_both_[e] * first.chance * input.chance;
          for (const Input& second : seconds)
            add_cases(prior * second.chance, input.row, first.row, second.row, own);
        }
      }
    }
  };
  for_each_split(tilts, add_split);
  // The sums that have a light case, or that exceed a margin, keep Chernoff's bound.
  const double unsharpened = n * light / std::exp(log_all / n) + 2 * std::exp(-orthant_nats);
  if (leads[0].empty() || !(unsharpened < 1)) return {};
  const std::optional<double> log_sharpened = with_least_noise(
      least_noise, [&](double noise) { return log_orthant(outputs_, leads, beta_nodes_, tilts, noise); });
  if (!log_sharpened) return {};
  return log_add(*log_sharpened, log_all + std::log(unsharpened));
}

}  // namespace antiphon::detail
