#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "antiphon/check.hpp"
#include "simulate/evidence.hpp"

namespace antiphon::detail {

/// How trials used networks.
enum class NetworkUse {
  fresh,       ///< one for each trial
  by_network,  ///< reused, and counted apart
  pooled,      ///< reused, and counted together
  own_matrix,
};

/// The runs of one setting and use of networks, added up.
struct Sample {
  Channel channel;
  /// Equal for samples whose settings differ in their thresholds alone.
  std::size_t sweep;
  NetworkUse use;
  NetworkCounts counts{};
  /// The share of the trials in which the decoder failed but maximum likelihood may not have.
  double doubtful = 0;
  /// See `NetworkCounts::inflation`.
  double inflation = 1;
  Finding finding{};

  const Setting& setting() const { return finding.total.setting; }
  double trials() const { return static_cast<double>(counts.trials); }
  double rate() const { return static_cast<double>(counts.errors) / trials(); }

  /// Whether it can be held against the average network.
  bool is_testable() const {
    return counts.trials > 0 &&
           (use == NetworkUse::fresh || (use == NetworkUse::by_network && counts.networks > 1));
  }

  /// A guess at the true error within `finding.expected`.
  double likely_error() const;

  /// What the same trials would say if this share of them had failed.
  Evidence evidence(double share) const;

  /// The two-sided p-value of its errors, or of another share of errors in the same trials, under the
  /// likeliest error probability in the bracket.
  double p_value(Bracket expected) const { return p_value(expected, rate()); }
  double p_value(Bracket expected, double share) const;

  /// Whether twice or half of any error probability in the bracket would give a p-value within `level`.
  bool sees_factor_of_two(Bracket expected, double level) const;

  /// Whether the bracket is so wide, beside the scatter of `rate`, that a narrower one would tell more.
  bool is_blurred_by(Bracket expected) const;
};

/// Throws InvalidInput unless the run can be checked against this channel.
void require_valid(const Run& run, const Channel& channel);

/// Adds up the runs, counting no seeded trial twice.
std::vector<Sample> gather(std::span<const Run> runs);

/// Tells each inconclusive sample what would decide it. The samples differ in their thresholds alone, and
/// `level` is the p-value that rejects one.
void advise(std::span<Sample* const> samples, double level, const Execution& execution);

/// Tells each inconsistent sample of one file which common mistakes fit all the samples of that file, of
/// which one at least is inconsistent. Each mistake may take `budget` seconds of simulation.
void name_likely_mistakes(std::span<Sample* const> samples, double budget, const Execution& execution);

}  // namespace antiphon::detail
