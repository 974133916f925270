#pragma once

#include "antiphon/execution.hpp"
#include "antiphon/setting.hpp"

namespace antiphon::detail {

/// An upper bound on the efficient rule's error, for M > s and outputs that are discrete or normal. It adds
/// up, over r and over the subsets to drop, the chance that some rival wins, and so it may exceed 1.
double efficient_upper(const Channel& channel, const Setting& setting, const Execution& execution);

}  // namespace antiphon::detail
