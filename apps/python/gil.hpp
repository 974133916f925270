#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "antiphon/exceptions.hpp"
#include "antiphon/execution.hpp"

/// Leaving the interpreter for a long call, and coming back to it.
namespace antiphon::python {

namespace py = pybind11;

/// The result of a function of Python's C interface that may take the GIL.
///
/// At exit, CPython before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack, which
/// aborts the process in any destructor or `catch (...)`. Here the thread sleeps until the process ends.
/// It is not inlined, since a `noexcept` caller may abort without running the destructor below.
template <class Call>
[[gnu::noinline]] auto sleeping_at_exit(const Call& call) {
  struct Sleeper {
    bool returned = false;
    ~Sleeper() {
      while (!returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  const auto result = call();
  sleeper.returned = true;
  return result;
}

inline bool is_exiting() { return Py_IsInitialized() == 0; }

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    sleeping_at_exit([this] {
      PyEval_RestoreThread(state_);
      return true;
    });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Holds the GIL on any thread. The interpreter must not be exiting.
class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = sleeping_at_exit(PyGILState_Ensure);
};

/// Calls a function written in Python, which may let go of the GIL and take it again.
template <class... Arguments>
py::object call(py::handle function, const Arguments&... arguments) {
  const py::tuple tuple = py::make_tuple(arguments...);
  PyObject* const result = sleeping_at_exit([&] { return PyObject_CallObject(function.ptr(), tuple.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

/// A Python function that the library may call, copy and destroy on any thread.
template <class Result, class... Arguments>
std::function<Result(Arguments...)> callback(py::handle function) {
  const std::shared_ptr<PyObject> held(function.inc_ref().ptr(), [](PyObject* object) {
    if (is_exiting()) return;
    const WithGil gil;
    Py_DECREF(object);
  });
  return [held](Arguments... arguments) {
    if (is_exiting()) throw Interrupted();
    const WithGil gil;
    return call(py::handle(held.get()), arguments...).template cast<Result>();
  };
}

/// Runs Python's signal handlers now and then. Taking the GIL at every poll would stall the call whenever
/// another thread holds it.
class SignalWatch {
 public:
  /// False once a handler has raised an exception, or the interpreter has begun to exit without this call.
  bool may_go_on() {
    if (is_exiting()) return began_during_exit_;
    const Clock::time_point now = Clock::now();
    if (!next_look_) next_look_ = now + interval;
    if (!raised_ && now >= *next_look_) {
      const WithGil gil;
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

  bool began_during_exit_ = is_exiting();
  std::optional<Clock::time_point> next_look_;
  std::optional<py::error_already_set> raised_;
};

/// The result of work(execution), which runs without the GIL and stops at Ctrl-C.
template <class Work>
auto run_without_gil(int threads, const Work& work) {
  SignalWatch watch;
  const Execution execution{.threads = threads, .keep_going = [&watch](double) { return watch.may_go_on(); }};
  try {
    const WithoutGil released;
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
