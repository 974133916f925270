#pragma once

/// See task_group.h.
namespace tbb {

class task_arena {
 public:
  explicit task_arena(int /*threads*/) {}

  template <class Work>
  void execute(const Work& work) {
    work();
  }
};

}  // namespace tbb
