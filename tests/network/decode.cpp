#include "antiphon/decode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "network/every_family.hpp"
#include "network/step.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon;

namespace {

/// log p(y|u) less a term in y alone, from the channel's rows or the family's formula.
double log_likelihood(const Channel& channel, double y, Count u) {
  if (std::isnan(y)) return 0;
  const Spec* const spec = channel.spec();
  if (spec != nullptr && spec->family == "gaussian") {
    const double mean = static_cast<double>(std::min(u, channel.last_row().value_or(u)));
    return -std::pow((y - mean) / spec->parameters[0].real(), 2) / 2;
  }
  if (spec != nullptr && spec->family == "poisson") {
    const double mean = spec->parameters[0].real() + spec->parameters[1].real() * static_cast<double>(u);
    return (y == 0 ? 0 : y * std::log(mean)) - mean;
  }
  if (channel.is_continuous()) return 2 * std::log(u == 0 ? 1 - y : y);
  const OutputLaw row = channel.row(u);
  const auto found = std::ranges::find(row.values, y);
  return std::log(found == row.values.end() ? 0 : row.probabilities[found - row.values.begin()]);
}

std::vector<Count> members(unsigned mask) {
  std::vector<Count> nodes;
  for (; mask != 0; mask &= mask - 1) nodes.push_back(std::countr_zero(mask));
  return nodes;
}

/// The log-posterior of every set, less that of the likeliest.
std::vector<double> enumerate(const Channel& channel, const Network& network, const std::vector<double>& y,
                              const Decoding& decoding) {
  std::vector<std::vector<double>> table(y.size());
  for (std::size_t k = 0; k < y.size(); ++k) {
    for (Count u = 0; u <= network.M(); ++u) table[k].push_back(log_likelihood(channel, y[k], u));
  }
  std::vector<double> logs(1U << network.M(), -HUGE_VAL);
  for (unsigned mask = 0; mask < logs.size(); ++mask) {
    if (decoding.s && std::popcount(mask) != *decoding.s) continue;
    const double p = decoding.prevalence.value_or(0.5);
    logs[mask] = std::popcount(mask) * std::log(p / (1 - p));
    const std::vector<Count> u = network.inputs(members(mask));
    for (std::size_t k = 0; k < y.size(); ++k) logs[mask] += table[k][u[k]];
  }
  const double best = std::ranges::max(logs);
  for (double& log : logs) log -= best;
  return logs;
}

Setting as_setting(Setting links, const Decoding& decoding) {
  links.s = decoding.s.value_or(1);
  links.prevalence = decoding.prevalence;
  return links;
}

}  // namespace

TEST_CASE("the answer, its status and the posteriors match full enumeration for every family") {
  detail::Random random(1, 0, 0);
  std::array<int, 3> statuses{};
  for (const Channel& channel : every_family()) {
    for (const Decoding& decoding : {Decoding{.s = 0},
                                     {.s = 1},
                                     {.s = 3},
                                     {.s = 4},
                                     {.s = 8},
                                     {.s = 10},
                                     {.prevalence = 0.15},
                                     {.prevalence = 0.7}}) {
      for (long round = 0; round < extreme_calls(2); ++round) {
        const Setting setting =
            as_setting({.N = 4 + random.below(12), .M = 10, .theta = 0.1 + random.uniform() / 2}, decoding);
        const std::uint64_t seed = random.word();
        const Network network = Network::random(setting, seed);
        std::vector<double> y = network.outputs(channel, detail::draw_pattern(setting, random), seed);
        // An erasure has the value 0 too, which the caller has to tell from a silent node.
        if (channel.name().starts_with("erasure")) std::ranges::replace(y, 0.0, no_value);
        if (round % 2 == 1) y[1] = no_value;
        INFO(channel.name(), " s=", setting.s, " N=", setting.N, " seed=", seed);
        const std::vector<double> logs = enumerate(channel, network, y, decoding);
        const Decoded decoded = decode(channel, network, y, decoding);

        unsigned answer = 0;
        for (const Count j : decoded.excited) answer |= 1U << j;
        CHECK(logs[answer] > -1e-9);
        const auto likeliest = std::ranges::count_if(logs, [](double log) { return log > -1e-9; });
        CHECK(decoded.status == (likeliest > 1 ? Certainty::tie : Certainty::proved));
        ++statuses[static_cast<std::size_t>(decoded.status.value_or(Certainty::best_found))];
        std::vector<double> sums(10);
        double total = 0;
        for (unsigned mask = 0; mask < logs.size(); ++mask) {
          total += std::exp(logs[mask]);
          for (const Count j : members(mask)) sums[j] += std::exp(logs[mask]);
        }
        for (std::size_t j = 0; j < sums.size(); ++j)
          CHECK(std::abs(decoded.posteriors[j] - sums[j] / total) < 1e-8);
      }
    }
  }
  CHECK(std::min(statuses[0], statuses[1]) > 30);
}

TEST_CASE("posteriors are calibrated, whether the sets can be listed or not") {
  struct Case {
    const char* spec;
    Setting links;
    Decoding decoding;
  };
  for (const auto& [spec, links, decoding] :
       {Case{"or:p0=0.02,p1=0.9", {.N = 24, .M = 60, .links = 4}, {.s = 3}},
        {"or:p0=0.05,p1=0.9", {.N = 300, .M = 600, .links = 5}, {.prevalence = 0.06}},
        {"poisson:base=0.5,gain=2", {.N = 250, .M = 600, .theta = 0.025}, {.s = 40}}}) {
    const Channel channel = parse_channel(spec);
    detail::Random random(2, 0, 0);
    constexpr std::array edges{0.02, 0.2, 0.5, 0.8, 0.98, 2.0};
    std::array<double, edges.size()> excess{};
    std::array<double, edges.size()> variance{};
    for (Count trial = 0; trial < (links.M < 100 ? 100 : 12); ++trial) {
      const Network network = Network::random(links, 3, trial);
      const std::vector<Count> excited = detail::draw_pattern(as_setting(links, decoding), random);
      const Decoded decoded = decode(channel, network, network.outputs(channel, excited, 3, trial), decoding);
      for (Count j = 0; j < links.M; ++j) {
        const double p = decoded.posteriors[j];
        const auto bin = std::ranges::upper_bound(edges, p) - edges.begin();
        excess[bin] += std::ranges::binary_search(excited, j) - p;
        variance[bin] += p * (1 - p);
      }
    }
    for (std::size_t bin = 0; bin < edges.size(); ++bin) {
      INFO(std::string(spec), " below ", edges[bin]);
      CHECK(variance[bin] > 0.1);
      CHECK(std::abs(excess[bin]) < 1 + 3.5 * std::sqrt(variance[bin]));
    }
  }
}

TEST_CASE("a large network is decoded in the same way on every vector target") {
  const Network network = Network::random({.N = 260, .M = 3000, .theta = 0.15});
  const std::vector<Count> excited{5, 80, 700, 701, 1500, 2000, 2400, 2999};
  for (const Channel& channel : {or_channel(0.01, 0.95), gaussian_channel(0.7), adder_channel()}) {
    const std::vector<double> y = network.outputs(channel, excited, 1);
    const Decoded decoded = decode(channel, network, y, {.s = 8});
    CHECK(decoded.excited == excited);
    on_every_vector_target(
        [&] { CHECK(decode(channel, network, y, {.s = 8}).posteriors == decoded.posteriors); });
  }
}

TEST_CASE("a density is weighed at the observed value itself") {
  const Channel channel = density_channel(
      {.pdf = [](double y, Count u) { return u == 0 ? 2 * (1 - y) : 2 * y; }, .breakpoints = {0, 1}});
  const Network network(1, 1, std::vector<std::uint8_t>{1});
  for (const double y : {0.123, 0.5, 0.871})
    CHECK(std::abs(decode(channel, network, std::vector{y}, {.prevalence = 0.5}).posteriors[0] - y) < 1e-4);
}

TEST_CASE("the other rules decode too, and faulty outputs are refused") {
  const Network network(3, 4, std::vector<std::uint8_t>{1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1});
  const std::vector<double> y{0, 1, 1, 0};
  for (const Rule rule : {Rule::neuronal, Rule::winner, Rule::separate}) {
    const Decoded decoded = decode(or_channel(), network, y, {.s = 1, .rule = rule});
    CHECK(decoded.excited == std::vector<Count>{1});
    CHECK(decoded.posteriors == std::vector<double>{0, 1, 0});
    CHECK(decoded.threshold.has_value() == has_threshold(rule));
  }
  CHECK(decode(or_channel(), network, y, {.s = 1, .rule = Rule::neuronal, .threshold = 1}).excited.size() ==
        3);
  const auto refuses = [&](const std::vector<double>& outputs, const Decoding& decoding, const char* words) {
    CHECK_THROWS_WITH_AS(decode(or_channel(), network, outputs, decoding), doctest::Contains(words),
                         InvalidInput);
  };
  refuses({1, 0, 0, 0}, {.s = 1}, "no set");
  refuses({1, 0, 0, 0}, {.prevalence = 0.1}, "no set");
  refuses(y, {.prevalence = 0}, "no set");
  refuses({0, 1, 2, 0}, {.s = 1}, "is 2");
  refuses({0, 1}, {.s = 1}, "N = 4");
  refuses(y, {}, "either s or");
  refuses(y, {.s = 4}, "s = 4");
  refuses(y, {.prevalence = 0.1, .rule = Rule::winner}, "needs s");
}
