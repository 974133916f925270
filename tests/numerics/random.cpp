#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "numerics/random/bernoulli.hpp"
#include "numerics/random/tables.hpp"
#include "numerics/random/variates.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon::detail;

namespace {

using Integer = std::int64_t;

/// Kolmogorov's statistic √n·sup|F̂ − F| at some forty quantiles. It passes 2.2 about once in 8000 times.
double distance(const std::function<Integer()>& draw, const std::function<double(Integer)>& below, long n) {
  std::vector<Integer> sample(static_cast<std::size_t>(n));
  std::generate(sample.begin(), sample.end(), draw);
  std::sort(sample.begin(), sample.end());
  double worst = 0;
  for (long i = n / 80; i < n; i += n / 40) {
    for (const Integer k : {sample[i], sample[i] + 1}) {
      const auto count = std::lower_bound(sample.begin(), sample.end(), k) - sample.begin();
      worst = std::max(worst, std::abs(static_cast<double>(count) / static_cast<double>(n) - below(k)));
    }
  }
  return worst * std::sqrt(n);
}

double normal_below(Integer k, double mean, double variance) {
  return std::erfc((mean - static_cast<double>(k) + 0.5) / std::sqrt(2 * variance)) / 2;
}

}  // namespace

TEST_CASE("a stream depends on every part of its address, and on nothing else") {
  std::set<Word> firsts;
  for (int i = 0; i < 16; ++i) firsts.insert(Random(i & 1, i >> 1 & 1, i >> 2 & 1, i >> 3).word());
  CHECK(firsts.size() == 16);
  const auto [a, b, c, d] = philox({1, 2, 3, 0}, {4, 0});
  CHECK(Random(4, 3, 1, 2).word() == std::rotl(a + d, 23) + a);
}

TEST_CASE("Philox gives its published answers") {
  using Block = std::array<Word, 4>;
  constexpr Word ones = ~Word{0};
  CHECK(philox({}, {}) ==
        Block{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b});
  CHECK(philox({ones, ones, ones, ones}, {ones, ones}) ==
        Block{0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0});
}

TEST_CASE("binomial variates have their law from n = 1 to 1e18") {
  Random random(1, 0, 0);
  const long draws = extreme_calls(20'000);
  for (const auto& [n, p] : std::vector<std::pair<Integer, double>>{{1, 0.3},
                                                                    {20, 0.9},
                                                                    {59, 0.5},
                                                                    {61, 0.5},
                                                                    {1000, 0.031},
                                                                    {2000, 0.97},
                                                                    {1'000'000'000, 0.3},
                                                                    {1'000'000'000'000'000'000, 3e-18},
                                                                    {1'000'000'000'000'000'000, 1e-16}}) {
    CAPTURE(n);
    CHECK(distance([&, n = n, p = p] { return draw_binomial(n, p, random); },
                   [n = n, p = p](Integer k) { return binomial_at_least(k, n, p).no; }, draws) < 2.2);
  }
  CHECK(distance([&] { return draw_binomial(1'000'000'000'000'000'000, 0.25, random); },
                 [](Integer k) { return normal_below(k, 0.25e18, 0.1875e18); }, draws) < 2.2);
  CHECK(draw_binomial(7, 0.0, random) == 0);
  CHECK(draw_binomial(7, 1.0, random) == 7);
}

TEST_CASE("tabulated binomial variates have their law inside and outside the likely range") {
  Random random(2, 0, 0);
  BinomialTables tables;
  for (const double p : {0.02, 0.5, 0.93}) {
    const auto law = tables.add(p, {90, 200});
    for (const Integer n : {3, 90, 105, 106, 201, 400}) {
      CHECK(distance([&] { return tables.draw(law, n, random); },
                     [&](Integer k) { return binomial_at_least(k, n, p).no; }, extreme_calls(10'000)) < 2.2);
    }
  }
}

TEST_CASE("Poisson variates have their law from small to huge means") {
  Random random(3, 0, 0);
  for (const double mean : {0.01, 4.0, 29.9, 30.0, 250.5, 1e15}) {
    const auto below = [&](Integer k) {
      if (mean > 1e6) return normal_below(k, mean, mean);
      double sum = 0;
      double mass = std::exp(-mean);
      for (Integer i = 1; i <= k; mass *= mean / static_cast<double>(i++)) sum += mass;
      return sum;
    };
    CAPTURE(mean);
    CHECK(distance([&] { return draw_poisson(mean, random); }, below, extreme_calls(20'000)) < 2.2);
  }
}

TEST_CASE("subsets are uniform, whether they are small or large") {
  Random random(4, 0, 0);
  for (const auto& [n, size, subsets] : {std::tuple(9, 2, 36), std::tuple(6, 4, 15)}) {
    std::map<std::vector<Integer>, int> seen;
    std::vector<Integer> subset;
    for (int i = 0; i < 400 * subsets; ++i) {
      draw_subset(n, size, random, subset);
      ++seen[subset];
    }
    CHECK(std::ssize(seen) == subsets);
    for (const auto& [members, times] : seen) CHECK(std::abs(times - 400) < 90);
  }
}

TEST_CASE("Bernoulli bits have their probability, are independent, and are the same on every vector target") {
  for (const double p : {0.0, 1e-5, 0.003, 0.1, 1.0 / 3, 0.5, 0.5 + 0x1p-10, 0.9, 1.0}) {
    for (const std::size_t length : {1, 5, 16, 1024, 2500}) {
      CAPTURE(p);
      CAPTURE(length);
      const auto draw = [&] {
        Random random(5, 0, 0);
        std::vector<Word> words(length * (extreme_calls(40'000) / length));
        for (std::size_t i = 0; i < words.size(); i += length)
          BernoulliBits(p).fill({&words[i], length}, random);
        return words;
      };
      const std::vector<Word> words = draw();
      const auto matches = [&](double chance, auto pick) {
        double ones = 0;
        for (std::size_t i = 0; i + 1 < words.size(); i += 2)
          ones += std::popcount(pick(words[i], words[i + 1]));
        const auto bits = 32 * static_cast<double>(words.size() - words.size() % 2);
        return std::abs(ones - bits * chance) <= 4.5 * std::sqrt(bits * chance * (1 - chance));
      };
      CHECK(matches(p, [](Word a, Word) { return a; }));
      CHECK(matches(p, [](Word, Word b) { return b; }));
      CHECK(matches(p * p, [](Word a, Word b) { return a & b; }));
      CHECK(matches(p * p, [](Word a, Word b) { return (a & a >> 32) | (b & b << 32); }));
      if (length == 2500) on_every_vector_target([&] { CHECK(draw() == words); });
    }
  }
}
