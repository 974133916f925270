#pragma once

#include <cstddef>
#include <ranges>

#include "antiphon/execution.hpp"
#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

template <class Body>
void nest_loops(const Body& body) {
  body();
}

template <class Body, class List, class... Lists>
void nest_loops(const Body& body, const List& outer, const Lists&... inner) {
  const auto step = [&](const auto& item) {
    nest_loops([&](const auto&... items) { body(item, items...); }, inner...);
  };
  if constexpr (std::ranges::range<List>) {
    for (const auto& item : outer) step(item);
  } else {
    outer.for_each(step);
  }
}

/// Calls `visit(part, a, b, …)` for each combination of one item from each list, the last list varying
/// fastest. A list is a container, Channels or Points, and `part` is the execution for that one call.
/// More than `max_rows` combinations are refused before the first.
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
