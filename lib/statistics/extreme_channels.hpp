#pragma once

#include <optional>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/rule.hpp"
#include "statistics/counts.hpp"

namespace antiphon::detail {

/// The share of experiments in which the true neuron's error lies between those of its two extreme channels.
inline constexpr double confidence_from_counts = 0.95;

/// The channel that is as bad for this rule and input law as the counts allow, at every N, M and threshold.
/// Empty if they allow one that the rule can learn nothing from. docs/few-trials.md has the method.
std::optional<Channel> least_favourable(const CountTable& counts, Rule rule, Binomial law,
                                        const Execution& execution);

/// The one that is as good as they allow. Empty if they allow a noiseless one.
std::optional<Channel> most_favourable(const CountTable& counts, Rule rule, Binomial law,
                                       const Execution& execution);

}  // namespace antiphon::detail
