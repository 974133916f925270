#include "simulate/in_law/in_law.hpp"

#include <cmath>
#include <memory>

#include "antiphon/network.hpp"
#include "network/streams.hpp"
#include "numerics/require.hpp"
#include "simulate/in_law/fixed_links.hpp"
#include "simulate/in_law/link_counts.hpp"
#include "simulate/in_law/rivals.hpp"

namespace antiphon::detail {
namespace {

/// The lowest score among the excited nodes, and how many have it.
struct Weakest {
  double score = HUGE_VAL;
  Count ties = 0;

  void add(double other) {
    if (other < score) *this = {other, 0};
    if (other == score) ++ties;
  }
};

/// Applies a step's weakest excited node: to the thresholds, or as the bar that a rival has to pass.
void apply(const TrialSetup& setup, Weakest weakest, Response& response, Safe& safe, Random& random) {
  if (has_threshold(setup.setting.rule)) {
    safe.end = std::min(safe.end, setup.reached(weakest.score));
  } else {
    // Tied nodes draw lots, and a tied rival wins if it draws above the lowest excited one.
    response.bar = weakest.score;
    response.tie_chance = std::pow(random.uniform(), 1 / static_cast<double>(weakest.ties));
  }
}

Safe face_rivals(const TrialSetup& setup, std::span<const Response> steps, Safe safe, Random& random) {
  const Setting& setting = setup.setting;
  return {levels_reached(steps, setting.M - setting.s, setting.theta, std::span(setup.levels).first(safe.end),
                         random),
          safe.end};
}

/// The neuronal rule where one output has a positive weight and the others none. Given the number m of
/// β-nodes with that output a rival's links to them are Binomial(m, θ), so one uniform number settles every
/// threshold.
class FalseAlarms {
 public:
  FalseAlarms(const TrialSetup& setup, LinkCounts::Kind kind) : setup_(setup), weight_(kind.weight) {
    const Range likely = likely_counts(setup.setting.N, kind.probability);
    if (static_cast<double>(likely.size()) * static_cast<double>(setup.levels.size()) > most_tabulated)
      return;
    tabulated_ = likely;
    for (Count m = likely.first; m <= likely.last; ++m) {
      for (const double level : setup.levels) table_.push_back(chance(m, level));
    }
  }

  std::size_t levels_reached(Count m, Random& random) const {
    const double u = random.uniform();
    const std::vector<double>& levels = setup_.levels;
    if (!tabulated_.contains(m)) {
      const auto fires = [&](double level) { return u < chance(m, level); };
      return static_cast<std::size_t>(std::partition_point(levels.begin(), levels.end(), fires) -
                                      levels.begin());
    }
    const double* const row = &table_[static_cast<std::size_t>(m - tabulated_.first) * levels.size()];
    return static_cast<std::size_t>(
        std::partition_point(row, row + levels.size(), [&](double p) { return u < p; }) - row);
  }

 private:
  /// A table of this size takes about 20 ms.
  static constexpr double most_tabulated = 50'000;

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

/// Trials of one step, from counts of β-nodes.
class CountedTrials {
 public:
  CountedTrials(const TrialSetup& setup, LinkCounts counts) : setup_(setup), counts_(std::move(counts)) {
    const auto& kinds = counts_.kinds();
    if (has_threshold(setup.setting.rule) && kinds.size() == 1 && kinds[0].weight > 0)
      false_alarms_.emplace(setup, kinds[0]);
  }

  double seconds() const { return counts_.seconds() + (false_alarms_ ? 0 : 1e-6); }

  void operator()(Range trials, std::span<Count> tallies) const {
    Response response;
    LinkCounts::Progress progress;
    for (Count number = trials.first; number <= trials.last; ++number) {
      Random random = stream(setup_.seed, Stream::trial_in_law, number);
      counts_.draw_groups(random, response.groups);
      Tallies(tallies).add(Tallies::kept, run(response, progress, random));
    }
  }

 private:
  Safe run(Response& response, LinkCounts::Progress& progress, Random& random) const {
    Safe safe = setup_.all_levels();
    if (false_alarms_)
      safe.first = false_alarms_->levels_reached(static_cast<Count>(response.groups[0].size), random);
    if (safe.empty()) return safe;
    const double needed = has_threshold(setup_.setting.rule) ? setup_.levels[safe.first] : -HUGE_VAL;
    Weakest weakest;
    counts_.begin(response.groups, progress);
    for (Count j = 0; j < setup_.setting.s; ++j) {
      weakest.add(counts_.draw_score(response.groups, progress, random));
      if (weakest.score < needed) return {};
    }
    apply(setup_, weakest, response, safe, random);
    if (false_alarms_) return safe;
    std::erase_if(response.groups, [](const Group& group) { return group.size == 0; });
    return face_rivals(setup_, {&response, 1}, safe, random);
  }

  const TrialSetup& setup_;
  LinkCounts counts_;
  std::optional<FalseAlarms> false_alarms_;
};

/// Trials that draw the excited nodes' links and every β-node's output.
class DrawnTrials {
 public:
  explicit DrawnTrials(const TrialSetup& setup) : setup_(setup), link_(setup.setting.theta) {}

  /// The lists of the excited links, and for each step its outcomes, groups and tilt.
  static double bytes(const Setting& setting) {
    const auto s = static_cast<double>(setting.s);
    return 64 * s +
           static_cast<double>(setting.N) *
               (24 + 8 * s * setting.theta + 36 * static_cast<double>(setting.steps)) +
           200 * static_cast<double>(setting.steps);
  }

  void operator()(Range trials, std::span<Count> tallies) const {
    for (Count number = trials.first; number <= trials.last; ++number) {
      Random random = stream(setup_.seed, Stream::trial_in_law, number);
      Tallies(tallies).add(Tallies::kept, run(random));
    }
  }

 private:
  Safe run(Random& random) const {
    const Setting& setting = setup_.setting;
    std::vector<Count> inputs(static_cast<std::size_t>(setting.N));
    LinkLists excited;
    BitRow row(words_for(setting.N));
    std::vector<Node> linked(inputs.size() + BitMatrix::list_slack);
    for (Count j = 0; j < setting.s; ++j) {
      link_.fill_row(row, setting.N, random);
      const auto count = static_cast<std::ptrdiff_t>(list_ones(row, linked.data()));
      excited.links.insert(excited.links.end(), linked.begin(), linked.begin() + count);
      excited.end_row();
    }
    for (const Node k : excited.links) ++inputs[k];
    Safe safe = setup_.all_levels();
    std::vector<Response> steps;
    while (std::ssize(steps) < setting.steps && !safe.empty()) {
      setup_.cancellation.throw_if_cancelled(std::ssize(steps) + 1);
      std::vector<double> weights = setup_.sampler.draw(inputs, random);
      setup_.weigh(weights);
      Response& response = steps.emplace_back(group_weights(weights, setup_.sampler.is_normal()));
      Weakest weakest;
      for (std::size_t j = 0; j < excited.rows(); ++j) weakest.add(response.score(excited[j]));
      apply(setup_, weakest, response, safe, random);
    }
    return face_rivals(setup_, steps, safe, random);
  }

  const TrialSetup& setup_;
  BernoulliBits link_;
};

/// Below this many α-nodes, building them all is quicker than drawing the outputs one by one.
Count fewest_worth_skipping(const TrialSetup& setup) { return setup.sampler.draws_bits() ? 5000 : 500; }

}  // namespace

std::optional<Method> trials_in_law(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  if (setup.decoder || setting.prevalence) return {};
  if (setting.links) return fixed_links_in_law(setup);
  if (setting.steps == 1) {
    if (std::optional<LinkCounts> counts = LinkCounts::prepare(setup)) {
      const auto trials = std::make_shared<const CountedTrials>(setup, std::move(*counts));
      return Method::in_law([trials](Range range, std::span<Count> tallies) { (*trials)(range, tallies); },
                            trials->seconds(), 0);
    }
  }
  const auto N = static_cast<double>(setting.N);
  const auto s = static_cast<double>(setting.s);
  const double bytes = DrawnTrials::bytes(setting);
  if (setting.M < fewest_worth_skipping(setup)) return {};
  if (bytes > max_network_bytes && BitMatrix::bytes(setting.M, setting.N) <= max_network_bytes) return {};
  require_within_limit("the size in bytes of one trial's outputs and excited links", bytes,
                       max_network_bytes);
  require_within_limit("the size in bytes of the excited part of a network", N * s / 8, max_network_bytes);
  // Measured: 60 ns for each output, and 3 ns for each excited link.
  const double seconds =
      1e-9 * N * static_cast<double>(setting.steps) * (60 + s * (0.05 + 3 * setting.theta)) + 1e-7 * s;
  return Method::in_law(DrawnTrials(setup), seconds, bytes);
}

}  // namespace antiphon::detail
