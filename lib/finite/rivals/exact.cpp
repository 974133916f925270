// Each rule scores a node's links by the β-nodes' outputs. A node has a mismatch where a link is missing that
// would raise its score, or present and lowers it. The node whose mismatches cost least wins.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "channel/mixture.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/bounds.hpp"
#include "finite/rivals/rival_scores.hpp"
#include "finite/scores.hpp"
#include "numerics/binomial.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// The longest sum takes about a second, or far less where a sample of its terms will do.
constexpr double most_terms = 5e8;
constexpr double most_cells = 4e6;

/// The outputs that share one score.
struct Kind {
  double mass = 0;
  double cost = 0;  ///< of one mismatch; if infinite, the excited node makes none
  Chance excited_mismatch = 0;
  Chance rival_mismatch = 0;
};

using Kinds = std::array<Kind, 2>;

std::optional<Kinds> kinds_of(const Channel& channel, const Setting& setting) {
  if (channel.is_continuous()) return {};
  const LinkLaws laws = link_laws(channel, Binomial{1, setting.theta}, 1, Depth::deepest);
  const Chance link = setting.theta;
  const auto scores = setting.rule == Rule::winner ? std::optional(Scores(channel, setting)) : std::nullopt;
  // The outputs with one score, and their chances jointly with no link and with a link.
  struct Scored {
    double score;
    double absent = 0;
    double present = 0;
  };
  std::vector<Scored> found;
  for (std::size_t j = 0; j < laws.values.size(); ++j) {
    const double absent = laws.given[0][j];
    const double present = laws.given[1][j];
    if (absent + present == 0) continue;
    const double score = scores ? scores->of_output(j, laws.values[j]) : std::log(present) - std::log(absent);
    auto same = std::ranges::lower_bound(found, score, {}, &Scored::score);
    if (same == found.end() || same->score != score) same = found.insert(same, {score});
    if (found.size() > 2) return {};
    same->absent += link.no * absent;
    same->present += link.yes * present;
  }
  Kinds kinds;
  for (auto kind = kinds.begin(); const auto& [score, absent, present] : found) {
    const Chance linked = Chance::share(present, absent);
    *kind = {.mass = absent + present, .cost = std::abs(score)};
    if (score != 0) {
      kind->excited_mismatch = score > 0 ? linked.complement() : linked;
      kind->rival_mismatch = score > 0 ? link.complement() : link;
    }
    ++kind;
  }
  return kinds;
}

/// The kinds weighted by e^{λ(the excited node's cost − a rival's)}. Their total mass is Chernoff's factor.
Kinds tilted(const Kinds& plain, double lambda) {
  Kinds kinds = plain;
  for (Kind& kind : kinds) {
    const bool fatal = std::isinf(kind.cost);
    const double excited = fatal ? 0 : kind.excited_mismatch.yes * std::exp(lambda * kind.cost);
    const double rival = fatal ? 0 : kind.rival_mismatch.yes * std::exp(-lambda * kind.cost);
    kind.mass *= (excited + kind.excited_mismatch.no) * (rival + kind.rival_mismatch.no);
    kind.excited_mismatch = Chance::share(excited, kind.excited_mismatch.no);
    kind.rival_mismatch = Chance::share(rival, kind.rival_mismatch.no);
  }
  return kinds;
}

Kinds best_tilted(const Kinds& kinds) {
  double dearest = 1e-200;  // so that the range below is finite
  for (const Kind& kind : kinds) dearest = std::max(dearest, std::isinf(kind.cost) ? 0 : kind.cost);
  const auto log_factor = [&](double lambda) {
    const Kinds leaning = tilted(kinds, lambda);
    return std::log(leaning[0].mass + leaning[1].mass);
  };
  // Past this tilt a dear mismatch of the rival has a weight of e^−40, which is as good as none.
  return tilted(kinds, minimize(log_factor, 0, 40 / dearest, 1e-6).at);
}

/// The numbers of outputs of the first kind, and of mismatches of each kind, that matter.
struct Box {
  Range outputs;
  std::array<Range, 2> mismatches;
};

/// A count is left out if it is too unlikely, or if by Chernoff's bound it adds too little to the error.
Box box_of(const Kinds& plain, const Kinds& leaning, const Setting& setting, double nats,
           double leaning_nats) {
  const auto window = [&](int k, Chance Kind::* mismatch, double plain_nats) {
    const auto chance = [&](const Kinds& kinds) {
      return Chance::share(kinds[k].mass, kinds[1 - k].mass) *
             (mismatch == nullptr ? Chance(1) : kinds[k].*mismatch);
    };
    return binomial_window(setting.N, chance(plain), plain_nats)
        .overlap(binomial_window(setting.N, chance(leaning), leaning_nats));
  };
  Box box{window(0, nullptr, nats), {}};
  for (const int k : {0, 1}) {
    const Range excited = window(k, &Kind::excited_mismatch, nats);
    const Range rival = window(k, &Kind::rival_mismatch, nats + std::log(static_cast<double>(setting.M)));
    box.mismatches[k] = excited.hull(rival);
  }
  return box;
}

using Cell = RivalScores::Cell;

/// The cells from the cheapest to the dearest.
std::vector<Cell> ranked_cells(const Kinds& kinds, const Box& box, Rule rule) {
  // Sums of logarithms that differ by their rounding alone are equal. The winner rule's sums are exact.
  const double tie = rule == Rule::efficient ? 1 + 1e-13 : 1;
  std::vector<std::pair<double, Cell>> costs;
  const auto cost = [&](int k, Count mismatches) {
    return std::isinf(kinds[k].cost)
               ? 0
               : kinds[k].cost * static_cast<double>(box.mismatches[k].first + mismatches);
  };
  for (std::uint32_t i = 0; i < box.mismatches[0].size(); ++i) {
    for (std::uint32_t j = 0; j < box.mismatches[1].size(); ++j)
      costs.push_back({cost(0, i) + cost(1, j), {i, j, 0}});
  }
  std::ranges::sort(costs, {}, [](const auto& entry) { return entry.first; });
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    cells.push_back(costs[i].second);
    cells.back().ends_tie = i + 1 == costs.size() || costs[i + 1].first > costs[i].first * tie;
  }
  return cells;
}

/// The chance of an error and of m outputs of the first kind, for every `stride`-th m.
std::vector<double> errors_by_outputs(const Kinds& kinds, const Box& box, std::span<const Cell> cells,
                                      const Setting& setting, double least_term, Count stride) {
  const std::vector<double> weights =
      binomial_row(box.outputs, setting.N, Chance::share(kinds[0].mass, kinds[1].mass));
  std::vector<double> errors;
  for (Count m = box.outputs.first; m <= box.outputs.last;) {
    RivalScores scores;
    for (std::size_t list = 0; list < RivalScores::lists && m <= box.outputs.last; ++list, m += stride) {
      const auto enter = [&](RivalScores::Laws& laws, int k, Chance Kind::* mismatch, double weight) {
        const std::vector<double> row =
            binomial_row(box.mismatches[k], k == 0 ? m : setting.N - m, kinds[k].*mismatch);
        laws[k].resize(row.size());
        for (std::size_t i = 0; i < row.size(); ++i) laws[k][i].in[list] = weight * row[i];
      };
      for (const int k : {0, 1}) {
        enter(scores.excited, k, &Kind::excited_mismatch, k == 0 ? weights[m - box.outputs.first] : 1);
        enter(scores.rival, k, &Kind::rival_mismatch, 1);
      }
    }
    const auto losses = scores.losses(cells, static_cast<double>(setting.M - 1), least_term);
    errors.insert(errors.end(), losses.begin(), losses.end());
  }
  return errors;
}

/// Where the terms are smooth in m, a sample of them gives their sum. That is so if each third of the sample
/// gives the same sum within e^−nats.
double sum_over_box(const Kinds& kinds, const Box& box, const Setting& setting, double least_term,
                    double nats) {
  const std::vector<Cell> cells = ranked_cells(kinds, box, setting.rule);
  // The box reaches about √(2·nats) deviations each way, and a third needs a term for each π√(2/nats) of
  // those. So the sample needs 6·nats/π terms, and takes more to be safe.
  for (Count stride = std::max<Count>(1, std::llround(static_cast<double>(box.outputs.size()) / (3 * nats)));;
       stride = 1) {
    std::array<double, 3> thirds{};
    for (std::size_t i = 0;
         const double error : errors_by_outputs(kinds, box, cells, setting, least_term, stride))
      thirds[i++ % 3] += error * static_cast<double>(stride);
    const auto [least, greatest] = std::ranges::minmax(thirds);
    if (stride == 1 || greatest - least <= std::exp(-nats) * least)
      return std::min(thirds[0] + thirds[1] + thirds[2], 1.0);
  }
}

}  // namespace

std::optional<Bracket> single_excited_error(const Channel& channel, const Setting& setting) {
  const std::optional<Kinds> kinds = kinds_of(channel, setting);
  if (!kinds) return {};
  const Kinds leaning = best_tilted(*kinds);
  const double log_chernoff = std::log(static_cast<double>(setting.M - 1)) +
                              static_cast<double>(setting.N) * std::log(leaning[0].mass + leaning[1].mass);
  const double log_negligible = std::log(negligible_error);
  if (log_chernoff < log_negligible) return Bracket{0, negligible_error};

  // What may be left out depends on the answer, so start from a guess and lower it until it is low enough.
  // The sum leaves out e^−27 of the error, and Chernoff's bound is seldom e⁸ times too large.
  constexpr double nats = 27;
  for (double log_guess = std::min(log_chernoff, 0.0) - 8;;) {
    const Box box = box_of(*kinds, leaning, setting, nats - log_guess, nats + log_chernoff - log_guess);
    const double cells =
        static_cast<double>(box.mismatches[0].size()) * static_cast<double>(box.mismatches[1].size());
    const double terms = (cells + 1) * static_cast<double>(box.outputs.size());
    if (terms > most_terms || cells > most_cells) return {};
    const double error = sum_over_box(*kinds, box, setting, std::exp(log_guess - nats) / terms, nats - 4);
    if (error >= std::exp(log_guess) || log_guess < log_negligible) {
      return Bracket{error, std::max(error, negligible_error)};
    }
    // An error that came out as 0 only shows that the guess was far too high.
    log_guess = std::max(std::log(error) - 1, log_guess - 100);
  }
}

}  // namespace antiphon::detail
