#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "antiphon/families.hpp"
#include "numerics/random/random.hpp"
#include "statistics/runs.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const Channel noisy_or = or_channel(0.05, 0.9);

/// A file of three sizes of network.
std::vector<Setting> three_settings(Rule rule) {
  std::vector<Setting> settings;
  for (const Count size : {60, 90, 120}) {
    Setting& setting = settings.emplace_back(Setting{.N = size, .M = 16, .s = 2, .theta = 0.2, .rule = rule});
    setting.threshold = error_probability(noisy_or, setting).threshold;
  }
  return settings;
}

/// The rows of a simulator that changes each setting or the channel before it runs.
std::vector<Run> planted(Rule rule, const std::function<void(Setting&)>& bug,
                         const Channel& channel = noisy_or) {
  std::vector<Run> runs;
  for (const Setting& claimed : three_settings(rule)) {
    Setting actual = claimed;
    bug(actual);
    runs.push_back(report(channel, actual, claimed, {.trials = 10'000}).front());
    runs.back().channel = noisy_or;
  }
  return runs;
}

std::string hint_of(const std::vector<Run>& runs) {
  for (const Finding& finding : check(runs)) {
    if (finding.verdict == Verdict::inconsistent) return finding.hint.substr(finding.hint.find(';') + 2);
  }
  return "not rejected";
}

/// The winner rule on nodes 0 and 1, counting an error only if a rival scores strictly higher.
Count errors_with_kind_ties(const Setting& setting, Count trials) {
  detail::Random random(1, 0, setting.N);
  Count errors = 0;
  for (Count trial = 0; trial < trials; ++trial) {
    std::vector<int> x(setting.M);
    for (Count k = 0; k < setting.N; ++k) {
      const bool first = random.uniform() < setting.theta;
      const bool second = random.uniform() < setting.theta;
      if (random.uniform() >= (first || second ? 0.9 : 0.05)) continue;
      x[0] += first;
      x[1] += second;
      for (Count j = 2; j < setting.M; ++j) x[j] += random.uniform() < setting.theta;
    }
    errors += *std::max_element(x.begin() + 2, x.end()) > std::min(x[0], x[1]);
  }
  return errors;
}

}  // namespace

TEST_CASE("the hint names a planted mistake, and no other") {
  CHECK(hint_of(planted(Rule::neuronal, [](Setting& s) { s.threshold = s.threshold.value_or(0) + 1; })) ==
        "every row fits > in place of >= at the threshold");
  CHECK(hint_of(planted(Rule::neuronal, [](Setting& s) { s.threshold = s.threshold.value_or(0) - 1; })) ==
        "every row fits a threshold one too low");
  CHECK(hint_of(planted(Rule::neuronal, [](Setting& s) { s.M = s.s; })) ==
        "every row fits false alarms left uncounted");
  CHECK(hint_of(planted(Rule::winner, [](Setting& s) { s.rule = Rule::efficient; })) ==
        "every row fits the efficient rule");
  for (const Rule rule : {Rule::neuronal, Rule::winner}) {
    const auto fixed_links = [](Setting& s) {
      s.links = s.N / 5;
      s.theta = no_value;
    };
    CHECK(hint_of(planted(rule, fixed_links)).starts_with("every row fits a fixed number of links"));
  }

  std::vector<Run> runs = planted(Rule::winner, [](Setting&) {});
  for (Run& run : runs) run.errors = run.trials - run.errors;
  CHECK(hint_of(runs) == "every row fits successes counted as errors");
  for (Run& run : runs) run.errors = errors_with_kind_ties(run.setting, run.trials);
  CHECK(hint_of(runs) == "every row fits ties that favour the true set");
}

TEST_CASE("the hint finds another level of noise, or noise that was left out") {
  const auto no_bug = [](Setting&) {};
  CHECK(hint_of(planted(Rule::neuronal, no_bug, or_channel(0.05, 0.75)))
            .starts_with("every row fits p1 near 0.7"));
  const std::string hint = hint_of(planted(Rule::neuronal, no_bug, or_channel(0, 0.9)));
  const std::size_t place = hint.find("p0 near ");
  REQUIRE(place != std::string::npos);
  CHECK(std::stod(hint.substr(place + 8)) < 0.01);
}

TEST_CASE("a mistake is named only if it fits every row of its own file") {
  std::vector<Run> runs = planted(Rule::neuronal, [](Setting& s) { s.M = s.s; });
  runs[1] = planted(Rule::neuronal, [](Setting&) {})[1];
  CHECK(hint_of(runs).starts_with("no common mistake"));
  runs[1].file = "another simulator";
  CHECK(hint_of(runs) == "every row fits false alarms left uncounted");
}
