#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

using namespace std::chrono_literals;

/// A signal handler can reach nothing but a global.
std::atomic<bool> stop_requested = false;

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void tell(std::string_view message) { std::fprintf(stderr, "antiphon: %s\n", printable(message).c_str()); }

Progress::Progress() {
  resume();
  sigaction(SIGINT, nullptr, &earlier_handler_);
  // A shell starts background jobs with Ctrl-C ignored, and they must stay so.
  if (earlier_handler_.sa_handler != SIG_IGN) {
    struct sigaction handler{};
    handler.sa_handler = [](int) { stop_requested = true; };
    handler.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &handler, nullptr);
  }
  if (isatty(STDERR_FILENO) != 0) watcher_ = std::thread([this] { watch(); });
}

Progress::~Progress() {
  hide();
  if (watcher_.joinable()) watcher_.join();
  sigaction(SIGINT, &earlier_handler_, nullptr);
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

void Progress::resume() { stop_requested = false; }

/// It has a thread of its own so that the clock runs even through a step that does not report.
void Progress::watch() {
  std::unique_lock lock(mutex_);
  for (auto pause = 2000ms; !changed_.wait_for(lock, pause, [&] { return hidden_; }); pause = 250ms) {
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
