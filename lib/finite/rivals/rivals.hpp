#pragma once

#include "antiphon/bracket.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/setting.hpp"
#include "numerics/effort.hpp"

/// The one-step error of the efficient and winner rules. Both pick the set of s nodes with the best score,
/// and so both fail when a rival set beats the excited one. `docs/error-bounds.md` describes the method.
namespace antiphon::detail {

/// Bounds on the error, for a valid setting with independent links and a known s.
Bracket rival_error(const Channel& channel, const Setting& setting, const Execution& execution);

/// With precise effort, the upper bound of `rival_error`. With rough effort, a cheap and smooth estimate
/// of the error, which may be off by a factor of a few.
double rival_upper(const Channel& channel, const Setting& setting, Effort effort, const Execution& execution);

/// Throws LimitExceeded for an s past `max_efficient_excited` under the efficient rule.
void require_rival_size(const Setting& setting);

}  // namespace antiphon::detail
