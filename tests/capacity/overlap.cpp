#include "antiphon/overlap.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "channel/state.hpp"
#include "numerics/binomial.hpp"
#include "numerics/sum.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const std::vector<const char*> specs{"or",
                                     "bsc:flip=0.1",
                                     "binary:0.1,0.9,0.2,0.7,0.3",
                                     "threshold:level=9,p0=0.01,p1=0.9",
                                     "dilution:miss=0.8",
                                     "logistic:gain=0.7,level=6",
                                     "erasure:prob=0.3,level=2",
                                     "adder",
                                     "adder:cap=7",
                                     "poisson:base=0.5,gain=2",
                                     "poisson:base=400,gain=30",
                                     "poisson:base=0,gain=1,cap=3",
                                     "gaussian:sigma=0.7",
                                     "gaussian:sigma=0.3,cap=5"};

/// The mean and variance of the information density, summed over every V, W and y.
Overlap by_definition(const Channel& channel, Binomial law, Count r) {
  using namespace detail;
  const Range rows = state_of(channel).shape().rows;
  const auto table = state_of(channel).table(rows.clamp(Range{0, law.s}), Depth::fairly_deep);
  const std::vector<double> known = binomial_row({0, law.s - r}, law.s - r, law.theta);
  const std::vector<double> unknown = binomial_row({0, r}, r, law.theta);
  Sum mean;
  Sum square;
  for (const Column& y : table->columns(rows.clamp(Range{0, law.s}))) {
    for (Count v = 0; v <= law.s - r; ++v) {
      double mixed = 0;
      for (Count w = 0; w <= r; ++w) mixed += unknown[w] * y.at(rows.clamp(v + w));
      for (Count w = 0; w <= r; ++w) {
        const double p = y.at(rows.clamp(v + w));
        if (p == 0) continue;
        mean += known[v] * unknown[w] * p * std::log(p / mixed);
        square += known[v] * unknown[w] * p * std::pow(std::log(p / mixed), 2);
      }
    }
  }
  return {.r = r, .gamma = mean.value(), .dispersion = square.value() - mean.value() * mean.value()};
}

}  // namespace

TEST_CASE("overlap rates are the moments of the information density, alone or among all r") {
  for (const std::string spec : specs) {
    const Channel channel = parse_channel(spec);
    const Binomial law{.s = 24, .theta = 0.3};
    const std::vector<Overlap> all = all_overlaps(channel, law);
    for (const Count r : {1, 2, 11, 24}) {
      CAPTURE(spec);
      CAPTURE(r);
      const Overlap want = by_definition(channel, law, r);
      for (const Overlap& found : {all[r - 1], overlap(channel, law, r)}) {
        CHECK(relative_error(found.gamma, want.gamma) < 1e-10);
        CHECK(relative_error(found.dispersion, want.dispersion) < 1e-10);
      }
    }
  }
}

TEST_CASE("Lemma 2: the overlap rate rises with r and is concave") {
  for (const std::string spec : specs) {
    CAPTURE(spec);
    const std::vector<Overlap> all = all_overlaps(parse_channel(spec), {.s = 60, .theta = 0.1});
    for (std::size_t i = 1; i + 1 < all.size(); ++i) {
      CHECK(all[i].gamma > all[i - 1].gamma);
      CHECK(all[i + 1].gamma + all[i - 1].gamma < 2 * all[i].gamma);
      CHECK(all[i].rate < all[i - 1].rate);
    }
  }
}

TEST_CASE("the noiseless OR has its closed form, however large s and small the rate") {
  for (const Binomial law : {Binomial{40, 0.02}, Binomial{300, 0.5}, Binomial{5, 1e-60},
                             Binomial{4, 1 - 1e-15}, Binomial{1'000'000'000'000, 1e-12}}) {
    for (const Count r : {Count{1}, law.s / 2, law.s}) {
      CAPTURE(law.s);
      CAPTURE(r);
      const double log_silent = static_cast<double>(r) * std::log1p(-law.theta);
      const double silent = std::exp(log_silent);
      const double firing = -std::expm1(log_silent);
      const double entropy =
          -silent * log_silent - firing * (silent < 0.5 ? std::log1p(-silent) : std::log(firing));
      const double unmasked = std::exp(static_cast<double>(law.s - r) * std::log1p(-law.theta));
      CHECK(relative_error(overlap(or_channel(), law, r).gamma, unmasked * entropy) < 1e-10);
    }
  }
}

TEST_CASE("a weak channel keeps its digits") {
  // To first order, i is the shift of the mean times the score, so γ = Var W/(2σ²) and V = 2γ.
  for (const Overlap& found : all_overlaps(gaussian_channel(1e9, 30), {.s = 30, .theta = 0.25})) {
    const double expected = static_cast<double>(found.r) * 0.25 * 0.75 / 2e18;
    CHECK(relative_error(found.gamma, expected) < 1e-10);
    CHECK(relative_error(found.dispersion, 2 * expected) < 1e-10);
  }
}

TEST_CASE("overlaps come in the order asked for, on any number of threads") {
  const Channel channel = poisson_channel(1, 1);
  const std::vector<Count> r{150, 3, 150, 80};
  const auto one = overlaps(channel, {.s = 200, .theta = 0.4}, r);
  const auto two = overlaps(channel, {.s = 200, .theta = 0.4}, r, {.threads = 2});
  for (std::size_t i = 0; i < r.size(); ++i) {
    CHECK((one[i].r == r[i] && one[i].gamma == two[i].gamma && one[i].dispersion == two[i].dispersion));
  }
}

TEST_CASE("overlaps refuse what they cannot do") {
  CHECK(overlap(or_channel(), {.s = 3, .theta = 0}, 2).gamma == 0);
  CHECK(overlap(adder_channel(), {.s = 3, .theta = 1}, 2).dispersion == 0);
  CHECK_THROWS_AS(overlap(or_channel(), {.s = 3, .theta = 0.5}, 4), InvalidInput);
  CHECK_THROWS_AS(overlap(or_channel(), {.s = infinite, .theta = 0.5}, 1), InvalidInput);
  CHECK_THROWS_AS(all_overlaps(or_channel(), {.s = max_overlaps + 1, .theta = 0.5}), LimitExceeded);
  CHECK_THROWS_AS(all_overlaps(adder_channel(), {.s = max_overlaps, .theta = 0.5}), LimitExceeded);
  CHECK_THROWS_AS(
      all_overlaps(or_channel(), {.s = 9, .theta = 0.5}, {.keep_going = [](double) { return false; }}),
      Interrupted);
}
