#pragma once

#include <thread>
#include <utility>
#include <vector>

/// The little of oneTBB that lib/numerics/parallel.cpp uses, on plain threads, for ThreadSanitizer alone.
///
/// The packaged oneTBB is not instrumented, so the sanitizer misses its hand-overs and reports false races,
/// and suppressing those would hide true ones inside tasks. It does understand std::thread. With this double
/// it checks all of our code, and none of oneTBB's.
namespace tbb {

class task_group {
 public:
  template <class Task>
  void run(Task task) {
    threads_.emplace_back(std::move(task));
  }

  void wait() { threads_.clear(); }

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace tbb
