#pragma once

#include <cstddef>
#include <ranges>
#include <string>
#include <type_traits>

#include "antiphon/execution.hpp"
#include "antiphon/rule.hpp"
#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

/// Throws the refusal that is being handled, with `item` before its message unless that already names it.
[[noreturn]] void refuse_item(const std::string& item);

/// How a message names an item of a list, or "" where it cannot.
template <class List, class Item>
std::string item_name(const List& list, const Item& item) {
  if constexpr (requires { list.option; }) {
    const bool limit = std::is_integral_v<Item> && item == static_cast<Item>(infinite);
    return limit ? fmt::format("{} = inf", list.option) : fmt::format("{} = {}", list.option, item);
  } else if constexpr (std::is_same_v<Item, Rule>) {
    return fmt::format("{} rule", name(item));
  } else if constexpr (requires { item.channel.name(); }) {
    return std::string(item.channel.name());
  } else {
    return "";
  }
}

template <class Body>
void nest_loops(const Body& body) {
  body();
}

template <class Body, class List, class... Lists>
void nest_loops(const Body& body, const List& outer, const Lists&... inner) {
  const auto step = [&](const auto& item) {
    try {
      nest_loops([&](const auto&... items) { body(item, items...); }, inner...);
    } catch (const InvalidInput&) {
      refuse_item(outer.size() > 1 ? item_name(outer, item) : "");
    }
  };
  if constexpr (std::ranges::range<List>) {
    for (const auto& item : outer) step(item);
  } else {
    outer.for_each(step);
  }
}

/// Calls `visit(part, a, b, …)` for each combination of one item from each list, the last list varying
/// fastest. A list is a container, Channels or Points, and `part` is the execution for that one call.
/// More than `max_rows` combinations are refused before the first, and any other refusal names the channel,
/// the rule and the items of Named lists at which it arose.
template <class Visit, class... Lists>
void for_each_combination(const Execution& execution, const Visit& visit, const Lists&... lists) {
  const double count = (static_cast<double>(lists.size()) * ...);
  check_rows(count);
  double done = 0;
  nest_loops(
      [&](const auto&... items) {
        report_progress(execution, done / count);
        visit(part_of(execution, done / count, (done + 1) / count), items...);
        ++done;
      },
      lists...);
}

}  // namespace antiphon::commands
