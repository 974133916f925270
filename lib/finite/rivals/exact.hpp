#pragma once

#include <optional>

#include "antiphon/bracket.hpp"
#include "antiphon/setting.hpp"

namespace antiphon::detail {

/// The exact one-step error of the efficient or winner rule at s = 1, if the rule gives the outputs at most
/// two scores and the sum is short enough.
std::optional<Bracket> single_excited_error(const Channel& channel, const Setting& setting);

}  // namespace antiphon::detail
