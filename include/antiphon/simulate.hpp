#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "antiphon/bracket.hpp"
#include "antiphon/channel.hpp"
#include "antiphon/decode.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/network.hpp"
#include "antiphon/setting.hpp"

/// Monte Carlo estimates of the error probability.
///
/// A trial excites a random set of α-nodes and runs rules (9)–(12), or another rule in place of (12), for
/// `Setting::steps` steps on one network. It is an error if the set ever changes. Every method here has
/// exactly that law, up to the rounding of doubles, and the efficient rule is that of decode.hpp. Counts
/// depend on the seed, and not on the threads, the vector instructions or the other thresholds in a list.
namespace antiphon {

/// The most that one trial on a built network may take: N × steps outputs, and N × M × steps links.
inline constexpr Count max_trial_outputs = 1'000'000'000;
inline constexpr Count max_trial_links = 10'000'000'000'000;

/// The most counts that one call returns: thresholds, times networks if each is listed.
inline constexpr Count max_error_counts = 1'000'000;

/// Part `index` of `count`, numbered from 1. The parts of a run hold consecutive trials and add up to it.
struct Shard {
  Count index = 1;
  Count count = 1;
};

/// Which trials to run, and how.
struct Experiment {
  Count trials = 10'000;  ///< of all the shards together: 1 to `max_trials`
  std::uint64_t seed = default_seed;
  /// Build every network, even where a fresh one could be sampled without that.
  bool literal = false;
  /// Trial t runs on network t / `trials_per_network`.
  Count trials_per_network = 1;
  /// The one network of all the trials, in place of random ones. It has the setting's M and N; θ is not used.
  std::optional<Network> network{};
  /// Count each network apart.
  bool each_network = false;
  Shard shard{};
};

/// The errors in consecutive trials.
struct ErrorCount {
  std::optional<double> threshold{};  ///< under the neuronal and separate rules
  std::optional<Count> network{};     ///< from 0, with `Experiment::each_network`
  bool literal = false;               ///< whether networks were built
  Count first_trial = 0;
  Count trials = 0;
  /// Under the efficient rule these are our decoder's, which bound those of maximum likelihood from above.
  Count errors = 0;
  /// Those of the errors in which the answer or another set was shown to be at least as likely as the excited
  /// one. They bound the errors of maximum likelihood from below. Under the other rules they are all.
  Count errors_lower = 0;
  /// On built networks, the shares of excited and of unexcited nodes that the first step called wrongly.
  std::optional<double> miss{};
  std::optional<double> false_alarm{};
  /// On built networks, the errors in which the answer scored exactly as well as the excited set.
  std::optional<Count> lost_ties{};
  /// A 95% interval, from the lower end for `errors_lower` to the upper end for `errors`.
  /// Exact for independent trials, and for the trials of one network as a statement about that network. Over
  /// several reused networks it is for the average network, allows for their spread, and is approximate.
  Bracket interval{};

  /// The share of errors; NaN without trials.
  double error() const { return static_cast<double>(errors) / static_cast<double>(trials); }
};

/// An interruption, with the counts of the trials that had finished. Those are the first of the run.
class ANTIPHON_API SimulationInterrupted : public Interrupted {
 public:
  explicit SimulationInterrupted(std::vector<ErrorCount> finished)
      : finished_(std::make_shared<const std::vector<ErrorCount>>(std::move(finished))) {}

  const std::vector<ErrorCount>& finished() const noexcept { return *finished_; }

 private:
  std::shared_ptr<const std::vector<ErrorCount>> finished_;
};

/// The capacity of the setting's rule at its s and its density of links, in nats per β-node: the `rate` below
/// which the error vanishes as M grows. With L links it takes θ = L/N, and with a prevalence p it takes the
/// input of M nodes that are each excited and linked with chance pθ. It is NaN for the neuronal and winner
/// rules with fixed links, whose capacity is higher than with independent ones.
ANTIPHON_API double capacity(const Channel& channel, const Setting& setting);

/// A rough estimate of the seconds that one trial takes on one core, from the sizes alone. It runs no trial,
/// and refuses whatever `simulate` would refuse.
ANTIPHON_API double trial_seconds(const Channel& channel, const Setting& setting,
                                  const Experiment& experiment);

/// The counts at each threshold in turn, all from the same trials, and under each those of the networks if
/// they are counted apart. Without `thresholds` it takes the setting's own, or else the best of
/// `error_probability`, with any counts taken as exact. A pilot run chooses it on a given network, and where
/// the theory does not cover the `links` or a `prevalence`.
ANTIPHON_API std::vector<ErrorCount> simulate(const Channel& channel, const Setting& setting,
                                              std::span<const double> thresholds,
                                              const Experiment& experiment, const Execution& execution = {});

/// The one count of a setting, with all its networks pooled.
ANTIPHON_API ErrorCount simulate(const Channel& channel, const Setting& setting,
                                 const Experiment& experiment = {}, const Execution& execution = {});

}  // namespace antiphon
