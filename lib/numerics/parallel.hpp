#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>

#include "antiphon/execution.hpp"

namespace antiphon::detail {

/// Runs task(0), …, task(count − 1), starting them in that order and reporting progress between them and
/// while the last ones end. After a failure or an interruption no further task starts. Those under way
/// finish, and then the exception of the lowest task is thrown, whatever the number of threads.
void for_each_task(std::size_t count, const Execution& execution,
                   const std::function<void(std::size_t)>& task);

/// The execution with no more threads than can each hold so many bytes within `most_bytes`, but at least one.
Execution within_memory(Execution execution, double bytes_per_thread, double most_bytes);

/// Lets an interruption reach work that goes on for long inside one task, on whichever thread.
class Cancellation {
 public:
  /// Made on the calling thread. The job then runs under `execution()`, to which any thread may report.
  explicit Cancellation(const Execution& execution) : caller_(execution), watched_(execution) {
    if (!execution.keep_going) return;
    watched_.keep_going = [this](double done) {
      if (std::this_thread::get_id() == thread_) ask(done);
      return !stopped_;
    };
  }

  const Execution& execution() const { return watched_; }

  /// Throws Interrupted once the caller has asked to stop.
  void throw_if_cancelled() const {
    if (!watched_.keep_going) return;
    if (std::this_thread::get_id() == thread_) watched_.keep_going(done_);
    if (stopped_) throw Interrupted();
  }

  /// The same within a few passes, for passes that may be quicker than the question.
  void throw_if_cancelled(std::int64_t pass) const {
    if (pass % 16 == 0) throw_if_cancelled();
  }

 private:
  /// Tasks end in any order, and the progress must not go back.
  void ask(double done) {
    done_ = std::max(done_, done);
    try {
      if (!stopped_) stopped_ = !caller_.keep_going(done_);
    } catch (...) {
      stopped_ = true;
      throw;
    }
  }

  const Execution& caller_;
  Execution watched_;
  std::thread::id thread_ = std::this_thread::get_id();
  double done_ = 0;
  std::atomic<bool> stopped_ = false;
};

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
