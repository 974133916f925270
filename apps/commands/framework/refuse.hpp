#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "antiphon/exceptions.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon::commands {

/// The most rows of one table, and so the most values in one list.
inline constexpr Count max_rows = 20'000'000;

/// Throws InvalidInput with the formatted message.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InvalidInput(fmt::format(message, std::forward<Args>(args)...));
}

/// Throws LimitExceeded past `max_rows`. The count is a double so that a product of sizes cannot overflow.
inline void check_rows(double count, std::string_view what = "rows") {
  if (count <= static_cast<double>(max_rows)) return;
  throw LimitExceeded(fmt::format("{:.13g} {} are more than the limit of {}", count, what, max_rows));
}

}  // namespace antiphon::commands
