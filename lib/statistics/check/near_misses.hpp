#pragma once

#include <string>

#include "antiphon/execution.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon::detail {

/// Names the common mistakes under which the counts of an inconsistent sample would be unsurprising.
std::string near_misses(const Sample& sample, const Execution& execution);

}  // namespace antiphon::detail
