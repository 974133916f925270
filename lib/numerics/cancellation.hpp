#pragma once

#include <atomic>
#include <thread>

#include "antiphon/exceptions.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon::detail {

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

  /// Throws Interrupted, within a few passes, once the caller has asked to stop.
  void throw_if_cancelled(Count pass) const {
    if (pass % 16 != 0 || !watched_.keep_going) return;
    if (std::this_thread::get_id() == thread_) watched_.keep_going(done_);
    if (stopped_) throw Interrupted();
  }

 private:
  void ask(double done) {
    done_ = done;
    if (!stopped_) stopped_ = !caller_.keep_going(done);
  }

  const Execution& caller_;
  Execution watched_;
  std::thread::id thread_ = std::this_thread::get_id();
  double done_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace antiphon::detail
