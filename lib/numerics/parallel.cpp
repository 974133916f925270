#include "numerics/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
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
      try {
        task_(i);
        report_progress(execution, static_cast<double>(i + 1) / static_cast<double>(count_));
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(mutex_);
        if (!failure_ || i < failed_task_) {
          failure_ = std::current_exception();
          failed_task_ = i;
        }
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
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
  std::vector<std::jthread> workers;
  try {
    for (int i = 1; i < threads; ++i) workers.emplace_back([&queue] { queue.drain({}); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result
  }
  queue.drain(execution);
  workers.clear();
  queue.rethrow_failure();
}

}  // namespace antiphon::detail
