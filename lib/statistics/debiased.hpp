#pragma once

#include <functional>
#include <span>

#include "antiphon/debiased.hpp"
#include "antiphon/execution.hpp"
#include "statistics/counts.hpp"

namespace antiphon::detail {

/// Fills one measure of information, which is never negative, for each of some points.
using Statistic = std::function<void(const Channel&, std::span<double>, const Execution&)>;

/// Whether a rule gives each output a weight of its own, so that noise in any cell looks like information.
/// The other rules only add up the outputs' values.
inline bool tells_outputs_apart(Rule rule) { return rule == Rule::efficient || rule == Rule::separate; }

/// The statistic less the part of its bias that falls as 1/trials. That is nearly all of the bias if the
/// table is pooled, or if the statistic does not tell outputs apart.
void jackknife(const CountTable& counts, const Statistic& statistic, std::span<Estimate> estimates,
               const Execution& execution);

/// The estimate for any table, of a statistic that belongs to this rule.
void debias(const CountTable& counts, Rule rule, const Statistic& statistic, std::span<Estimate> estimates,
            const Execution& execution);

}  // namespace antiphon::detail
