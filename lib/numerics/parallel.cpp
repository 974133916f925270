#include "numerics/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// Hands out tasks in order and keeps the failure of the lowest.
class TaskQueue {
 public:
  TaskQueue(std::size_t count, const std::function<void(std::size_t)>& task) : count_(count), task_(task) {}

  void drain(const Execution& execution) {
    for (std::size_t i = next_++; i < count_; i = next_++) {
      attempt(i, [&] {
        task_(i);
        report_progress(execution, share(++finished_));
      });
    }
  }

  /// What each further thread runs.
  void help() {
    drain({});
    const std::scoped_lock lock(mutex_);
    ++idle_helpers_;
    helper_is_idle_.notify_one();
  }

  /// Goes on asking the caller, since only this thread can pass an interruption on to a long task.
  void wait_for(std::size_t helpers, const Execution& execution) {
    constexpr std::chrono::milliseconds pause{20};
    const auto all_are_idle = [&] {
      std::unique_lock lock(mutex_);
      return helper_is_idle_.wait_for(lock, pause, [&] { return idle_helpers_ == helpers; });
    };
    attempt(count_, [&] {
      while (execution.keep_going && !all_are_idle()) report_progress(execution, share(finished_));
    });
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  double share(std::size_t tasks) const { return static_cast<double>(tasks) / static_cast<double>(count_); }

  template <class Work>
  void attempt(std::size_t task, Work work) {
    try {
      work();
    } catch (...) {
      next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (!failure_ || task < failed_task_) {
        failure_ = std::current_exception();
        failed_task_ = task;
      }
    }
  }

  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  std::mutex mutex_;
  std::condition_variable helper_is_idle_;
  std::size_t idle_helpers_ = 0;
  std::exception_ptr failure_;
  std::size_t failed_task_ = 0;
};

/// A batch system gives a job only some of the machine's cores.
int available_cores() {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int thread_count(std::size_t tasks, int wanted) {
  if (wanted == 1 || tasks <= 1) return 1;
  const int cores = available_cores();
  const int threads = wanted == 0 ? cores : std::min(wanted, cores);
  return static_cast<int>(std::min(tasks, static_cast<std::size_t>(threads)));
}

}  // namespace

void for_each_task(std::size_t count, const Execution& execution,
                   const std::function<void(std::size_t)>& task) {
  require(execution.threads >= 0, "threads = {} is negative; 0 means one for each core", execution.threads);
  TaskQueue queue(count, task);
  const int threads = thread_count(count, execution.threads);
  // No thread outlives the call, so a process may fork between calls.
  std::vector<std::thread> helpers;
  helpers.reserve(static_cast<std::size_t>(threads - 1));
  try {
    for (int i = 1; i < threads; ++i) helpers.emplace_back([&queue] { queue.help(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result
  }
  queue.drain(execution);
  if (!helpers.empty()) queue.wait_for(helpers.size(), execution);
  for (std::thread& helper : helpers) helper.join();
  queue.rethrow_failure();
}

Execution within_memory(Execution execution, double bytes_per_thread, double most_bytes) {
  const double room = std::max(most_bytes / (1 + bytes_per_thread), 1.0);
  if (room < (execution.threads == 0 ? available_cores() : execution.threads))
    execution.threads = static_cast<int>(room);
  return execution;
}

}  // namespace antiphon::detail
