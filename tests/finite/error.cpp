#include "antiphon/error.hpp"

#include <array>
#include <map>
#include <numbers>
#include <random>
#include <string>

#include "antiphon/capacity.hpp"
#include "antiphon/design.hpp"
#include "antiphon/efficient_bounds.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "finite/neuronal.hpp"
#include "finite/rivals/rivals.hpp"
#include "numerics/binomial.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon;

namespace {

constexpr std::array all_rules{Rule::neuronal, Rule::winner, Rule::efficient};

std::vector<Channel> many_channels() {
  std::vector<Channel> channels;
  for (const char* const spec :
       {"or", "or:p0=0.05,p1=0.9", "binary:0.9,0.1", "binary:0.5", "binary:0,1,0",
        "threshold:level=3,p0=0.01", "bsc:flip=1e-30", "dilution:miss=0.5", "logistic:gain=2,level=1",
        "erasure:prob=0.3", "adder", "adder:cap=2", "poisson:base=0.5,gain=2", "poisson:base=0,gain=30,cap=2",
        "gaussian:sigma=0.7", "gaussian:sigma=1e-4,cap=1", "gaussian:sigma=1e6"}) {
    channels.push_back(parse_channel(spec));
  }
  channels.push_back(bsc_channel(0.1).with_values(std::vector{-1.0, 1.0}));
  channels.push_back(bsc_channel(0.1).with_values(std::vector{-1e-100, 1e100}));
  channels.push_back(or_channel(0.1, 0.9).with_values(std::vector{-1.0, std::numbers::pi}));
  return channels;
}

template <class List>
auto pick(const List& list, std::mt19937_64& random) {
  return list[random() % list.size()];
}

void check_valid(const ErrorProbability& found) {
  CHECK(0 <= found.error.lower);
  CHECK(found.error.lower <= found.error.upper);
  CHECK(found.error.upper <= 1);
  CHECK(std::isfinite(found.threshold.value_or(0)));
  for (const double p : {found.miss.value_or(0), found.false_alarm.value_or(0)}) CHECK((p >= 0 && p <= 1));
}

/// The efficient rule's error at s = 1, summed over the m β-nodes that fire and the links to each kind.
double single_error_by_definition(double p0, double p1, const Setting& setting) {
  using detail::binomial_pmf;
  const double theta = setting.theta;
  const double fires = std::lerp(p0, p1, theta);
  const auto rivals = static_cast<double>(setting.M - 1);
  double right = 0;
  for (Count m = 0; m <= setting.N; ++m) {
    const Count n = setting.N - m;
    std::map<double, std::array<double, 2>> by_score;
    for (Count a = 0; a <= m; ++a) {
      for (Count b = 0; b <= n; ++b) {
        by_score[static_cast<double>(a) * std::log(p1 / p0) +
                 static_cast<double>(b) * std::log((1 - p1) / (1 - p0))] = {
            binomial_pmf(a, m, theta * p1 / fires) * binomial_pmf(b, n, theta * (1 - p1) / (1 - fires)),
            binomial_pmf(a, m, theta) * binomial_pmf(b, n, theta)};
      }
    }
    double below = 0;
    for (const auto& [score, chances] : by_score) {
      const auto [excited, rival] = chances;
      double wins = 0;
      for (Count k = 0; k < setting.M; ++k)
        wins += std::pow(below + rival, static_cast<double>(k)) *
                std::pow(below, rivals - static_cast<double>(k));
      right += binomial_pmf(m, setting.N, fires) * excited * wins / (rivals + 1);
      below += rival;
    }
  }
  return 1 - right;
}

}  // namespace

TEST_CASE("one excited node has the efficient error of the definition, on every vector target") {
  for (const Count M : {2, 100}) {
    const Setting setting{.N = 37, .M = M, .s = 1, .theta = 0.4, .rule = Rule::efficient};
    const double expected = single_error_by_definition(0.23, 0.7, setting);
    on_every_vector_target([&] {
      const Bracket found = error_probability(or_channel(0.23, 0.7), setting).error;
      CHECK(found.lower == found.upper);
      CHECK(relative_error(found.upper, expected) < 1e-10);
    });
  }
}

TEST_CASE("the chance that two nodes both miss matches the d × d recursion") {
  constexpr int d = 25;
  for (const detail::PairLinks links :
       {detail::PairLinks{0.5, 0.2, 0.1}, {0, 0.45, 0.1}, {0.6, 0.2, 0}, {0.7, 0, 0.3}}) {
    const auto found =
        detail::both_miss_given_firing(links, d, {10, 150}, 200, 1e9).value_or(std::vector<double>());
    REQUIRE(found.size() == 141);
    std::array<std::array<double, d + 1>, d + 1> table{};
    table[1][1] = 1;
    for (int m = 1; m <= 150; ++m) {
      double total = 0;
      for (int i = d; i >= 1; --i) {
        for (int j = d; j >= 1; --j) {
          total += table[i][j] = links.neither * table[i][j] +
                                 links.one * (table[i - 1][j] + table[i][j - 1]) +
                                 links.both * table[i - 1][j - 1];
        }
      }
      if (m >= 10) CHECK(relative_error(found[m - 10], total) < 1e-11);
    }
  }
}

TEST_CASE("the error falls with N below capacity and rises above it") {
  const Channel channel = or_channel(0.1, 0.8);
  for (const Rule rule : all_rules) {
    const double nats = capacity(channel, Binomial{1, 0.4}, rule);
    const auto error = [&](double log_size, double share) {
      const Setting setting{
          std::llround(log_size / (share * nats)), std::llround(std::exp(log_size)), 1, 0.4, {}, rule};
      return error_probability(channel, setting).error;
    };
    for (const double log_size : {10.0, 20.0}) {
      CHECK(error(2 * log_size, 0.5).upper < error(log_size, 0.5).lower);
      CHECK(error(2 * log_size, 2).lower > error(log_size, 2).upper);
    }
  }
}

TEST_CASE("(26) as printed is no bound, and the mended one is") {
  constexpr double n = 40'000;
  constexpr double theta = 1e-4;
  const Setting setting{40'000, 100, 4, theta, {}, Rule::efficient};
  // Some excited node has no link, and then at best ties with one of the 96 others having none either.
  const double unlinked = std::pow(1 - theta, n);
  const double rival_unlinked = 1 - std::pow(1 - unlinked, 96);
  const double at_least = (1 - std::pow(1 - unlinked, 4)) * rival_unlinked / 2;

  // As printed, it watches one subset for each r. Let K say that the first node alone makes some β-node fire;
  // that 99% of them are silent is as good as certain.
  double printed = std::pow(1 - theta * std::pow(1 - theta, 3), n);
  double rivals = 1;
  for (int r = 1; r <= 4; ++r) {
    rivals *= (97.0 - r) / r;
    printed += rivals * r * theta * std::pow(1 - theta, 0.99 * n * r);
  }
  CHECK(printed < 0.021);
  CHECK(at_least > 0.029);
  CHECK(efficient_bounds(or_channel(), setting).threshold_union > at_least);
  CHECK(error_probability(or_channel(), setting).error.upper > at_least);
}

TEST_CASE("the named bounds match their closed forms for a noiseless link") {
  // Z = N log 2 for certain.
  const EfficientBounds roomy = efficient_bounds(or_channel(), {20, 1001, 1, 0.5});
  CHECK(relative_error(roomy.threshold_union, 1000 / 0x1p20) < 1e-9);
  CHECK(relative_error(roomy.gallager, 1000 / 0x1p20) < 1e-9);
  CHECK(relative_error(roomy.exponents.at(0), std::numbers::ln2 - std::log(1000) / 20) < 1e-9);
  const EfficientBounds crowded = efficient_bounds(or_channel(), {5, 1000, 1, 0.5});
  CHECK(relative_error(crowded.meta_converse, 1 - 32.0 / 1000) < 1e-4);
  CHECK(relative_error(crowded.fano, 1 - 6 * std::numbers::ln2 / std::log(1000)) < 1e-9);
  CHECK(crowded.normal_approximation == 1);
}

TEST_CASE("random settings keep the bounds of all rules in order") {
  std::mt19937_64 random(4);
  const std::vector<Channel> channels = many_channels();
  for (int trial = 0; trial < 40; ++trial) {
    const Channel& channel = channels[trial % channels.size()];
    Setting setting{.N = pick(std::array{3, 30, 200, 900}, random),
                    .s = pick(std::array{1, 2, 5}, random),
                    .theta = pick(std::array{0.02, 0.2, 0.5, 0.9}, random)};
    setting.M = setting.s + pick(std::array<Count, 4>{1, 20, 10'000, 1'000'000'000'000}, random);
    INFO(channel.name(), " N ", setting.N, " M ", setting.M, " s ", setting.s, " theta ", setting.theta);
    double worse_rule = 1;
    for (const Rule rule : all_rules) {
      setting.rule = rule;
      const ErrorProbability found = error_probability(channel, setting);
      check_valid(found);
      CHECK(found.error.lower <= worse_rule * (1 + 1e-9));
      worse_rule = std::min(worse_rule, found.error.upper);
    }
    const EfficientBounds named = efficient_bounds(channel, setting);
    CHECK(std::max(named.fano, named.meta_converse) <= worse_rule * (1 + 1e-9));
  }
}

TEST_CASE("steps widen the bracket upwards only") {
  Setting setting{400, 50, 2, 0.15, 40};
  const Bracket once = error_probability(or_channel(), setting).error;
  setting.steps = 1000;
  const Bracket held = error_probability(or_channel(), setting).error;
  CHECK(held.lower == once.lower);
  CHECK(relative_error(held.upper, 1 - std::pow(1 - once.upper, 1000)) < 1e-9);
}

TEST_CASE("the best threshold is the best of a sweep, on any number of threads") {
  for (const char* const spec : {"or:p0=0.05,p1=0.9", "poisson:base=0.2,gain=1", "gaussian:sigma=0.05"}) {
    const Channel channel = parse_channel(spec);
    const Setting best{600, 100, 3, 0.1};
    std::vector<Setting> sweep(100, best);
    for (std::size_t i = 0; i < sweep.size(); ++i) sweep[i].threshold = i;
    const std::vector<ErrorProbability> results = error_probability(channel, sweep, {.threads = 2});
    const double least = error_probability(channel, best).error.upper;
    for (const ErrorProbability& result : results) CHECK(least <= result.error.upper * (1 + 1e-6));
    CHECK(results[40].error.upper == error_probability(channel, sweep[40]).error.upper);
  }
}

TEST_CASE("a design meets its target, and no θ on a fine grid does so with fewer nodes") {
  const std::vector<std::pair<std::string, Target>> cases{
      {"or:p0=0.05,p1=0.9", {200, 3, 1e-2}},
      {"or", {4, 1, 0.2}},
      {"binary:0.1,0.9,0.1", {50, 4, 1e-3, Rule::efficient}},
      {"or:p0=0.05,p1=0.9", {1000, 40, 1e-2, Rule::efficient}},
      {"binary:0.1,0.8", {256, 1, 1e-3, Rule::winner}},
      {"adder", {30, 2, 0.05, Rule::neuronal, 10}},
      {"gaussian:sigma=1", {30, 2, 1e-2, Rule::winner}}};
  for (const auto& [spec, target] : cases) {
    const Channel channel = parse_channel(spec);
    INFO(channel.name());
    const Design found = design(channel, target);
    CHECK(found.error_upper <= target.error);
    CHECK(found.error_upper == error_probability(channel, found.setting).error.upper);
    Setting smaller{found.setting.N - 1, target.M, target.s, 0, {}, target.rule, target.steps};
    double least = 1;
    for (int i = -50; i <= 50; ++i) {
      smaller.theta = std::min(found.setting.theta * std::exp(i / 100.0), 1.0);
      // The lower end of the other rules' bracket is dear, and plays no part here.
      least = std::min(least, has_threshold(target.rule)
                                  ? error_probability(channel, smaller).error.upper
                                  : detail::rival_upper(channel, smaller, detail::Effort::precise, {}));
    }
    CHECK(least > target.error);
  }
}

TEST_CASE("a design says when no N will do, and when one node is enough") {
  CHECK_THROWS_WITH_AS(design(parse_channel("binary:0.9,0.1"), {100, 2, 0.01}),
                       doctest::Contains("no N can meet"), InvalidInput);
  CHECK_THROWS_AS(design(parse_channel("bsc:flip=0.499999"), {100, 1, 0.01}), LimitExceeded);
  CHECK(design(parse_channel("binary:0.5"), {2, 1, 0.6, Rule::efficient}).setting.N == 1);
  CHECK(design(or_channel(), {3, 3, 1e-9}).setting.N == 1);
}

TEST_CASE("extreme arguments: error probabilities and designs") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr Count huge = 1'000'000'000'000'000'000;
  const std::array<Count, 12> sizes{1, 1, 2, 2, 3, 7, 50, 3000, 1'000'000'000, huge, infinite, 0};
  const std::array<Count, 9> excited{1, 1, 1, 2, 2, 3, 7, huge, -1};
  const std::array chances{0.0, 5e-324, 1e-300, 1e-18, 1e-5, 0.3, 0.5, 1 - 1e-16, 1.0, nan};
  const std::array levels{0.0,  5e-324, -5e-324, 0.5,      1.0,      -1.0, 3.0,
                          1e18, -1e18,  1.7e308, -1.7e308, HUGE_VAL, nan};
  const std::vector<Channel> channels = many_channels();
  std::mt19937_64 random(5);
  for (long call = 0; call < extreme_calls(300); ++call) {
    const Channel channel = pick(channels, random);
    Setting setting{pick(sizes, random),
                    pick(sizes, random),
                    pick(excited, random),
                    pick(chances, random),
                    {},
                    pick(all_rules, random),
                    random() % 4 == 0 ? pick(sizes, random) : 1};
    if (random() % 4 == 0) setting.rule = Rule::separate;
    if (has_threshold(setting.rule) && random() % 3 != 0) setting.threshold = pick(levels, random);
    if (std::isnan(setting.theta) && random() % 2 == 0) setting.links = pick(sizes, random);
    INFO(channel.name(), " N ", setting.N, " M ", setting.M, " s ", setting.s, " theta ", setting.theta,
         " rule ", name(setting.rule), " d ", setting.threshold.value_or(nan), " steps ", setting.steps,
         " call ", call);
    try {
      if (call % 20 == 0) {
        Target target{setting.M, setting.s, setting.theta, setting.rule, setting.steps};
        if (random() % 3 == 0) target.N = setting.N;
        if (random() % 3 == 0) target.theta = pick(chances, random);
        target.best_links = random() % 4 == 0;
        const Design found = design(channel, target);
        CHECK(found.error_upper <= target.error);
      } else if (call % 10 == 0) {
        const EfficientBounds named = efficient_bounds(channel, setting);
        check_valid(
            {{std::max(named.fano, named.meta_converse), std::min(named.gallager, named.threshold_union)}});
      } else {
        check_valid(error_probability(channel, setting));
      }
    } catch (const InvalidInput& refusal) {
      CHECK(std::string(refusal.what()).size() > 10);
    }
  }
}
