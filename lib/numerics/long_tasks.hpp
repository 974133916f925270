#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

#include "numerics/parallel.hpp"

namespace antiphon::detail {

/// As `for_each_task`, for tasks that may each run too long to wait for. It calls task(i, part), where `part`
/// reports the task's progress and passes on an interruption. A lone task gets all the threads.
template <class Task>
void for_each_long_task(std::size_t count, const Execution& execution, Task task) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> stopped = false;
  Execution shared{execution.threads};
  if (execution.keep_going) {
    shared.keep_going = [&](double done) {
      if (!stopped && std::this_thread::get_id() == caller && !execution.keep_going(done)) stopped = true;
      return !stopped;
    };
  }
  for_each_task(count, shared, [&](std::size_t i) {
    const auto share = [&](std::size_t tasks) {
      return static_cast<double>(tasks) / static_cast<double>(count);
    };
    Execution part = part_of(shared, share(i), share(i + 1));
    if (count > 1) part.threads = 1;
    task(i, part);
  });
}

}  // namespace antiphon::detail
