// The theory beyond the capacities, against mpmath and against the capacities themselves.
#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "antiphon/capacity.hpp"
#include "antiphon/debiased.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/expansion.hpp"
#include "antiphon/families.hpp"
#include "antiphon/overlap.hpp"
#include "antiphon/scaling.hpp"
#include "antiphon/shannon.hpp"
#include "io/table_reader.hpp"
#include "support.hpp"
#include "text/text.hpp"

using namespace antiphon;

namespace {

std::vector<Channel> channels() {
  std::vector<Channel> all;
  for (const char* spec :
       {"or", "bsc:flip=0.1", "binary:0.1,0.5,0.4,0.9", "threshold:level=4,p0=0.01", "dilution:miss=0.7",
        "logistic:gain=1.5,level=4", "erasure:prob=0.3", "adder", "adder:cap=12", "poisson:base=0.5,gain=2",
        "poisson:base=0,gain=1,cap=3", "gaussian:sigma=0.5", "gaussian:sigma=3,cap=2"}) {
    all.push_back(parse_channel(spec));
  }
  all.push_back(bsc_channel(0.1).with_values(std::vector{-1.0, 1.0}));
  all.push_back(or_channel().with_values(std::vector{-1.0, 0.0}));
  all.push_back(matrix_channel({.rows = {{0.7, 0.3, 0}, {0.2, 0.5, 0.3}, {0.1, 0.1, 0.8}},
                                .saturates = true,
                                .trials = {10, 10, 10}}));
  return all;
}

bool is_rate(double nats) { return nats >= 0 && std::isfinite(nats); }

}  // namespace

TEST_CASE("overlaps, expansions and scaling rates agree with mpmath") {
  detail::TableReader table(ANTIPHON_DATA_DIR "/theory-reference.csv", {});
  int cases = 0;
  while (const detail::Row* const row = table.next()) {
    if (row->is_comment) continue;
    CAPTURE(row->number);
    const Channel channel = parse_channel(row->text(1));
    const auto real = [&](std::size_t column) { return text::to_real(row->text(column)).value_or(NAN); };
    if (row->text(0) == "gamma") {
      const Overlap found =
          overlap(channel, {static_cast<Count>(real(2)), real(3)}, static_cast<Count>(real(4)));
      CHECK(relative_error(found.gamma, real(5)) < 1e-10);
      CHECK(relative_error(found.dispersion, real(6)) < 1e-10);
    } else if (row->text(0) == "expansion") {
      const Expansion found = expansion(channel, real(2));
      CHECK(std::abs(found.coefficient - real(3)) <= 1e-10 * (std::abs(real(3)) + found.limit));
    } else {
      const Scaling found = scaling(channel, real(2), real(3));
      CHECK(relative_error(found.nominal, real(4)) < 1e-10);
      CHECK(relative_error(found.level, real(5)) < 1e-10);
    }
    ++cases;
  }
  CHECK(cases == 90);
}

TEST_CASE("Theorem 2: the last overlap rate is the efficient capacity, which Shannon's bounds") {
  for (const Channel& channel : channels()) {
    CAPTURE(channel.name());
    const Binomial law{.s = 50, .theta = 0.07};
    CHECK(relative_error(all_overlaps(channel, law).back().gamma, capacity(channel, law)) < 1e-10);
    CHECK(optimum(channel, 9).capacity <= shannon_capacity(channel, 9).upper_bound * (1 + 1e-10));
  }
}

TEST_CASE("the remainder of the expansion falls as the square of s") {
  for (const Channel& channel : channels()) {
    CAPTURE(channel.name());
    const Expansion found = expansion(channel, 1.7);
    const auto remainder = [&](Count s) {
      return capacity(channel, Binomial{s, 1.7 / static_cast<double>(s)}) - found.at(s);
    };
    CHECK(relative_error(remainder(500) / remainder(1000), 4) < 0.02);
  }
}

TEST_CASE("the scaling rate starts at the neuronal capacity and falls with alpha") {
  for (const Channel& channel : channels()) {
    for (const double lambda : {1e-99, 1e-30, 0.4, 25.0}) {
      CAPTURE(channel.name());
      CAPTURE(lambda);
      double last = scaling(channel, 0, lambda).nominal;
      const double neuronal = capacity(channel, Poisson{lambda}, Rule::neuronal);
      CHECK((neuronal < 1e-100 || relative_error(last, neuronal) < 1e-10));
      for (const double alpha : {1e-9, 0.5, 1.0}) {
        const Scaling found = scaling(channel, alpha, lambda);
        CHECK(found.nominal <= last * (1 + 1e-12));
        CHECK((neuronal < 1e-100 || found.nominal > last / 1e3));
        CHECK(found.rate == found.nominal * (1 - alpha));
        last = found.nominal;
      }
    }
  }
}

TEST_CASE("the tilt reaches inputs whose weights are far below the range of a double") {
  // On the adder E₀e^{ty} = exp(λ(z − 1)) and E₁y = 1 + λ, so λz·exp(λz) = 1 but for terms of order λ.
  constexpr double omega = 0.5671432904097838;
  for (const double lambda : {1e-20, 1e-70, 1e-99}) {
    const double expected = lambda * (std::log(omega / lambda) - std::expm1(omega));
    CHECK(relative_error(scaling(adder_channel(), 0, lambda).nominal, expected) < 1e-12);
    CHECK(relative_error(capacity(adder_channel(), Poisson{lambda}, Rule::neuronal), expected) < 1e-12);
  }
}

TEST_CASE("the scaling rate is right where its level meets an output value") {
  // At ℓ = 0 both rates are 1: a false alarm needs no silent link, and a miss needs no link at all.
  const Channel channel = or_channel().with_values({-900.0, 0.2});
  CHECK(relative_error(scaling(channel, 1, 1e-50).nominal, 1e-50) < 1e-10);
}

TEST_CASE("no lambda beats the best one, on any number of threads") {
  std::vector<Channel> all = channels();
  all.push_back(binary_channel(std::vector{0.3, 0.4, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.9}));
  std::vector<double> lambdas(200);
  for (int i = 0; i < 200; ++i) lambdas[i] = 1e-3 * std::pow(1.06, i);
  for (const Channel& channel : all) {
    CAPTURE(channel.name());
    const Scaling best = best_scaling(channel, 0.5);
    CHECK(best.status == Status::ok);
    std::vector<Scaling> sweep(lambdas.size());
    scaling(channel, std::vector(lambdas.size(), 0.5), lambdas, sweep, {.threads = 2});
    const double highest = std::ranges::max(sweep, {}, &Scaling::nominal).nominal;
    CHECK(highest <= best.nominal * (1 + 1e-10));
    CHECK(highest > 0.98 * best.nominal);
  }
  CHECK(best_scaling(or_channel(0.9, 0.1), 0.5).status == Status::zero);
  CHECK(std::isnan(scaling(or_channel(0.9, 0.1), 0.5, 1).level));
}

TEST_CASE("extreme arguments: overlaps, expansions, scaling, Shannon and debiased values") {
  const std::vector<double> reals{0, 5e-324, 1e-300, 1e-17, 0.3,   0.5, 1 - 1e-16, 1,
                                  2, 40,     800,    1e18,  1e308, -1,  NAN,       HUGE_VAL};
  const std::vector<Count> counts{
      -1, 0, 1, 2, 3, 17, 1'000'000'000'000'000, max_excited, max_excited + 1, infinite};
  std::mt19937_64 random(1);
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  const std::vector<Channel> usual = channels();
  const auto any_channel = [&] {
    switch (random() % 6) {
      case 0:
        return or_channel(pick(reals), pick(reals));
      case 1:
        return poisson_channel(std::min(pick(reals), 40.0), std::min(pick(reals), 40.0), 2);
      case 2:
        return gaussian_channel(pick(reals), 2);
      case 3:
        return or_channel(0.1, 0.7).with_values(std::vector{-pick(reals), pick(reals)});
      default:
        return pick(usual);
    }
  };
  for (long i = 0; i < extreme_calls(1500); ++i) {
    const double x = pick(reals);
    const double y = pick(reals);
    const Count s = pick(counts);
    const Count r = pick(counts);
    try {
      const Channel channel = any_channel();
      INFO(channel.name(), " x = ", x, " y = ", y, " s = ", s, " r = ", r, " call ", i);
      if (i % 6 == 0) {
        const Overlap found = overlap(channel, {s, x}, r);
        CHECK((is_rate(found.gamma) && is_rate(found.rate) && is_rate(found.dispersion)));
      } else if (i % 6 == 1) {
        const Expansion found = expansion(channel, x);
        CHECK(std::isfinite(found.coefficient));
      } else if (i % 6 == 2) {
        const Scaling found = i % 60 == 2 ? best_scaling(channel, x) : scaling(channel, x, y);
        CHECK(is_rate(found.nominal));
      } else if (i % 6 == 3) {
        const ShannonCapacity found = shannon_capacity(channel, s);
        CHECK((found.capacity >= 0 && found.capacity <= found.upper_bound));
      } else if (i % 6 == 4) {
        const double found = mutual_information(channel, std::vector{s, r}, std::vector{x, 1 - x});
        CHECK(is_rate(found));
      } else {
        const Estimate found = debiased_capacity(channel, InputLaw(s, x));
        CHECK((is_rate(found.debiased) && is_rate(found.standard_error)));
      }
    } catch (const InvalidInput&) {
      continue;
    }
  }
}
