#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto long_run = 2000ms;

/// Wrappers such as `timeout` send their signal twice, faster than a hand presses Ctrl-C again.
constexpr auto echo_time = 100ms;

/// A run that has not stopped by then is waiting for something, such as input from a pipe.
constexpr unsigned seconds_to_stop = 10;

// A signal handler can reach nothing but globals.
std::atomic<int> first_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> first_signal_time;
std::atomic<bool> stop_requested = false;

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

void request_stop(int number) {
  const auto now = std::chrono::steady_clock::now();
  if (first_signal == 0) {
    first_signal_time = now;
    first_signal = number;
    stop_requested = true;
    alarm(seconds_to_stop);
  } else if (number == SIGINT && now > first_signal_time.load() + echo_time) {
    if (stop_requested.exchange(true)) die_if_signalled();
  }
}

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void tell(std::string_view message) { std::fprintf(stderr, "antiphon: %s\n", printable(message).c_str()); }

void die_if_signalled() {
  if (first_signal == 0) return;
  handle(first_signal, SIG_DFL);
  std::raise(first_signal);
}

Progress::Progress() {
  handle(SIGALRM, [](int number) {
    if (first_signal == 0) first_signal = number;
    die_if_signalled();
  });
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    sigaction(number, nullptr, &earlier);
    // What nohup or a shell's background job ignores must stay ignored.
    if (earlier.sa_handler != SIG_IGN) handle(number, request_stop);
  }
  if (isatty(STDERR_FILENO) != 0) watcher_ = std::thread([this] { watch(); });
}

Progress::~Progress() {
  hide();
  if (watcher_.joinable()) watcher_.join();
}

Execution Progress::execution(int threads) {
  return {.threads = threads, .keep_going = [this](double done) {
            done_.store(done, std::memory_order_relaxed);
            return !stop_requested;
          }};
}

void Progress::begin(std::string stage) {
  const std::scoped_lock lock(mutex_);
  stage_ = std::move(stage);
  stage_start_ = Clock::now();
  done_ = 0;
}

void Progress::say(std::string_view note) {
  const std::scoped_lock lock(mutex_);
  erase();
  tell(note);
}

void Progress::hide() {
  const std::scoped_lock lock(mutex_);
  erase();
  hidden_ = true;
  changed_.notify_one();
}

bool Progress::is_long() const { return Clock::now() > stage_start_ + long_run; }

void Progress::resume() {
  alarm(0);
  stop_requested = false;
}

/// It has a thread of its own so that the clock runs even through a step that does not report.
void Progress::watch() {
  std::unique_lock lock(mutex_);
  for (auto pause = long_run; !changed_.wait_for(lock, pause, [&] { return hidden_; }); pause = 250ms) {
    const double seconds = std::chrono::duration<double>(Clock::now() - stage_start_).count();
    const double done = std::clamp(done_.load(), 0.0, 1.0);
    std::string line = fmt::format("\r{}: {:.0f}% in {}", stage_, 100 * done, duration(seconds));
    if (done > 0) line += fmt::format(", about {} to go", duration(seconds * (1 - done) / done));
    std::fputs((line + "\033[K").c_str(), stderr);
    showing_ = true;
  }
}

void Progress::erase() {
  if (std::exchange(showing_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace antiphon::cli
