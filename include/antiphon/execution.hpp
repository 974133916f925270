#pragma once

#include <functional>

namespace antiphon {

/// How a long call runs. No result depends on it.
struct Execution {
  /// The most threads to use; 0 means one for each core.
  int threads = 1;

  /// If set, it is called often, always on the calling thread, with the share of the work done so far.
  /// Returning false stops the call, which then throws Interrupted.
  std::function<bool(double done)> keep_going{};
};

}  // namespace antiphon
