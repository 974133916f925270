#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "antiphon/execution.hpp"

namespace antiphon::cli {

/// Prints a message on standard error.
void tell(std::string_view message);

/// If a signal asked the run to stop, ends the process by that signal, so that a shell's loop stops too.
void die_if_signalled();

/// Once one is made, SIGINT (Ctrl-C), SIGTERM and SIGHUP ask the run to stop, and a second Ctrl-C ends the
/// process. A long run shows its progress if standard error is a terminal.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// An execution that reports here.
  Execution execution(int threads);

  /// Names the next stage, which starts at 0%.
  void begin(std::string stage);

  /// Prints a note without disturbing the progress line.
  void say(std::string_view note);

  /// Removes the progress line for good, because results are about to be printed.
  void hide();

  /// Whether the present stage has taken long enough to show its progress.
  bool is_long() const;

  /// Lets the work go on after a signal, to save what is finished.
  static void resume();

 private:
  using Clock = std::chrono::steady_clock;

  void watch();
  void erase();

  std::atomic<double> done_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string stage_ = "computing";
  Clock::time_point stage_start_ = Clock::now();
  bool hidden_ = false;
  bool showing_ = false;
  std::thread watcher_;
};

}  // namespace antiphon::cli
