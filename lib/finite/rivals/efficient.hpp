#pragma once

#include "antiphon/execution.hpp"
#include "antiphon/setting.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// The best bounds on the efficient rule's one-step error, for M > s.
/// With rough effort the upper one is only an estimate of that bound.
double efficient_upper(const Channel& channel, const Setting& setting, Effort effort,
                       const Execution& execution);
double efficient_lower(const Channel& channel, const Setting& setting, const Execution& execution);

/// 1 − 1/C(M, s): the error of a guess.
double guessing_error(const Setting& setting);

/// Throws LimitExceeded for an s past `max_efficient_excited`.
void require_efficient_size(const Setting& setting);

}  // namespace antiphon::detail
