#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/bracket.hpp"
#include "antiphon/channel.hpp"
#include "antiphon/error.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/setting.hpp"

/// Tests the results of any simulator against the theory: an extension of the paper.
namespace antiphon {

/// The most runs in one file, and the most distinct settings in one check.
inline constexpr Count max_runs = 2'000'000;
inline constexpr Count max_checked_settings = 20'000;

/// What a simulator reported for one setting.
struct Run {
  std::optional<Channel> channel{};  ///< `check` needs one
  Setting setting{};                 ///< with its threshold, under a rule that has one
  Count trials = 0;
  Count errors = 0;
  /// Under the efficient rule, from a decoder that may miss the likeliest set: the trials in which maximum
  /// likelihood certainly failed too. Empty means that `errors` are those of maximum likelihood itself.
  std::optional<Count> errors_lower{};

  /// If not empty, the name of the one random network that all these trials ran on.
  std::string network{};
  /// Above 1 if networks were reused.
  Count trials_per_network = 1;
  /// If not empty, the name of a matrix that the user chose.
  std::string matrix{};

  /// Runs with the same setting, seed, `method` and network are the same trials where their numbers overlap.
  /// Without `first_trial` they start at 0, unless they have equal trials and unequal errors.
  std::optional<std::uint64_t> seed{};
  std::string method{};
  std::optional<Count> first_trial{};

  /// Runs with the same name here come from one simulator: a hint names a mistake only if it fits them all.
  std::string file{};
};

enum class Verdict {
  consistent,
  inconclusive,  ///< a factor of two in the error would not have been seen
  inconsistent,  ///< at 1% over all the findings together
};

/// The verdict's name as it is spelt above.
ANTIPHON_API std::string_view name(Verdict verdict) noexcept;

/// What the runs of one setting say.
struct Finding {
  /// The first of those runs, with the trials and errors of all.
  Run total{};
  /// How many reused networks were told apart, or 0.
  Count networks = 0;
  /// Trials that were left out because they had already been counted.
  Count repeated_trials = 0;
  /// As `ErrorCount::interval`; empty for counts pooled over reused networks.
  std::optional<Bracket> interval{};
  /// The error of the average network: the bounds of the theory, or, if `simulated_trials` is not 0,
  /// a confidence interval from that many trials within them. The p-value allows for its chance of missing.
  Bracket expected{};
  Count simulated_trials = 0;
  /// Two-sided, for this setting alone; empty where no test applies. It is never too small for independent
  /// trials, and approximate for reused networks.
  std::optional<double> p_value{};
  Verdict verdict = Verdict::inconclusive;
  /// The common mistakes that fit the whole file, or what would decide; empty for a consistent finding.
  std::string hint{};
};

/// One finding for each setting and way of using networks, in the order of their first runs. The same runs
/// always give the same findings. A channel from counts is taken as its frequencies.
ANTIPHON_API std::vector<Finding> check(std::span<const Run> runs, const Execution& execution = {});

/// What `read_runs` needs besides the file.
struct RunDefaults {
  /// For rows that name no rule.
  Rule rule = Rule::neuronal;
  /// Channels that rows may refer to by name. Any other name is given to `open_channel`, with `saturate`.
  std::vector<Channel> channels{};
  bool saturate = false;
};

/// The runs in a delimited file with the columns N, M, s, theta, threshold, trials and errors, and any others
/// that docs/check.md lists. A fault throws InvalidInput with the path, the line and the cause.
ANTIPHON_API std::vector<Run> read_runs(const std::filesystem::path& path, const RunDefaults& defaults = {},
                                        const Execution& execution = {});

/// The same from a stream. `name` stands for the path in messages.
ANTIPHON_API std::vector<Run> read_runs(std::istream& in, std::string name, const RunDefaults& defaults = {},
                                        const Execution& execution = {});

}  // namespace antiphon
