// The vector shortcuts and the sampled sums, against the reference values and the careful forms.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include "antiphon/families.hpp"
#include "channel/mixture.hpp"
#include "contract.hpp"
#include "draws.hpp"
#include "support.hpp"
#include "text/text.hpp"
#include "vector_targets.hpp"

using namespace antiphon;
using namespace contract;

namespace {

/// Holds every seventh point of a batch to the careful form.
double worst_share_in_sweep(const Channel& channel, Count s, const Numbers& loads, Rule rule) {
  const Numbers nats = batch(channel, s, loads, rule);
  double worst = 0;
  for (std::size_t j = 0; j < loads.size(); j += 7) {
    worst = std::max(worst, share_of_contract(nats[j], careful(channel, {s, loads[j]}, rule), channel, rule));
  }
  return worst;
}

void check_reference_values() {
  std::ifstream file(ANTIPHON_DATA_DIR "/capacity_reference.csv");
  std::string line;
  std::getline(file, line);
  int cases = 0;
  for (; std::getline(file, line); ++cases) {
    CAPTURE(line);
    // Only the channel, which comes first, can hold commas and quotes.
    std::erase(line, '"');
    const auto fields = text::split(line, ',');
    const auto numbers = std::span(fields).last(5);
    const Channel channel = parse_channel(line.substr(0, numbers[0].data() - line.data() - 1));
    const InputLaw law(text::to_count(numbers[0]).value_or(infinite),
                       text::to_real(numbers[1]).value_or(NAN));
    for (std::size_t k = 0; k < rules.size(); ++k) {
      CAPTURE(k);
      const double want = text::to_real(numbers[2 + k]).value_or(NAN);
      CHECK(share_of_contract(careful(channel, law, rules[k]), want, channel, rules[k]) < 1);
      CHECK(share_of_contract(capacity(channel, law, rules[k]), want, channel, rules[k]) < 1);
      CHECK(share_of_contract(batch(channel, law.s(), Numbers(4, law.load()), rules[k])[3], want, channel,
                              rules[k]) < 1);
    }
  }
  CHECK(cases > 200);
}

}  // namespace

TEST_CASE("every vector target meets the contract on the reference values") {
  on_every_vector_target(check_reference_values);
}

// A sweep crosses every switch between shortcuts and depths, and a batch makes each at another place than a
// single call does.
TEST_CASE("batches in any order, and single calls, agree with the careful forms") {
  Draws draws(5);
  for (long i = 0; i < extreme_calls(40); ++i) {
    const Channel channel = parse_channel(draws.spec());
    const bool one_s = i % 4 != 0;
    std::vector<Count> s(150, draws.excited());
    Numbers loads(s.size());
    const double least_mean = draws.one_of({1e-12, 1e-2, 1.0});
    for (std::size_t j = 0; j < s.size(); ++j) {
      if (!one_s) s[j] = draws.excited();
      loads[j] = j % 50 == 7 ? draws.one_of({0.0, 1.0}) : draws.load(s[j], least_mean, 80);
    }
    if (one_s && i % 3 != 0) std::ranges::sort(loads);
    for (const Rule rule : rules) {
      Numbers nats(s.size());
      capacity(channel, one_s ? std::span(s).first(1) : s, loads, nats, rule);
      for (std::size_t j = 0; j < s.size(); ++j) {
        const double want = careful(channel, {s[j], loads[j]}, rule);
        const double share =
            std::max(share_of_contract(nats[j], want, channel, rule),
                     share_of_contract(capacity(channel, {s[j], loads[j]}, rule), want, channel, rule));
        if (share >= 1)
          FAIL_CHECK(
              fmt::format("{} {} s = {} load = {}: {}", channel.name(), name(rule), s[j], loads[j], share));
      }
      CHECK(std::ranges::min(nats) >= 0);
    }
  }
}

TEST_CASE("the difference of entropies is given up before its rounding breaks the contract") {
  Draws draws(12);
  double worst = 0;
  int near_the_switch = 0;
  for (long i = 0; i < extreme_calls(30); ++i) {
    const Channel channel =
        std::array{dilution_channel(draws.uniform(0.3, 0.97), draws.uniform(0, 0.3)),
                   logistic_channel(draws.spread(0.02, 1), draws.uniform(0, 60)),
                   poisson_channel(draws.spread(0.1, 20), draws.spread(0.02, 1), 9)}[i % 3];
    Numbers loads(96);
    for (double& load : loads) load = draws.spread(1e-5, 0.9);
    const Numbers nats = batch(channel, 200, loads, Rule::efficient);
    for (std::size_t j = 0; j < loads.size(); ++j) {
      if (nats[j] < 5e-4 || nats[j] > 2e-2) continue;
      const double want = careful(channel, {200, loads[j]}, Rule::efficient);
      worst = std::max(
          {worst, relative_error(nats[j], want), relative_error(capacity(channel, {200, loads[j]}), want)});
      ++near_the_switch;
    }
  }
  CHECK(near_the_switch > 300);
  CHECK(worst < 1e-12);
}

TEST_CASE("a reference row is given up before a sweep into saturation leaves it too far behind") {
  const Channel channel = logistic_channel(1.06, 2);
  Numbers loads(3200);
  for (std::size_t j = 0; j < loads.size(); ++j) loads[j] = 0.4 + 1.8e-4 * static_cast<double>(j);
  const Numbers nats = batch(channel, 25, loads, Rule::efficient);
  double worst = 0;
  for (std::size_t j = 0; j < loads.size(); ++j)
    worst = std::max(worst, relative_error(nats[j], careful(channel, {25, loads[j]}, Rule::efficient)));
  CHECK(worst < 1e-12);
}

TEST_CASE("long sweeps over channels with two outputs agree with the careful form") {
  Draws draws(13);
  for (long i = 0; i < extreme_calls(60); ++i) {
    const double p0 = draws.one_of({0.0, 1e-9, draws.uniform()});
    const Channel channel =
        std::array{threshold_channel(draws.integer(1, 40), p0, draws.one_of({1.0, 0.9, p0 * 0.999999})),
                   dilution_channel(1 - draws.spread(1e-4, 1), p0),
                   logistic_channel(draws.spread(1e-3, 5), draws.spread(1, 900)),
                   parse_channel(draws.binary_spec(draws.integer(2, 40)))}[i % 4];
    const Count s = draws.excited();
    const double from = i % 3 == 0 ? 0 : draws.load(s, 1e-6, 900);
    const double to = i % 5 == 0 ? 1 : draws.load(s, 1e-3, 900);
    Numbers loads(700);
    for (std::size_t j = 0; j < loads.size(); ++j)
      loads[j] = std::lerp(from, to, static_cast<double>(j) / 699);
    INFO(channel.name(), " s = ", s, " from ", from, " to ", to);
    on_every_vector_target([&] { CHECK(worst_share_in_sweep(channel, s, loads, Rule::efficient) < 1); });
  }
}

TEST_CASE("merging the highest outputs of a capped channel keeps the contract") {
  const Channel spikes = poisson_channel(0.5, 1.5, 16);
  const auto table = state_of(spikes).table({0, 16}, detail::Depth::shallow);
  CHECK(table->merged_columns({0, 16}).size() < table->bulk_columns({0, 16}).size());

  Draws draws(15);
  for (long i = 0; i < extreme_calls(30); ++i) {
    const Count cap = draws.integer(1, 20);
    const Channel channel = std::array{
        poisson_channel(draws.one_of({0.0, 0.5, 20.0}), draws.spread(1e-3, 5), cap),
        poisson_channel(21, -draws.spread(1e-3, 1), cap), gaussian_channel(draws.spread(0.1, 9), cap)}[i % 3];
    const Count s = draws.excited();
    const double last = draws.load(s, 1e-3, 60);
    // The shorter sweep fits a short pack.
    for (const std::size_t size : {13, 100}) {
      Numbers loads(size);
      for (std::size_t j = 0; j < size; ++j)
        loads[j] = last * static_cast<double>(j + 1) / static_cast<double>(size + 1);
      INFO(channel.name(), " s = ", s, " to ", last);
      on_every_vector_target([&] { CHECK(worst_share_in_sweep(channel, s, loads, Rule::efficient) < 1); });
    }
  }
}

TEST_CASE("long sweeps of the neuronal rule, whose points start from their neighbours, agree with (18)") {
  Draws draws(14);
  for (long i = 0; i < extreme_calls(30); ++i) {
    const Channel channel =
        std::array{poisson_channel(draws.one_of({0.0, 0.5, 20.0}), draws.spread(0.05, 9), 6),
                   gaussian_channel(draws.spread(0.1, 9), 5), adder_channel(),
                   bsc_channel(draws.spread(1e-9, 0.5)).with_values({-draws.spread(1e-3, 9), 1.0})}[i % 4];
    const Count s = draws.excited();
    const double last = draws.load(s, 1e-3, 30);
    Numbers loads(300);
    for (std::size_t j = 0; j < loads.size(); ++j) loads[j] = last * static_cast<double>(j + 1) / 300;
    INFO(channel.name(), " s = ", s, " to ", last);
    CHECK(worst_share_in_sweep(channel, s, loads, Rule::neuronal) < 1);
  }
}

TEST_CASE("a sample of the inputs and outputs gives what all of them give") {
  using namespace detail;
  struct Case {
    const char* spec;
    InputLaw law;
  };
  for (const auto& [spec, law] :
       {Case{"dilution:miss=0.9999,p0=0.01", Poisson{9000}},
        Case{"dilution:miss=0.999", Binomial{200'000, 0.1}},
        Case{"logistic:gain=0.002,level=20000", Binomial{1'000'000'000'000, 2.3e-8}},
        Case{"logistic:gain=-0.01,level=30000", Poisson{31000}},
        Case{"gaussian:sigma=300", Binomial{30000, 0.6}},
        Case{"poisson:base=1,gain=0.7", Binomial{2000, 0.3}},
        Case{"poisson:base=1e5,gain=1e-3", Poisson{0.4}},
        Case{"poisson:base=9000,gain=90", Binomial{5, 0.5}}}) {
    CAPTURE(std::string(spec));
    const Channel channel = parse_channel(spec);
    const ChannelState& state = state_of(channel);
    REQUIRE(longest_stride(state, count_law(law), Depth::shallow).pays(1));
    // The same rows, from a model that does not say that they are smooth.
    struct Rough : Model {
      explicit Rough(const Model& model) : Model(model.shape()), whole(model) {}
      Range support(Count u, Depth depth) const override { return whole.support(u, depth); }
      double value(Count output, Depth depth) const override { return whole.value(output, depth); }
      void fill_row(Count u, Depth depth, Count first, std::span<double> row) const override {
        whole.fill_row(u, depth, first, row);
      }
      double small_step(Range from_to, Count output, Depth depth, double here, double next) const override {
        return whole.small_step(from_to, output, depth, here, next);
      }
      std::optional<double> mean(Count u) const override { return whole.mean(u); }
      std::optional<double> mean_step() const override { return whole.mean_step(); }
      const Model& whole;
    };
    const Channel whole = ChannelState::channel({spec, std::make_shared<Rough>(*state.model())});
    for (const Rule rule : rules) {
      CAPTURE(name(rule));
      CHECK(share_of_contract(capacity(channel, law, rule), careful(whole, law, rule), channel, rule) < 1);
    }
  }
}
