#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string_view>
#include <utility>

#include "antiphon/exceptions.hpp"
#include "antiphon/input_law.hpp"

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

inline void require_same_length(std::string_view name, std::size_t given, std::size_t results) {
  require(given == results, "{} values of {} do not match {} results", given, name, results);
}

/// Does the work for one item of a list. If it is refused for its size, the message begins "name = value: ".
template <class Value, class Work>
auto naming_item(std::string_view name, Value value, Work work) {
  try {
    return work();
  } catch (const LimitExceeded& refusal) {
    const bool is_limit = name == "s" && value == static_cast<Value>(infinite);
    throw LimitExceeded(
        fmt::format("{} = {}: {}", name, is_limit ? "inf" : fmt::format("{}", value), refusal.what()));
  }
}

}  // namespace antiphon::detail
