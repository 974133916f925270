#pragma once

#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"

/// Capacities of a channel that was estimated from counts (an extension of the paper).
///
/// Sampling noise looks like information, so the plain capacity is too high on average. The jackknife over
/// the trials of each input level removes the part of that bias which falls as 1/trials, and gives a standard
/// error. The same counts always give the same figures. A channel without counts throws InvalidInput.
namespace antiphon {

/// An estimate of the capacity of the channel that the trials came from, in nats per β-node.
struct Estimate {
  double debiased = 0;  ///< the plain value less its estimated bias, and at least 0
  double standard_error = 0;
};

/// Whether the channel's rows are frequencies with known numbers of trials.
ANTIPHON_API bool has_counts(const Channel& channel) noexcept;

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

}  // namespace antiphon
