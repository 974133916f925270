#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <thread>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "draws.hpp"
#include "numerics/binomial.hpp"
#include "numerics/deviance.hpp"
#include "numerics/parallel.hpp"
#include "numerics/solve.hpp"
#include "numerics/sum.hpp"
#include "numerics/weights.hpp"
#include "support.hpp"
#include "text/text.hpp"

using namespace antiphon;
using namespace antiphon::detail;

namespace {

/// Σ_{k≥2} coefficient(k)·x^k, for small x.
template <class Coefficient>
double from_square_on(double x, Coefficient coefficient) {
  double sum = 0;
  for (int k = 170; k >= 2; --k) sum = (sum + coefficient(k)) * x;
  return sum * x;
}

}  // namespace

TEST_CASE("the deviance is accurate whether or not its terms cancel") {
  Draws draws(1);
  double worst = 0;
  for (int i = 0; i < 20000; ++i) {
    const double b = draws.spread(1e-200, 1);
    const double a = i % 2 == 0 ? b * draws.spread(1e-40, 1e40)
                                : b * (1 + draws.spread(1e-12, 0.9) * draws.one_of({-1, 1}));
    const double x = (a - b) / b;
    const double want = std::abs(x) < 0.8 ? b * from_square_on(
                                                    -x, [](int k) { return 1.0 / (k * (k - 1)); })
                                          : a * std::log(a / b) - (a - b);
    worst = std::max(worst, relative_error(deviance(a, b), want));
  }
  CHECK(worst < 4e-15);
  CHECK(deviance(0, 0.25) == 0.25);
  CHECK(deviance(0.25, 0.25) == 0);
}

TEST_CASE("exp(x) - 1 - x is accurate near 0 and far from it") {
  Draws draws(2);
  double worst = 0;
  for (int i = 0; i < 20000; ++i) {
    const double x = draws.spread(1e-12, 700) * draws.one_of({-1, 1});
    const double want = std::abs(x) < 2 ? from_square_on(
                                              x, [](int k) { return 1 / std::tgamma(k + 1.0); })
                                        : std::expm1(x) - x;
    worst = std::max(worst, relative_error(exp_excess(x), want));
  }
  CHECK(worst < 4e-15);
}

TEST_CASE("weights by recurrence agree with the saddle-point formula, end classes included") {
  Draws draws(3);
  for (int i = 0; i < 300; ++i) {
    const auto trials = draws.one_of<Count>({1, 5, 24, 25, 90, 5000, 100'000'000});
    const double chance = draws.load(trials, 1e-6, 1e6);
    const Count first =
        draws.one_of<Count>({0, 0, 3, static_cast<Count>(0.9 * chance * static_cast<double>(trials))});
    const Range classes{first, first + draws.one_of<Count>({1, 2, 40, 70, 1'000'000'000})};
    CAPTURE(trials);
    CAPTURE(chance);
    CAPTURE(classes.first);
    CAPTURE(classes.last);
    const auto [counts, values] = weights({static_cast<double>(trials), chance}, classes, 1e-100);
    CHECK(std::abs(accurate_sum(values) - 1) < 1e-14);
    for (const Count k :
         {classes.first, counts.first, (counts.first + counts.last) / 2, counts.last, classes.last}) {
      const double want = k == classes.first  ? binomial_at_least(k + 1, trials, chance).no
                          : k == classes.last ? binomial_at_least(k, trials, chance).yes
                                              : binomial_pmf(k, trials, chance);
      const double got = counts.contains(k) ? values[k - counts.first] : 0;
      CHECK(std::abs(got - want) < 2e-12 * want + 1e-97);
    }
  }
}

TEST_CASE("the law of a count that is too large to sum is refused, and not taken as certain") {
  CHECK_THROWS_AS(weights({HUGE_VAL, 1e300}, {0, Count{1} << 62}, 1e-18), LimitExceeded);
  CHECK(weights({HUGE_VAL, 1e300}, {0, 5}, 1e-18).counts.first == 5);
}

TEST_CASE("a sum keeps what a double would round away") {
  CHECK(accurate_sum(std::vector{1.0, 1e-30, -1.0}) == 1e-30);
  CHECK(Sum().add_product(1 + 0x1p-40, 1 - 0x1p-40).minus(1) == -0x1p-80);
}

TEST_CASE("Newton's method keeps to its bracket, and reports its cap") {
  // From here the plain method runs away.
  const auto arctangent = [](double x) { return Tangent{std::atan(x - 1), 1 / (1 + (x - 1) * (x - 1))}; };
  CHECK(std::abs(newton_root(arctangent, -50, 20, 50, 1e-8) - 1) < 1e-15);
  CHECK(std::abs(newton_root(arctangent, 3, 20, 50, 1e-8) - 3) < 1e-15);
  const auto jump = [](double x) { return Tangent{x < 0 ? -1.0 : 1.0, 0}; };
  CHECK_THROWS_AS(newton_root(jump, -1e300, 1, 1e300, 1e-100), NotConverged);
}

TEST_CASE("tasks on several threads each run once, and the lowest failure is the one thrown") {
  std::vector<int> runs(500);
  for_each_task(runs.size(), {.threads = 2}, [&](std::size_t i) { ++runs[i]; });
  CHECK(runs == std::vector<int>(500, 1));

  const auto fail_from_seven = [](std::size_t i) {
    if (i >= 7) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH(for_each_task(500, {.threads = 2}, fail_from_seven), "7");
  CHECK_THROWS_AS(for_each_task(1, {.threads = -1}, fail_from_seven), InvalidInput);
}

TEST_CASE("an interruption stops the tasks") {
  int done = 0;
  const Execution until_half{.keep_going = [](double share) { return share < 0.5; }};
  CHECK_THROWS_AS(for_each_task(100, until_half, [&](std::size_t) { ++done; }), Interrupted);
  CHECK(done == 50);
}

TEST_CASE("an interruption reaches inside long tasks, and is asked for on the calling thread alone") {
  for (const int threads : {1, 2}) {
    const std::thread::id caller = std::this_thread::get_id();
    const Execution stop{threads, [&](double share) {
                           CHECK(std::this_thread::get_id() == caller);
                           return share == 0;
                         }};
    const auto endless = [](std::size_t, const Execution& part) {
      for (;;) report_progress(part, 0.5);
    };
    CHECK_THROWS_AS(for_each_long_task(4, stop, endless), Interrupted);
  }
}

TEST_CASE("numbers are read whole or not at all") {
  CHECK(text::to_real(" +2.5e-3 ") == 0.0025);
  CHECK(text::to_count("1e6") == 1'000'000);
  CHECK(text::to_count("999999999999999999") == 999'999'999'999'999'999);
  for (const char* bad : {"", "1x", "1 2", "+-1", "0x10", "1e999"}) CHECK_FALSE(text::to_real(bad));
  for (const char* bad : {"2.5", "inf", "nan", "1e19"}) CHECK_FALSE(text::to_count(bad));
}

TEST_CASE("an interruption reaches another thread's task after the caller has finished its own") {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> is_under_way = false;
  int later_questions = 0;
  const Execution execution{2, [&](double) { return !is_under_way || ++later_questions < 3; }};
  const auto task = [&](std::size_t, const Execution& part) {
    if (std::this_thread::get_id() == caller) {
      // On one core there is no other thread to wait for.
      for (int i = 0; i < 1000 && !is_under_way; ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return;
    }
    for (is_under_way = true;; std::this_thread::yield()) report_progress(part, 0);
  };
  bool was_interrupted = false;
  try {
    for_each_long_task(2, execution, task);
  } catch (const Interrupted&) {
    was_interrupted = true;
  }
  CHECK(was_interrupted == is_under_way);
}

TEST_CASE("progress does not go back when threads finish their tasks out of order") {
  std::vector<double> shares;
  const Execution execution{2, [&](double share) {
                              shares.push_back(share);
                              return true;
                            }};
  for_each_long_task(8, execution, [](std::size_t i, const Execution& part) {
    std::this_thread::sleep_for(std::chrono::milliseconds(i % 3));
    report_progress(part, 1);
  });
  CHECK(std::ranges::is_sorted(shares));
}

TEST_CASE("no more threads run than can each hold their memory") {
  CHECK(within_memory({.threads = 8}, 300, 1000).threads == 3);
  CHECK(within_memory({.threads = 2}, 300, 1000).threads == 2);
  CHECK(within_memory({.threads = 2}, 3000, 1000).threads == 1);
}
