#pragma once

#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"

/// Capacities of a channel that was estimated from counts (an extension of the paper).
///
/// Sampling noise looks like information, so the plain capacity is too high on average. These estimates
/// remove that bias by the jackknife, after pooling outputs that were seen too rarely; docs/few-trials.md has
/// the method. The same counts always give the same figures. A channel without counts throws InvalidInput.
namespace antiphon {

/// An estimate of the capacity of the channel that the trials came from, in nats per β-node.
struct Estimate {
  double debiased = 0;  ///< at least 0
  /// Two of these on either side cover the truth in about 95% of experiments or more. It allows for the
  /// scatter between experiments, for the bias that may remain, and for outputs that were never seen.
  double standard_error = 0;
};

/// Whether the channel's rows are frequencies with known numbers of trials.
ANTIPHON_API bool has_counts(const Channel& channel) noexcept;

/// The channel that has these frequencies as its exact probabilities. Any other channel is returned as it is.
ANTIPHON_API Channel without_counts(const Channel& channel);

/// The estimate that stands beside `capacity`.
ANTIPHON_API Estimate debiased_capacity(const Channel& channel, InputLaw law, Rule rule = Rule::efficient);

/// The same at many points, which are given as for `capacity`.
ANTIPHON_API void debiased_capacity(const Channel& channel, std::span<const Count> s,
                                    std::span<const double> load, std::span<Estimate> estimates,
                                    Rule rule = Rule::efficient, const Execution& execution = {});

/// The estimate that stands beside `optimum`. It allows for θ having been chosen on the same trials.
ANTIPHON_API Estimate debiased_optimum(const Channel& channel, Count s, Rule rule = Rule::efficient);

/// The same for each s; the two spans have the same length.
ANTIPHON_API void debiased_optimum(const Channel& channel, std::span<const Count> s,
                                   std::span<Estimate> estimates, Rule rule = Rule::efficient,
                                   const Execution& execution = {});

/// The estimate that stands beside `shannon_capacity`.
ANTIPHON_API Estimate debiased_shannon_capacity(const Channel& channel, Count s);

/// The same for each s; the two spans have the same length.
ANTIPHON_API void debiased_shannon_capacity(const Channel& channel, std::span<const Count> s,
                                            std::span<Estimate> estimates, const Execution& execution = {});

}  // namespace antiphon
