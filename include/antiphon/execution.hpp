#pragma once

#include <functional>

#include "antiphon/exceptions.hpp"

namespace antiphon {

/// How a long call runs. No result depends on it.
struct Execution {
  /// The most threads to use; 0 means one for each core.
  int threads = 1;

  /// If set, it is called often, always on the calling thread, with the share of the work done so far.
  /// Returning false stops the call, which then throws Interrupted.
  std::function<bool(double done)> keep_going{};
};

/// For one stage of a longer job: its progress from 0 to 1 is reported to `whole` as going from `from` to
/// `to`. The result refers to `whole`, and must not outlive it.
inline Execution part_of(const Execution& whole, double from, double to) {
  if (!whole.keep_going) return {whole.threads};
  return {whole.threads,
          [&whole, from, to](double done) { return whole.keep_going(from + (to - from) * done); }};
}

/// Tells `keep_going` the share of the work done, and throws Interrupted if it asks to stop.
/// Only the thread that made the long call may use it.
inline void report_progress(const Execution& execution, double done) {
  if (execution.keep_going && !execution.keep_going(done)) throw Interrupted();
}

}  // namespace antiphon
