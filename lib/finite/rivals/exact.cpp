// Each rule scores a node's links by the β-nodes' outputs. Call it a fault when a link is missing where it
// would raise the score, or present where it lowers it: the node with the least cost in faults wins.
#include "finite/rivals/exact.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "channel/mixture.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/contests.hpp"
#include "finite/rivals/efficient.hpp"
#include "numerics/binomial.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

constexpr double most_terms = 5e8;
constexpr double most_cells = 4e6;

/// The outputs that share one score.
struct Kind {
  double mass = 0;
  double cost = 0;  ///< of one fault; if infinite, the excited node makes none
  Chance excited_fault = 0;
  Chance rival_fault = 0;
};

using Kinds = std::array<Kind, 2>;

std::optional<Kinds> kinds_of(const Channel& channel, const Setting& setting) {
  if (channel.is_continuous()) return {};
  const LinkLaws laws = link_laws(channel, Binomial{1, setting.theta}, 1, Depth::deepest);
  const Chance link = setting.theta;
  std::map<double, std::array<double, 2>> by_score;
  for (std::size_t j = 0; j < laws.values.size() && by_score.size() <= 2; ++j) {
    const double absent = laws.given[0][j];
    const double present = laws.given[1][j];
    if (absent + present == 0) continue;
    auto& masses =
        by_score[setting.rule == Rule::winner ? laws.values[j] : std::log(present) - std::log(absent)];
    masses = {masses[0] + link.no * absent, masses[1] + link.yes * present};
  }
  if (by_score.size() > 2) return {};
  Kinds kinds;
  for (auto kind = kinds.begin(); const auto& [score, masses] : by_score) {
    const Chance linked = Chance::share(masses[1], masses[0]);
    *kind = {.mass = masses[0] + masses[1], .cost = std::abs(score)};
    if (score != 0) {
      kind->excited_fault = score > 0 ? linked.complement() : linked;
      kind->rival_fault = score > 0 ? link.complement() : link;
    }
    ++kind;
  }
  return kinds;
}

/// The kinds weighted by e^{λ(the excited node's cost − a rival's)}. Their masses add up to Chernoff's
/// factor.
Kinds tilted(const Kinds& plain, double lambda) {
  Kinds kinds = plain;
  for (Kind& kind : kinds) {
    const bool fatal = std::isinf(kind.cost);
    const double excited = fatal ? 0 : kind.excited_fault.yes * std::exp(lambda * kind.cost);
    const double rival = fatal ? 0 : kind.rival_fault.yes * std::exp(-lambda * kind.cost);
    kind.mass *= (excited + kind.excited_fault.no) * (rival + kind.rival_fault.no);
    kind.excited_fault = Chance::share(excited, kind.excited_fault.no);
    kind.rival_fault = Chance::share(rival, kind.rival_fault.no);
  }
  return kinds;
}

Kinds best_tilted(const Kinds& kinds) {
  double dearest = 1e-200;
  for (const Kind& kind : kinds) dearest = std::max(dearest, std::isinf(kind.cost) ? 0 : kind.cost);
  const auto log_factor = [&](double lambda) {
    const Kinds leaning = tilted(kinds, lambda);
    return std::log(leaning[0].mass + leaning[1].mass);
  };
  return tilted(kinds, minimize(log_factor, 0, 40 / dearest, 1e-6).at);
}

/// The numbers of outputs of the first kind, and of faults of each kind, that matter.
struct Box {
  Range outputs;
  std::array<Range, 2> faults;
};

/// A count is left out if it is too unlikely, or if Chernoff's bound shows that it loses too few contests.
Box box_of(const Kinds& plain, const Kinds& leaning, const Setting& setting, double nats,
           double leaning_nats) {
  const auto window = [&](int k, Chance Kind::* fault, double plain_nats) {
    const auto chance = [&](const Kinds& kinds) {
      return Chance::share(kinds[k].mass, kinds[1 - k].mass) *
             (fault == nullptr ? Chance(1) : kinds[k].*fault);
    };
    return binomial_window(setting.N, chance(plain), plain_nats)
        .overlap(binomial_window(setting.N, chance(leaning), leaning_nats));
  };
  Box box{window(0, nullptr, nats), {}};
  for (const int k : {0, 1}) {
    const Range excited = window(k, &Kind::excited_fault, nats);
    const Range rival = window(k, &Kind::rival_fault, nats + std::log(static_cast<double>(setting.M)));
    box.faults[k] = {std::min(excited.first, rival.first), std::max(excited.last, rival.last)};
  }
  return box;
}

using Cell = Contests::Cell;

/// The cells from the cheapest to the dearest.
std::vector<Cell> ranked_cells(const Kinds& kinds, const Box& box) {
  std::vector<std::pair<double, Cell>> costs;
  const auto cost = [&](int k, Count faults) {
    return std::isinf(kinds[k].cost) ? 0 : kinds[k].cost * static_cast<double>(box.faults[k].first + faults);
  };
  for (std::uint32_t i = 0; i < box.faults[0].size(); ++i) {
    for (std::uint32_t j = 0; j < box.faults[1].size(); ++j)
      costs.push_back({cost(0, i) + cost(1, j), {i, j, 0}});
  }
  std::ranges::sort(costs, {}, [](const auto& entry) { return entry.first; });
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    cells.push_back(costs[i].second);
    cells.back().ends_tie = i + 1 == costs.size() || costs[i + 1].first > costs[i].first * (1 + 1e-13);
  }
  return cells;
}

double sum_over_box(const Kinds& kinds, const Box& box, const Setting& setting, double least_term,
                    Count stride) {
  const std::vector<Cell> cells = ranked_cells(kinds, box);
  const std::vector<double> weights =
      binomial_row(box.outputs, setting.N, Chance::share(kinds[0].mass, kinds[1].mass));
  double total = 0;
  // There is one contest for each number m of outputs of the first kind.
  for (Count m = box.outputs.first; m <= box.outputs.last;) {
    Contests contests;
    for (std::size_t c = 0; c < Contests::count && m <= box.outputs.last; ++c, m += stride) {
      const auto enter = [&](Contests::Laws& laws, int k, Chance Kind::* fault, double weight) {
        const std::vector<double> row =
            binomial_row(box.faults[k], k == 0 ? m : setting.N - m, kinds[k].*fault);
        laws[k].resize(row.size());
        for (std::size_t i = 0; i < row.size(); ++i) laws[k][i].in[c] = weight * row[i];
      };
      for (const int k : {0, 1}) {
        enter(contests.excited, k, &Kind::excited_fault, k == 0 ? weights[m - box.outputs.first] : 1);
        enter(contests.rival, k, &Kind::rival_fault, 1);
      }
    }
    total += contests.lost(cells, static_cast<double>(setting.M - 1), least_term);
  }
  return std::min(total * static_cast<double>(stride), 1.0);
}

std::optional<Bracket> single_excited_error(const Channel& channel, const Setting& setting, Effort effort) {
  const std::optional<Kinds> kinds = kinds_of(channel, setting);
  if (!kinds) return {};
  const Kinds leaning = best_tilted(*kinds);
  const double log_chernoff = std::log(static_cast<double>(setting.M - 1)) +
                              static_cast<double>(setting.N) * std::log(leaning[0].mass + leaning[1].mass);
  const double log_negligible = std::log(negligible_error);
  if (log_chernoff < log_negligible) return Bracket{0, negligible_error};

  // What may be left out depends on the answer, so start from a guess and lower it until it is low enough.
  const double digits = effort == Effort::precise ? 27 : 10;
  for (double log_guess = std::min(log_chernoff, 0.0) - 8;;) {
    const Box box = box_of(*kinds, leaning, setting, digits - log_guess, digits + log_chernoff - log_guess);
    const double cells =
        static_cast<double>(box.faults[0].size()) * static_cast<double>(box.faults[1].size());
    const double terms = (cells + 1) * static_cast<double>(box.outputs.size());
    if (terms > most_terms || cells > most_cells) return {};
    // The terms change smoothly with the number of outputs of one kind, so a search needs only a sample.
    const Count stride = effort == Effort::precise ? 1 : 1 + box.outputs.size() / 32;
    const double error = sum_over_box(*kinds, box, setting, std::exp(log_guess - digits) / terms, stride);
    if (error >= std::exp(log_guess) || log_guess < log_negligible) {
      return Bracket{error, std::max(error, negligible_error)};
    }
    log_guess = std::max(std::log(error) - 1, log_guess - 100);
  }
}

}  // namespace

std::optional<Bracket> exact_error(const Channel& channel, const Setting& setting, Effort effort) {
  if (setting.M == setting.s || setting.theta == 0 || setting.theta == 1) {
    return Bracket{guessing_error(setting), guessing_error(setting)};
  }
  return setting.s == 1 ? single_excited_error(channel, setting, effort) : std::nullopt;
}

}  // namespace antiphon::detail
