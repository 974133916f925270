#pragma once

#include <span>
#include <string>

#include "antiphon/debiased.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::commands {

/// Appends the two columns that stand beside `<stem>_nats` for a channel estimated from counts.
inline void add_estimates(Table& table, const std::string& stem, std::span<const Estimate> estimates) {
  Reals& debiased = table.reals(stem + "_debiased_nats");
  for (const Estimate& estimate : estimates) debiased.push_back(estimate.debiased);
  Reals& errors = table.reals(stem + "_stderr_nats");
  for (const Estimate& estimate : estimates) errors.push_back(estimate.standard_error);
}

}  // namespace antiphon::commands
