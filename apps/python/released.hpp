#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <optional>

#include "antiphon/exceptions.hpp"
#include "antiphon/execution.hpp"

namespace antiphon::python {

namespace py = pybind11;

/// Runs Python's signal handlers now and then. Taking the GIL at every poll would stall the call whenever
/// another thread holds it.
class SignalWatch {
 public:
  /// Whether no handler has raised an exception.
  bool is_quiet() {
    const Clock::time_point now = Clock::now();
    if (!next_look_) next_look_ = now + interval;
    if (!raised_ && now >= *next_look_) {
      const py::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) raised_.emplace();
      next_look_ = Clock::now() + interval;
    }
    return !raised_;
  }

  /// Throws what a handler raised, if one did: KeyboardInterrupt, as a rule.
  void rethrow() const {
    if (raised_) throw py::error_already_set(*raised_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};

  std::optional<Clock::time_point> next_look_;
  std::optional<py::error_already_set> raised_;
};

/// The result of work(execution), which runs without the GIL and stops at Ctrl-C.
template <class Work>
auto run_released(int threads, const Work& work) {
  SignalWatch watch;
  const Execution execution{.threads = threads, .keep_going = [&watch](double) { return watch.is_quiet(); }};
  try {
    const py::gil_scoped_release released;
    auto result = work(execution);
    // A command that is stopped may return the rows that it has.
    watch.rethrow();
    return result;
  } catch (const Interrupted&) {
    watch.rethrow();
    throw;
  }
}

}  // namespace antiphon::python
