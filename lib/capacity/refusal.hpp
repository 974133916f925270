#pragma once

#include <fmt/format.h>

#include <string_view>

#include "antiphon/exceptions.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon::detail {

/// Does the work for one item of a list. If it is refused for its size, the message begins "name = value: ".
template <class Value, class Work>
auto naming_item(std::string_view name, Value value, Work work) {
  try {
    return work();
  } catch (const LimitExceeded& refusal) {
    const bool is_limit = name == "s" && value == static_cast<Value>(infinite);
    throw LimitExceeded(
        fmt::format("{} = {}: {}", name, is_limit ? "inf" : fmt::to_string(value), refusal.what()));
  }
}

}  // namespace antiphon::detail
