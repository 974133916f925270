#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "antiphon/channel.hpp"
#include "antiphon/debiased.hpp"
#include "antiphon/execution.hpp"

namespace antiphon::detail {

/// Fills one value for each of some points, from a channel.
using Statistic = std::function<void(const Channel&, std::span<double>, const Execution&)>;

/// The jackknife of a statistic that is never negative, over the trials behind a channel's rows.
void jackknife(const Channel& channel, const Statistic& statistic, std::span<Estimate> estimates,
               const Execution& execution);

}  // namespace antiphon::detail
