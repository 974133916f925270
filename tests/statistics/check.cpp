#include <algorithm>
#include <random>
#include <sstream>

#include "antiphon/check.hpp"
#include "antiphon/families.hpp"
#include "antiphon/simulate.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const Channel noisy_or = or_channel(0.05, 0.9);
const Setting small{.N = 400, .M = 50, .s = 4, .theta = 0.09, .threshold = 22};

/// A row for each count of a simulation of `actual`, reported as `claimed`.
std::vector<Run> report(const Channel& channel, const Setting& actual, const Setting& claimed,
                        const Experiment& experiment) {
  std::vector<Run> runs;
  for (const ErrorCount& count : simulate(channel, actual, {}, experiment)) {
    runs.push_back({.channel = channel,
                    .setting = claimed,
                    .trials = count.trials,
                    .errors = count.errors,
                    .network = count.network ? std::to_string(*count.network) : ""});
  }
  return runs;
}

bool rejects(const std::vector<Run>& runs) {
  const std::vector<Finding> findings = check(runs);
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& one) { return one.verdict == Verdict::inconsistent; });
}

std::vector<Finding> check_text(const std::string& text) {
  std::istringstream in(text);
  std::vector<Run> runs = read_runs(in, "runs.csv");
  for (Run& run : runs) run.channel = run.channel.value_or(noisy_or);
  return check(runs);
}

/// The findings for rows that give these further columns at the small setting.
std::vector<Finding> check_rows(const std::string& columns, const std::vector<std::string>& rows) {
  std::string text = "N,M,s,theta,threshold,trials,errors" + columns + "\n";
  for (const std::string& row : rows) text += "400,50,4,0.09,22," + row + "\n";
  return check_text(text);
}

bool mentions(const Finding& finding, std::string_view words) {
  return finding.hint.find(words) != std::string::npos;
}

}  // namespace

// With ANTIPHON_TEST_SCALE=400 the next two are the experiments that docs/simulation.md reports.
TEST_CASE("check rejects at most 1% of correct files") {
  const long files = extreme_calls(5);
  const Setting wide{.N = 150, .M = 200, .s = 3, .theta = 0.15, .rule = Rule::winner};
  const Setting skewed{.N = 200, .M = 20, .s = 2, .theta = 0.2, .threshold = 27};
  Setting other = small;
  other.threshold = 25;
  long fresh = 0;
  long reused = 0;
  for (long file = 0; file < files; ++file) {
    const auto seed = static_cast<std::uint64_t>(file);
    std::vector<Run> runs;
    for (const Setting& setting : {small, other, wide})
      runs.push_back(
          report(noisy_or, setting, setting, {.trials = 300, .seed = seed, .literal = true}).front());
    fresh += rejects(runs);
    const Setting& setting = file % 2 == 0 ? small : skewed;
    reused +=
        rejects(report(noisy_or, setting, setting,
                       {.trials = 25'000, .seed = seed, .trials_per_network = 1000, .each_network = true}));
  }
  MESSAGE("of ", files, " correct files each, it rejects ", fresh, " with fresh networks and ", reused,
          " with reused ones");
  CHECK(fresh <= (files + 99) / 100);
  CHECK(reused <= (files + 99) / 100);
}

TEST_CASE("check catches > for >= at least 95% of the time") {
  const Setting claimed{.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .threshold = 118};
  Setting actual = claimed;
  actual.threshold = 119;
  const long files = extreme_calls(1);
  long caught = 0;
  long named = 0;
  for (long file = 0; file < files; ++file) {
    const Finding finding =
        check(report(noisy_or, actual, claimed, {.trials = 2000, .seed = static_cast<std::uint64_t>(file)}))
            .front();
    caught += finding.verdict == Verdict::inconsistent;
    named += mentions(finding, "> in place of >=");
  }
  MESSAGE("of ", files, " files it rejects ", caught, " and names the mistake in ", named);
  CHECK(caught >= 0.95 * files);
  CHECK(named >= 0.95 * files);
}

TEST_CASE("our own trials decide where the theory's bracket cannot") {
  const Channel channel = erasure_channel(0.2);
  const Setting setting{.N = 120, .M = 300, .s = 3, .theta = 0.15, .rule = Rule::winner};
  const Bracket bounds = error_probability(channel, setting).error;
  std::vector<Run> runs = report(channel, setting, setting, {.trials = 300, .literal = true});
  const Finding finding = check(runs).front();
  CHECK(finding.verdict == Verdict::consistent);
  CHECK(finding.simulated_trials > 0);
  CHECK(finding.expected.upper - finding.expected.lower < (bounds.upper - bounds.lower) / 4);
  const bool room_above = bounds.upper - finding.expected.upper > finding.expected.lower - bounds.lower;
  runs[0].errors = std::llround(300 * (room_above ? bounds.upper : bounds.lower));
  CHECK(rejects(runs));
}

TEST_CASE("the trials or the threshold that an inconclusive hint names do decide") {
  Setting setting = small;
  setting.N = 1600;
  setting.threshold = 90;
  const Finding finding = check(report(noisy_or, setting, setting, {.trials = 1000})).front();
  REQUIRE(finding.verdict == Verdict::inconclusive);
  const auto number_after = [&](const std::string& words) {
    return std::stod(finding.hint.substr(finding.hint.find(words) + words.size()));
  };
  REQUIRE(mentions(finding, "as many trials as now"));
  CHECK(check(report(noisy_or, setting, setting, {.trials = static_cast<Count>(number_after("about "))}))
            .front()
            .verdict == Verdict::consistent);
  setting.threshold = number_after("at threshold ");
  CHECK(check(report(noisy_or, setting, setting, {.trials = 1000})).front().verdict == Verdict::consistent);
}

TEST_CASE("rows add up, but the same seeded trials count once") {
  const auto trials = [](const std::string& columns, const std::vector<std::string>& rows) {
    return check_rows(columns, rows).at(0).total.trials;
  };
  CHECK(trials("", {"100,19", "100,19"}) == 200);
  CHECK(trials(",seed", {"100,19,1", "100,19,2"}) == 200);
  CHECK(trials(",seed", {"100,19,1", "100,19,1"}) == 100);
  CHECK(trials(",seed", {"100,19,1", "100,21,1"}) == 200);
  CHECK(trials(",seed", {"100,19,1", "300,60,1"}) == 300);
  CHECK(trials(",seed,shard", {"100,19,1,a", "100,19,1,b"}) == 200);
  CHECK(trials(",seed,first_trial", {"100,19,1,0", "100,19,1,100", "100,19,1,100"}) == 200);
  CHECK(trials(",seed,first_trial", {"100,19,1,100", "200,38,1,0", "50,9,1,200"}) == 250);
  CHECK(trials(",seed,first_trial,method", {"100,19,1,0,literal", "100,19,1,0,in-law"}) == 200);
}

TEST_CASE("counts that no binomial test can judge are inconclusive, with the reason") {
  for (const auto& [columns, row, reason] :
       {std::tuple(",network", "9000,10,a", "one network"),
        std::tuple(",matrix", "9000,10,plan.csv", "matrix"),
        std::tuple(",trials_per_network", "9000,10,900", "--each-network"),
        std::tuple(",trials_per_network", "9000,10,9000", "one network"),
        std::tuple("", "0,0", "no trials")}) {
    const Finding finding = check_rows(columns, {row}).at(0);
    CAPTURE(finding.hint);
    CHECK(finding.verdict == Verdict::inconclusive);
    CHECK(!finding.p_value);
    CHECK(mentions(finding, reason));
  }
}

TEST_CASE("runs read the same however they were saved") {
  for (const char* const text : {
           "Results of 3 "
           "May\n\nn;m;S;Theta;d;Trials;Errors\n400;50;4;0,09;22;3000;570\n;;\nTotal;50;4;0,09;22;3000;"
           "570\nchecked "
           "twice\n",
           ",errors,trials,threshold,lambda,s,M,N,network\n0,570.0,3e3,22.0,0.36,4,50,400,NA\n",
           "# N M s theta threshold trials errors\n400 50 4 0.09 22 3000 570\n",
           "N,M,s,theta,threshold,trials,errors\n400,50,4,0.09,22,1000,190\nM,N,s,theta,threshold,trials,"
           "errors\n50,400,4,0.09,22,2000,380\n",
       }) {
    INFO(std::string(text));
    const std::vector<Finding> findings = check_text(text);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].total.setting == small);
    CHECK(findings[0].total.trials == 3000);
    CHECK(findings[0].total.errors == 570);
  }
}

TEST_CASE("a faulty file of runs is refused with its line") {
  for (const auto& [row, message] :
       {std::pair("10,11", "line 2: errors = 11"), std::pair("10,0.5", "line 2: errors is"),
        std::pair("10", "line 2: errors is"), std::pair("10,1,7", "line 2: this row has 8 cells")}) {
    CHECK_THROWS_WITH_AS(check_rows("", {row}), doctest::Contains(message), InvalidInput);
  }
  CHECK_THROWS_WITH_AS(check_text("N,M,s,theta,threshold,trials,error\n1,1,1,1,1,1,0\n"),
                       doctest::Contains("no column errors"), InvalidInput);
  CHECK_THROWS_WITH_AS(check_text("N,M,s,theta,trials,errors\n1,1,1,1,1,0\n"), doctest::Contains("threshold"),
                       InvalidInput);
  CHECK_THROWS_WITH_AS(check_rows(",d", {"10,1,22"}), doctest::Contains("two columns"), InvalidInput);
}

TEST_CASE("extreme arguments: check") {
  std::mt19937_64 random(3);
  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const std::vector<double> reals{0,           5e-324, 1e-17, 0.3,  0.3,
                                  1 - 1e-16,   1,      1,     1e18, -std::numeric_limits<double>::infinity(),
                                  std::nan("")};
  const std::vector<Count> counts{0, 1, 1, 2, 2, 30, 30, max_trials / 2, max_alpha_nodes, -1};
  for (long call = 0; call < extreme_calls(150); ++call) {
    Run run{.channel = random() % 2 == 0 ? noisy_or : or_channel(),
            .setting = {.N = any(std::vector<Count>{1, 9}),
                        .M = any(counts),
                        .s = any(std::vector<Count>{1, 2}),
                        .theta = any(reals),
                        .threshold = any(reals)},
            .trials = any(counts),
            .errors = any(counts)};
    std::vector<Run> runs{run, run};
    if (random() % 3 == 0) {
      runs[0].network = "a";
      runs[1].network = "b";
      runs[1].trials = any(counts);
    }
    try {
      for (const Finding& finding : check(runs)) {
        CHECK((finding.p_value.value_or(0) >= 0 && finding.p_value.value_or(0) <= 1));
        CHECK((finding.expected.lower >= 0 && finding.expected.lower <= finding.expected.upper &&
               finding.expected.upper <= 1));
        CHECK(finding.hint.empty() == (finding.verdict == Verdict::consistent));
      }
    } catch (const InvalidInput& refusal) {
      CHECK(!std::string_view(refusal.what()).empty());
    }
  }
}
