#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>
#include <utility>

#include "antiphon/bracket.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/network.hpp"
#include "network/built_network.hpp"
#include "network/every_family.hpp"
#include "network/step.hpp"
#include "network/values.hpp"
#include "numerics/random/variates.hpp"
#include "simulate/trial_batch.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon;

namespace {

std::string written(const Network& network) {
  std::ostringstream out;
  write_network(out, network);
  return out.str();
}

Network from_text(const std::string& text) {
  std::istringstream in(text);
  return read_network(in, "plan.csv");
}

}  // namespace

TEST_CASE("equations (9)-(12) on a small network") {
  const Network network = from_text("1,1,0,0\n0,1,1,0\n0,0,1,1\n");
  const std::vector<Count> excited{1, 0};
  CHECK(network.inputs(excited) == std::vector<Count>{1, 2, 1, 0});
  CHECK(network.outputs(adder_channel(), excited, 1) == std::vector<double>{1, 2, 1, 0});
  CHECK(network.fields(std::vector<double>{1, 2, 1, 0}) == std::vector<double>{3, 3, 1});
  CHECK(network.step(or_channel(), excited, 2, 1) == std::vector<Count>{0, 1});
  CHECK(network.step(or_channel(), excited, 1, 1) == std::vector<Count>{0, 1, 2});
  CHECK(network.step(or_channel().with_values(std::vector{-0.1, 0.1}), excited, 0, 1) ==
        std::vector<Count>{0, 1, 2});
  CHECK(network.density() == 0.5);
  CHECK(written(network.transposed()) == "1,0,0\n1,1,0\n0,1,1\n0,0,1\n");
  CHECK_THROWS_WITH_AS(network.inputs(std::vector<Count>{1, 1}), "α-node 1 is excited twice", InvalidInput);
  CHECK_THROWS_AS(network.inputs(std::vector<Count>{3}), InvalidInput);
  CHECK_THROWS_AS(Network::random({.N = 1'000'000, .M = 1'000'000, .theta = 0.5}, 1), LimitExceeded);
}

TEST_CASE("fields are the plain sums for counts, a few values and reals, on every vector target") {
  detail::Random random(1, 0, 0);
  for (const Count N : {1, 64, 65, 2100}) {
    const Network network = Network::random({.N = N, .M = 21, .theta = 0.3}, 7, N);
    for (const auto& [offset, kinds] : {std::pair(0.0, 500), std::pair(-1.5, 4), std::pair(-0.25, 1 << 20)}) {
      std::vector<double> y(static_cast<std::size_t>(N));
      for (double& value : y) value = offset + static_cast<double>(random.below(kinds));
      std::vector<double> x(21);
      for (Count j = 0; j < 21; ++j) {
        for (Count k = 0; k < N; ++k) x[j] += network.linked(j, k) ? y[k] : 0;
      }
      on_every_vector_target([&] {
        CHECK(detail::plain_fields(detail::NetworkAccess::links(network), y) == x);
        CHECK(network.fields(y) == x);
      });
    }
  }
}

TEST_CASE("fields of outcomes that come as bits are the plain sums") {
  const Network network = Network::random({.N = 130, .M = 21, .theta = 0.3});
  const detail::BitMatrix& links = detail::NetworkAccess::links(network);
  const std::vector<Count> fired = network.inputs(std::vector<Count>{0});
  for (const auto& [silent, firing] : {std::pair(0.0, 1.0), {-2.0, 3.0}, {5.0, 0.0}}) {
    std::vector<double> y(fired.size());
    for (std::size_t k = 0; k < y.size(); ++k) y[k] = fired[k] == 1 ? firing : silent;
    CHECK(detail::fields(links, links.row(0), silent, firing) == detail::plain_fields(links, y));
  }
}

TEST_CASE("distinct values come in the order of their first appearance, however many there are") {
  const auto [values, places] = detail::distinct_values(std::vector{2.5, 0.0, no_value, -0.0, 2.5, no_value});
  CHECK(values.size() == 3);
  CHECK(places == std::vector<std::uint32_t>{0, 1, 2, 1, 0, 2});
  std::vector<double> many(5000);
  for (std::size_t k = 0; k < many.size(); ++k) many[k] = static_cast<double>(k % 1700) / 8;
  const detail::DistinctValues found = detail::distinct_values(many);
  CHECK(found.values == std::vector(many.begin(), many.begin() + 1700));
  for (std::size_t k = 0; k < many.size(); k += 7) CHECK(found.places[k] == k % 1700);
  CHECK(detail::distinct_values(many, 16).values.size() == 17);
}

TEST_CASE("the fast ways to draw outputs agree with equation (10)") {
  const Network network = Network::random({.N = 20'000, .M = 3, .theta = 0.4});
  const std::vector<Count> excited{0, 1, 2};
  const std::vector<Count> u = network.inputs(excited);
  for (const Channel& channel : every_family()) {
    INFO(channel.name());
    const detail::OutputSampler sampler(channel, 3);
    detail::Random random(3, 0, 0);
    detail::Random same = random;
    const std::vector<double> plain = detail::outcomes(sampler, u, random);
    CHECK(sampler.draw(u, same) == plain);
    const std::vector<double> y = network.outputs(channel, excited, 1);
    if (!sampler.is_normal()) CHECK(std::ranges::count(channel.row(u[0]).values, y[0]) > 0);
    if (!sampler.draws_bits()) continue;
    detail::BitRow bits(detail::words_for(network.N()));
    sampler.draw_bits(detail::NetworkAccess::links(network), excited, random, bits);
    std::vector<double> excess(4);
    for (std::size_t k = 0; k < u.size(); ++k)
      excess[u[k]] += plain[k] - detail::bit(bits, static_cast<Count>(k));
    for (Count input = 0; input < 4; ++input)
      CHECK(std::abs(excess[input]) < 3.5 * std::sqrt(std::ranges::count(u, input)));
  }
}

TEST_CASE("a random network has the same links as bits and as lists") {
  for (const Setting& setting : {Setting{.N = 3000, .M = 333, .theta = 0.004},
                                 {.N = 5, .M = 3, .theta = 0.01},
                                 {.N = 70, .M = 50, .links = 60}}) {
    detail::RandomNetwork drawn(setting, true);
    drawn.draw(5, 2);
    const Network network = Network::random(setting, 5, 2);
    std::vector<detail::Node> scratch;
    for (Count j = 0; j < setting.M; ++j) {
      const auto links = drawn.links().of(j, scratch);
      std::vector<Count> row(setting.N);
      for (const detail::Node k : links) ++row[k];
      CHECK(network.inputs(std::vector{j}) == row);
    }
  }
}

TEST_CASE("fixed links are uniform, and balanced pools differ by at most one") {
  for (const Count links : {2, 3}) {
    const Network network = Network::random({.N = 5, .M = 10'000, .links = links});
    std::map<std::vector<Count>, int> seen;
    for (Count j = 0; j < network.M(); ++j) ++seen[network.inputs(std::vector{j})];
    CHECK(seen.size() == 10);
    for (const auto& [row, times] : seen) CHECK(std::abs(times - 1000) < 130);
  }
  for (const auto& [N, M, links] :
       {std::tuple(48, 384, 6), {7, 5, 3}, {9, 2, 1}, {6, 11, 5}, {4, 3, 4}, {4, 3, 0}}) {
    const Network network = Network::random({.N = N, .M = M, .links = links, .balanced = true});
    CHECK(network.degrees() == std::vector<Count>(M, links));
    const auto [least, most] = std::ranges::minmax(network.transposed().degrees());
    CHECK(most - least <= 1);
  }
  CHECK_THROWS_AS(Network::random({.N = 4, .M = 3, .links = 5}), InvalidInput);
}

TEST_CASE("a batch finds each trial's weakest excited node and strongest rival, on every vector target") {
  detail::Random random(2, 0, 0);
  for (const auto& [N, theta] :
       {std::pair(3, 0.5), std::pair(64, 1.0), std::pair(130, 0.1), std::pair(700, 0.8)}) {
    const Network network = Network::random({.N = N, .M = 19, .theta = theta}, 3);
    on_every_vector_target([&, N = N] {
      detail::TrialBatch batch(detail::NetworkAccess::links(network));
      for (const int trials : {512, 77}) {
        std::vector<std::pair<double, double>> wanted;
        const std::vector<Count> levels{0, N / 9, N / 3, N + 1};
        std::vector<Count> reaching(2 * levels.size());
        for (int t = 0; t < trials; ++t) {
          std::vector<Count> excited;
          detail::draw_subset(19, 3, random, excited);
          detail::BitRow bits(detail::words_for(N));
          detail::BernoulliBits(t % 2 == 0 ? 0.4 : 1.0).fill_row(bits, N, random);
          batch.add(excited, bits);
          std::vector<Count> x;
          detail::NetworkAccess::links(network).overlaps(bits, x);
          for (Count j = 0; j < 19; ++j) {
            for (std::size_t i = 0; i < levels.size(); ++i)
              reaching[2 * i + std::ranges::count(excited, j)] += x[j] >= levels[i];
          }
          Count weakest = N;
          for (const Count j : excited) weakest = std::min(weakest, std::exchange(x[j], 0));
          wanted.emplace_back(weakest, *std::max_element(x.begin(), x.begin() + 19));
        }
        std::vector<std::pair<double, double>> got;
        const auto [extremes, fired] = batch.finish(levels);
        got.reserve(extremes.size());
        for (const auto& [weakest, rival] : extremes) got.emplace_back(weakest, rival);
        for (std::size_t i = 0; i < levels.size(); ++i)
          CHECK(std::pair(fired[i].others, fired[i].excited) ==
                std::pair(reaching[2 * i], reaching[2 * i + 1]));
        CHECK(got == wanted);
      }
    });
  }
}

TEST_CASE("a network reads back as it was written") {
  for (const auto& [M, N] : {std::pair(1, 1), std::pair(5, 1), std::pair(1, 3), std::pair(2, 2),
                             std::pair(9, 64), std::pair(9, 65), std::pair(20, 129)}) {
    for (Count index = 0; index < 8; ++index) {
      const std::string text = written(Network::random({.N = N, .M = M, .theta = 0.5}, 1, index));
      CHECK(written(from_text(text)) == text);
    }
  }
}

TEST_CASE("exact intervals have their closed forms at the ends, and are symmetric") {
  for (const Count n : {Count{1}, Count{30}, Count{1'000'000}, max_trials}) {
    const auto trials = static_cast<double>(n);
    CHECK(exact_interval(0, n).lower == 0);
    CHECK(relative_error(exact_interval(0, n).upper, -std::expm1(std::log(0.025) / trials)) < 1e-10);
    CHECK(relative_error(exact_interval(1, n).lower, -std::expm1(std::log(0.975) / trials)) < 1e-10);
    CHECK(exact_interval(n, n).upper == 1);
  }
  CHECK(relative_error(exact_interval(12, 50).lower, 1 - exact_interval(38, 50).upper) < 1e-10);
  CHECK(exact_interval(0, 0).upper == 1);
  CHECK_THROWS_AS(exact_interval(3, 2), InvalidInput);
}
