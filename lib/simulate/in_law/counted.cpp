// Trials of one step from counts of β-nodes alone, in a time that grows with neither N nor M.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "network/streams.hpp"
#include "numerics/random/tables.hpp"
#include "simulate/in_law/rivals.hpp"

namespace antiphon::detail {
namespace {

/// The most combinations of a weight, an excited node and an input so far.
constexpr double most_states = 4e6;

/// A table of this many chances of a false alarm takes about 20 ms.
constexpr double most_tabulated_alarms = 50'000;

/// For each weight, its chance at each input. The last input stands for all larger ones.
using WeightLaws = std::map<double, std::vector<double>>;

/// A weight, and the probability that a β-node has it.
struct WeightKind {
  double probability;
  double weight;
};

/// Nothing if more than `most_weights` are not 0.
WeightLaws weight_laws(const TrialSetup& setup, double most_weights) {
  WeightLaws laws;
  const Count inputs = setup.sampler.rows().last + 1;
  for (Count u = 0; u < inputs; ++u) {
    const auto& [first, p] = setup.sampler.row(u);
    for (Count i = 0; i < std::ssize(p); ++i) {
      if (p[i] == 0) continue;
      laws.try_emplace(setup.weight(setup.sampler.outcome_at(first + i)), inputs).first->second[u] += p[i];
      if (static_cast<double>(laws.size() - laws.count(0)) > most_weights) return {};
    }
  }
  return laws;
}

/// Takes the chance of a weight, given the input so far, back over one excited node.
void step_back(std::vector<double>& given_input, double theta) {
  for (std::size_t u = 0; u + 1 < given_input.size(); ++u)
    given_input[u] = (1 - theta) * given_input[u] + theta * given_input[u + 1];
}

/// The rivals under a threshold, where one weight is positive and the others are 0. Given the number m of
/// β-nodes with that weight a rival's links to them are Binomial(m, θ), so one uniform settles all levels.
class FalseAlarms {
 public:
  FalseAlarms(const TrialSetup& setup, WeightKind kind) : setup_(setup), weight_(kind.weight) {
    const Range likely = likely_counts(setup.setting.N, kind.probability);
    if (static_cast<double>(likely.size()) * static_cast<double>(setup.levels.size()) > most_tabulated_alarms)
      return;
    tabulated_ = likely;
    for (Count m = likely.first; m <= likely.last; ++m) {
      for (const double level : setup.levels) table_.push_back(chance(m, level));
    }
  }

  std::size_t levels_reached(Count m, Random& random) const {
    const double u = random.uniform();
    const std::vector<double>& levels = setup_.levels;
    if (!tabulated_.contains(m))
      return std::ranges::partition_point(levels, [&](double level) { return u < chance(m, level); }) -
             levels.begin();
    const double* const row = &table_[(m - tabulated_.first) * levels.size()];
    return std::partition_point(row, row + levels.size(), [&](double p) { return u < p; }) - row;
  }

 private:
  double chance(Count m, double level) const {
    const Setting& setting = setup_.setting;
    if (setting.M == setting.s) return 0;
    const auto links =
        static_cast<Count>(std::clamp(std::ceil(level / weight_), 0.0, static_cast<double>(m + 1)));
    const double log_silent = binomial_at_least(links, m, setting.theta).complement().log();
    return -std::expm1(static_cast<double>(setting.M - setting.s) * log_silent);
  }

  const TrialSetup& setup_;
  double weight_;
  Range tabulated_;
  std::vector<double> table_;
};

/// First come the numbers of β-nodes with each weight. Then each excited node in turn takes a binomial share
/// of those that have a given weight and a given input so far, with the chance of a link given both.
class CountedTrials {
 public:
  /// For the kinds of weight but 0, which has the probability `unweighted`.
  CountedTrials(const TrialSetup& setup, const WeightLaws& laws, std::vector<WeightKind> kinds,
                double unweighted)
      : setup_(setup),
        excited_(setup.setting.s),
        inputs_(setup.sampler.rows().last + 1),
        kinds_(std::move(kinds)) {
    // The commonest come first, so that the β-nodes run out early.
    std::sort(kinds_.begin(), kinds_.end(), [](WeightKind a, WeightKind b) {
      return std::pair(a.probability, a.weight) > std::pair(b.probability, b.weight);
    });
    std::vector<double> later(kinds_.size() + 1, unweighted);
    for (std::size_t g = kinds_.size(); g-- > 0;) later[g] = later[g + 1] + kinds_[g].probability;
    for (std::size_t g = 0; g < kinds_.size(); ++g) {
      const Chance share(kinds_[g].probability / later[g], later[g + 1] / later[g]);
      size_laws_.push_back(tables_.add(share, likely_counts(setup.setting.N, later[g])));
    }
    for (const WeightKind& kind : kinds_) add_link_laws(laws.at(kind.weight));
    if (has_threshold(setup.setting.rule) && kinds_.size() == 1 && kinds_[0].weight > 0)
      false_alarms_.emplace(setup, kinds_[0]);
  }

  /// Measured: 20 ns for each binomial draw, and 1 µs for the search among the rivals.
  double seconds() const {
    return 2e-8 * static_cast<double>(link_laws_.size()) + (false_alarms_ ? 1e-7 : 1.1e-6);
  }

  void run(Range trials, Tallies tallies) const {
    StepWeights response;
    std::vector<Count> nodes;
    for (Count number = trials.first; number <= trials.last; ++number) {
      Random random = stream(setup_.seed, Stream::trial_in_law, number);
      tallies.add(Tallies::kept, trial(response, nodes, random));
    }
  }

 private:
  void add_link_laws(std::vector<double> law) {
    const double theta = setup_.setting.theta;
    // ahead[j·inputs + u] is the chance of this weight, given input u from the nodes up to and including j.
    std::vector<double> ahead(excited_ * inputs_);
    for (std::size_t j = excited_; j-- > 0; step_back(law, theta))
      std::ranges::copy(law, &ahead[j * inputs_]);

    std::vector<double> share(inputs_);  // of all β-nodes, with this weight and each input so far
    share[0] = law[0];
    for (std::size_t j = 0; j < excited_; ++j) {
      const std::size_t start = link_laws_.size();
      link_laws_.resize(start + inputs_, {.chance = theta});
      for (std::size_t u = std::min(j, inputs_ - 1) + 1; u-- > 0;) {
        const std::size_t next = std::min(u + 1, inputs_ - 1);
        const double with = theta * ahead[j * inputs_ + next];
        const double without = (1 - theta) * ahead[j * inputs_ + u];
        if (with + without == 0) continue;
        const Chance link = Chance::share(with, without);
        link_laws_[start + u] = tables_.add(link, likely_counts(setup_.setting.N, share[u]));
        const double moved = share[u] * link.yes;
        share[u] *= link.no;
        share[next] += moved;
      }
    }
  }

  /// `nodes` is room for the numbers of β-nodes of each kind with each input so far.
  LevelRange trial(StepWeights& response, std::vector<Count>& nodes, Random& random) const {
    std::vector<Group>& groups = response.groups;
    groups.resize(kinds_.size());
    nodes.assign(kinds_.size() * inputs_, 0);
    Count left = setup_.setting.N;
    for (std::size_t g = 0; g < kinds_.size(); ++g) {
      const Count size = left == 0 ? 0 : tables_.draw(size_laws_[g], left, random);
      groups[g] = {kinds_[g].weight, static_cast<double>(size)};
      nodes[g * inputs_] = size;
      left -= size;
    }

    LevelRange safe = setup_.all_levels();
    if (false_alarms_) safe.first = false_alarms_->levels_reached(nodes[0], random);
    if (safe.empty()) return safe;
    const double needed = has_threshold(setup_.setting.rule) ? setup_.levels[safe.first] : -HUGE_VAL;
    Weakest weakest;
    for (std::size_t j = 0; j < excited_; ++j) {
      weakest.add(draw_score(j, groups, nodes, random));
      if (weakest.score < needed) return {};
    }
    response.set_weakest(weakest, setup_, safe, random);
    if (false_alarms_) return safe;
    std::erase_if(groups, [](const Group& group) { return group.size == 0; });
    return levels_above_rivals(setup_, {&response, 1}, safe, random);
  }

  /// The score of excited node j, whose links raise the inputs of `all_nodes`.
  double draw_score(std::size_t j, std::span<const Group> groups, std::span<Count> all_nodes,
                    Random& random) const {
    double score = 0;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (groups[g].size == 0) continue;
      Count* const nodes = &all_nodes[g * inputs_];
      const BinomialTables::Law* const laws = &link_laws_[(g * excited_ + j) * inputs_];
      Count links = 0;
      for (std::size_t u = std::min(j, inputs_ - 1) + 1; u-- > 0;) {
        if (nodes[u] == 0) continue;
        const Count linked = tables_.draw(laws[u], nodes[u], random);
        links += linked;
        nodes[u] -= linked;
        nodes[std::min(u + 1, inputs_ - 1)] += linked;
      }
      score += groups[g].score(static_cast<double>(links));
    }
    return score;
  }

  const TrialSetup& setup_;
  std::size_t excited_;
  std::size_t inputs_;
  std::vector<WeightKind> kinds_;
  BinomialTables tables_;
  std::vector<BinomialTables::Law> size_laws_;  ///< of each kind, among the β-nodes that are left
  std::vector<BinomialTables::Law> link_laws_;  ///< for each kind, excited node and input so far
  std::optional<FalseAlarms> false_alarms_;
};

}  // namespace

std::optional<Method> counted_trials(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  const auto N = static_cast<double>(setting.N);
  const auto s = static_cast<double>(setting.s);
  const double states_per_weight = s * static_cast<double>(setup.sampler.rows().last + 1);
  if (setting.links || setting.steps > 1 || !setup.sampler.is_listed() || states_per_weight > most_states)
    return {};
  const WeightLaws laws = weight_laws(setup, most_states / states_per_weight);
  if (laws.empty()) return {};

  std::vector<WeightKind> kinds;
  double unweighted = 0;
  double busy_weights = 0;
  for (auto [weight, law] : laws) {
    for (Count j = 0; j < setting.s; ++j) step_back(law, setting.theta);
    if (weight == 0) unweighted = law[0];
    if (weight == 0 || law[0] == 0) continue;
    kinds.push_back({law[0], weight});
    busy_weights += std::min(1.0, N * law[0]);
  }
  // Compares the binomial draws of a step with the work of drawing each β-node, in measured proportions. The
  // inputs that occur span about six standard deviations. Seeded results depend on this choice.
  const double busy_states =
      busy_weights * std::min(states_per_weight, s * (2 + 6 * std::sqrt(s * setting.theta)));
  if (busy_states + static_cast<double>(kinds.size()) / 4 > 100 + N * (1 + s * setting.theta / 4)) return {};

  const auto counted = std::make_shared<const CountedTrials>(setup, laws, std::move(kinds), unweighted);
  const auto run = [counted](Range trials, std::span<Count> tallies) {
    counted->run(trials, Tallies(tallies));
  };
  return Method::in_law(run, counted->seconds(), 0);
}

}  // namespace antiphon::detail
