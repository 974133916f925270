#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "antiphon/network.hpp"
#include "antiphon/setting.hpp"
#include "finite/scores.hpp"
#include "network/decoder/decoder.hpp"
#include "network/output_sampler.hpp"
#include "numerics/parallel.hpp"
#include "simulate/runner.hpp"

namespace antiphon::detail {

/// The levels from `first` up to before `end`. The *safe* ones are those at which a trial has kept its
/// pattern so far: they lie above every unexcited x_j, and not above any excited one.
struct LevelRange {
  std::size_t first;
  std::size_t end;

  bool empty() const { return first >= end; }
};

/// A view of the numbers that trials count.
class Tallies {
 public:
  enum Quantity : std::size_t {
    kept,          ///< trials without an error
    unproved,      ///< errors that maximum likelihood might not have made
    lost_ties,     ///< errors in which the answer tied with the excited set
    excited,       ///< nodes, summed over the trials
    found,         ///< excited nodes that the first step called excited
    false_alarms,  ///< other nodes that it called excited
    quantities
  };

  explicit Tallies(std::span<Count> cells) : cells_(cells) {}

  static std::size_t size(std::size_t levels) { return (levels + 1) * quantities; }

  /// Adds to a quantity at a range of levels. Cells hold the change from the level below.
  void add(Quantity quantity, LevelRange levels, Count amount = 1) const {
    if (levels.empty()) return;
    cells_[levels.first * quantities + quantity] += amount;
    cells_[levels.end * quantities + quantity] -= amount;
  }

 private:
  std::span<Count> cells_;
};

/// What all the trials of a run share.
struct TrialSetup {
  Setting setting;
  OutputSampler sampler;
  std::optional<Scores> scores;        ///< unless the rule is the efficient one
  std::optional<DecoderPlan> decoder;  ///< if it is, and more than one node may be excited
  /// The least sum of scores that fires at each threshold, in increasing order. The rules without thresholds
  /// have the one level 0, which a rival reaches by beating an excited node.
  std::vector<double> levels;
  std::uint64_t seed;
  const Cancellation& cancellation;

  LevelRange all_levels() const { return {0, levels.size()}; }

  /// How many levels x reaches.
  std::size_t reached(double x) const { return std::ranges::upper_bound(levels, x) - levels.begin(); }

  /// What an outcome adds to the score of a linked α-node. Under the efficient rule, which has such scores
  /// only at s = 1, it is infinite where the outcome demands or forbids a link.
  double weight(double outcome) const { return scores ? (*scores)(outcome) : sampler.log_ratio(outcome); }

  /// Turns outcomes into their weights.
  void weigh(std::span<double> outcomes) const {
    if (scores && sampler.is_normal()) return;
    if (sampler.draws_bits()) {
      const std::array weights{weight(0), weight(1)};
      for (double& outcome : outcomes) outcome = weights[outcome > 0 ? 1 : 0];
    } else {
      for (double& outcome : outcomes) outcome = weight(outcome);
    }
  }
};

/// A way to run the trials, with rough estimates of what it takes. No count depends on those. It refers to
/// the set-up that it was made for.
struct Method {
  MakeNetwork make{};
  bool literal = true;
  double trial_seconds = 0;
  Count per_task = 1;
  double trial_bytes = 0;
  double network_bytes = 0;

  /// For trials that build no network.
  static Method in_law(const RunTrials& run, double seconds, double bytes) {
    return {[run](Count) { return run; }, false, seconds, trials_per_task(seconds), bytes};
  }
};

/// Trials on built networks, step by step as in the paper, with no formula of the theory. They run on
/// `network` if there is one, and otherwise on a new random one every `trials_per_network` trials. A setting
/// whose network or trial is too large is refused.
Method literal_trials(const TrialSetup& setup, const std::optional<Network>& network,
                      Count trials_per_network);

/// Trials on fresh networks that are never built, for a known s and no decoder. The first draws only counts
/// of β-nodes, and the second draws each β-node. There is none where the next, or building, is quicker or the
/// only way.
std::optional<Method> counted_trials(const TrialSetup& setup);
std::optional<Method> drawn_trials(const TrialSetup& setup);

}  // namespace antiphon::detail
