#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "antiphon/execution.hpp"

namespace antiphon::cli {

/// Prints a message on standard error.
void tell(std::string_view message);

/// While it lives, Ctrl-C asks the run to stop, and a second one ends the process. A run of more than two
/// seconds shows its progress if standard error is a terminal.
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

  /// Forgets a Ctrl-C that the command has dealt with.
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
  struct sigaction earlier_handler_{};
  std::thread watcher_;
};

}  // namespace antiphon::cli
