#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon::commands {

/// The most rows of one table, and so the most values in one list.
inline constexpr Count max_rows = 20'000'000;

/// Throws InvalidInput, or a kind of it, with the formatted message.
template <class Refusal = InvalidInput, class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Refusal(fmt::format(message, std::forward<Args>(args)...));
}

/// Throws the refusal again, with those of the items before its message that it does not name already.
[[noreturn]] inline void refuse_at(const std::vector<std::string>& items, const InvalidInput& refusal) {
  const std::string_view message = refusal.what();
  std::string place;
  for (const std::string& item : items) {
    if (message.find(item) == std::string_view::npos) place += item + ": ";
  }
  if (dynamic_cast<const LimitExceeded*>(&refusal) != nullptr) throw LimitExceeded(place.append(message));
  throw InvalidInput(place.append(message));
}

/// Throws LimitExceeded past `max_rows`. The count is a double so that a product of sizes cannot overflow.
inline void check_rows(double count, std::string_view what = "rows") {
  if (count > max_rows)
    refuse<LimitExceeded>("{:.13g} {} are more than the limit of {}", count, what, max_rows);
}

}  // namespace antiphon::commands
