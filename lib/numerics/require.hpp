#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "antiphon/exceptions.hpp"

namespace antiphon::detail {

/// Throws InvalidInput with the formatted message unless the condition holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) [[unlikely]] {
    throw InvalidInput(fmt::format(message, std::forward<Args>(args)...));
  }
}

inline void require_probability(std::string_view name, double value) {
  require(value >= 0 && value <= 1, "{} = {} is not a probability between 0 and 1", name, value);
}

/// Throws LimitExceeded unless amount ≤ limit. They are doubles so that a product of sizes cannot overflow.
inline void require_within_limit(std::string_view what, double amount, double limit) {
  if (!(amount <= limit)) [[unlikely]] {
    throw LimitExceeded(fmt::format("{} is {:.10g}, above the limit of {:.10g}", what, amount, limit));
  }
}

}  // namespace antiphon::detail
