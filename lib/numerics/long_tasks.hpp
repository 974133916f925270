#pragma once

#include <cstddef>

#include "numerics/cancellation.hpp"
#include "numerics/parallel.hpp"

namespace antiphon::detail {

/// As `for_each_task`, for tasks that may each run too long to wait for. It calls task(i, part), where `part`
/// reports the task's progress and passes on an interruption. A lone task gets all the threads.
template <class Task>
void for_each_long_task(std::size_t count, const Execution& execution, Task task) {
  const Cancellation cancellation(execution);
  for_each_task(count, cancellation.execution(), [&](std::size_t i) {
    const auto share = [&](std::size_t tasks) {
      return static_cast<double>(tasks) / static_cast<double>(count);
    };
    Execution part = part_of(cancellation.execution(), share(i), share(i + 1));
    if (count > 1) part.threads = 1;
    task(i, part);
  });
}

}  // namespace antiphon::detail
