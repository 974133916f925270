#pragma once

#include <span>
#include <vector>

#include "antiphon/simulate.hpp"

/// What a check holds runs against. A channel from counts is taken as its frequencies. Budgets are in the
/// seconds of `trial_seconds`, never of a clock, so that findings are the same on every machine.
namespace antiphon::detail {

/// The theory's bounds for each valid setting, or 0 and 1 where the theory has none.
std::vector<Bracket> theory_bounds(const Channel& channel, std::span<const Setting> settings,
                                   const Execution& execution);

/// Our own experiment at each threshold, with as many of the wanted trials as fit the budget, on whole
/// networks. Empty if that is hardly any.
std::vector<ErrorCount> own_trials(const Channel& channel, const Setting& setting,
                                   std::span<const double> thresholds, Experiment experiment, double wanted,
                                   double budget, const Execution& execution);

/// The part of the bounds that the count leaves open, with this chance of missing the truth on either side.
Bracket narrowed(Bracket bounds, const ErrorCount& count, double tail);

}  // namespace antiphon::detail
