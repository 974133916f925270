#include "numerics/sums/pair_sum.hpp"

#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "numerics/binomial.hpp"
#include "numerics/sums/atoms.hpp"
#include "support.hpp"

using namespace antiphon::detail;

namespace {

constexpr double any_work = 1e9;

double step_down(std::int64_t b) { return b < 0 ? 0 : std::exp(-0.3 * static_cast<double>(b)); }

std::map<std::int64_t, double> by_convolution(const std::vector<Pair>& pairs, int n) {
  double total = 0;
  for (const Pair& pair : pairs) total += pair.weight;
  std::map<std::pair<std::int64_t, std::int64_t>, double> law{{{0, 0}, 1}};
  for (int i = 0; i < n; ++i) {
    decltype(law) next;
    for (const auto& [sum, mass] : law) {
      for (const Pair& pair : pairs)
        next[{sum.first + pair.first, sum.second + pair.second}] += mass * pair.weight / total;
    }
    law = std::move(next);
  }
  std::map<std::int64_t, double> means;
  for (const auto& [sum, mass] : law) means[sum.first] += mass * step_down(sum.second);
  return means;
}

}  // namespace

TEST_CASE("a sum of pairs is within its stated error of the convolution") {
  std::mt19937_64 random(1);
  const auto small = [&] { return static_cast<std::int64_t>(random() % 9) - 4; };
  for (int trial = 0; trial < 24; ++trial) {
    std::vector<Pair> pairs{{small(), 0, 1}, {small(), 0, 0.5}, {40, -25, 1e-7}};
    for (int i = 0; i < trial % 3; ++i) pairs.push_back({small(), small(), 0.1 + 0.4 * i});
    const int n = 1 + trial;
    const double nats = trial % 2 == 0 ? 6 : 20;
    CAPTURE(trial);
    const PairSum sum = pair_sum(pairs, n, step_down, nats, any_work).value_or(PairSum());
    double beyond_noise = 0;
    for (const auto& [a, mean] : by_convolution(pairs, n))
      beyond_noise += std::max(std::abs(sum[a] - mean) - sum.noise, 0.0);
    CHECK(beyond_noise <= sum.spill);
    CHECK(sum.noise + sum.spill < 20 * std::exp(-nats));
  }
}

TEST_CASE("a sum of a hundred million pairs has the binomial law") {
  constexpr std::int64_t n = 100'000'000;
  const auto one = [](std::int64_t) { return 1.0; };
  const PairSum sum =
      pair_sum({{0, 0, 1}, {1, 0, 0.5}, {1, 1, 0.5}}, n, one, 25, any_work).value_or(PairSum());
  CHECK(relative_error(sum.log_total, n * std::log(2)) < 1e-14);
  for (const std::int64_t a : {n / 2, n / 2 + 7'001, n / 2 - 15'000})
    CHECK(relative_error(sum[a], binomial_pmf(a, n, 0.5)) < 1e-5);
  CHECK(!pair_sum({{0, 0, 1}, {1, 0, 0.5}, {1, 1, 0.5}}, n, one, 25, 1e3));
}

TEST_CASE("a sum passes its reach no more often than stated, and not far less") {
  const std::vector<Atom> coin{{0, 7}, {1, 3}};
  const auto reach = static_cast<std::int64_t>(upper_reach(coin, 1000, 10));
  CHECK(log_binomial_at_least(reach + 1, 1000, 0.3) < -10);
  CHECK(log_binomial_at_least(reach + 1, 1000, 0.3) > -14);
  CHECK(upper_reach(coin, 3, 10) == 3);
  // For normal noise the level is √(2·nats) deviations.
  CHECK(relative_error(upper_reach(std::vector<Atom>{{0, 1, 4}}, 100, 8), 80) < 0.01);
}
