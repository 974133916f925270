#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "antiphon/check.hpp"
#include "antiphon/families.hpp"
#include "antiphon/simulate.hpp"
#include "numerics/random/variates.hpp"
#include "statistics/runs.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const Channel noisy_or = or_channel(0.05, 0.9);
const Setting small{.N = 400, .M = 50, .s = 4, .theta = 0.09, .threshold = 22};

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

/// The chance that one row's errors lie beyond the nearest counts that are rejected on either side.
double chance_of_rejection(std::vector<Run> runs, std::size_t row, double truth) {
  const Count typical = runs[row].errors;
  const auto first_rejected = [&](Count step) {
    Count& errors = runs[row].errors = typical;
    while (errors >= 0 && errors <= runs[row].trials && !rejects(runs)) errors += step;
    return errors;
  };
  const Count trials = runs[row].trials;
  return detail::binomial_at_least(first_rejected(-1) + 1, trials, truth).no +
         detail::binomial_at_least(first_rejected(1), trials, truth).yes;
}

}  // namespace

TEST_CASE("check rejects at most 1% of correct files") {
  // With two excited nodes the theory is exact, so the chance of a rejection can be added up.
  std::vector<Run> runs;
  std::vector<double> truths;
  for (const double threshold : {9, 11, 14}) {
    const Setting setting{.N = 100, .M = 20, .s = 2, .theta = 0.2, .threshold = threshold};
    truths.push_back(error_probability(noisy_or, setting).error.upper);
    runs.push_back({.channel = noisy_or, .setting = setting, .trials = 1000});
    runs.back().errors = std::llround(1000 * truths.back());
  }
  double chance = 0;
  for (std::size_t row = 0; row < runs.size(); ++row) chance += chance_of_rejection(runs, row, truths[row]);
  CHECK(chance <= 0.01);
  CHECK(chance > 0.005);
}

TEST_CASE("check rejects at most 1% of correct files that only our own trials can judge") {
  const Setting setting{.N = 24, .M = 12, .s = 2, .rule = Rule::winner, .links = 4, .balanced = true};
  const double truth = simulate(noisy_or, setting, {.trials = 100'000}).error();
  const std::vector<Run> runs{
      {.channel = noisy_or, .setting = setting, .trials = 100, .errors = std::llround(100 * truth)}};
  REQUIRE(check(runs).front().simulated_trials > 0);
  CHECK(chance_of_rejection(runs, 0, truth) <= 0.01);
}

TEST_CASE("check rejects at most 1% of correct files with reused networks") {
  // Each file draws 25 networks from a pool, whose mean lies well within a file's scatter of the truth.
  const Setting setting{.N = 64, .M = 8, .s = 2, .theta = 0.25, .threshold = 9};
  const std::vector<Run> pool =
      report(noisy_or, setting, setting,
             {.trials = Count{4000} * 128, .trials_per_network = 128, .each_network = true});
  detail::Random random(1, 0, 0);
  const Count files = extreme_calls(1500);
  Count rejected = 0;
  for (Count file = 0; file < files; ++file) {
    std::vector<Count> chosen;
    detail::draw_subset(std::ssize(pool), 25, random, chosen);
    std::vector<Run> runs;
    runs.reserve(chosen.size());
    for (const Count network : chosen) runs.push_back(pool[network]);
    rejected += rejects(runs);
  }
  MESSAGE("it rejects ", rejected, " of ", files);
  CHECK(exact_interval(rejected, files).upper <= 0.01);
}

TEST_CASE("check catches > for >=, and names it, at least 95% of the time") {
  const Setting claimed{.N = 2000, .M = 5000, .s = 5, .theta = 0.1, .threshold = 118};
  Setting actual = claimed;
  actual.threshold = 119;
  const double error = error_probability(noisy_or, actual).error.upper;
  // The counts that are rejected, and those that fit a mistake, are each a range. So its two ends settle it.
  const Count fewest = std::llround(2000 * error) - 23;
  const Count most = fewest + 46;
  REQUIRE(detail::binomial_at_least(fewest, 2000, error).yes -
              detail::binomial_at_least(most + 1, 2000, error).yes >=
          0.95);
  for (const Count errors : {fewest, most}) {
    const Run run{.channel = noisy_or, .setting = claimed, .trials = 2000, .errors = errors};
    const Finding finding = check(std::vector{run}).front();
    CHECK(finding.verdict == Verdict::inconsistent);
    CHECK(mentions(finding, "> in place of >="));
  }
}

TEST_CASE("the theory decides where it can, and our own trials elsewhere, under every rule") {
  for (const Rule rule : {Rule::neuronal, Rule::separate, Rule::winner, Rule::efficient}) {
    INFO(name(rule));
    Setting setting{.N = rule == Rule::efficient ? 50 : 150, .M = 40, .s = 2, .theta = 0.2, .rule = rule};
    setting.threshold = error_probability(noisy_or, setting).threshold;
    const Finding by_theory = check(report(noisy_or, setting, setting, {.trials = 10'000})).front();
    CHECK(by_theory.verdict == Verdict::consistent);
    CHECK(by_theory.simulated_trials == 0);

    const Channel counting = poisson_channel(1, 2);
    Setting linked{.N = 40, .M = 40, .s = 2, .rule = rule, .links = 8};
    linked.threshold = simulate(counting, linked, {.trials = 1}).threshold;
    std::vector<Run> runs = report(counting, linked, linked, {.trials = 300});
    const Finding by_trials = check(runs).front();
    CHECK(by_trials.verdict == Verdict::consistent);
    CHECK(by_trials.simulated_trials > 0);
    runs[0].errors /= 3;
    CHECK(rejects(runs));
  }
}

TEST_CASE("the efficient rule's two counts bracket maximum likelihood") {
  const Setting setting{.N = 50, .M = 40, .s = 2, .theta = 0.2, .rule = Rule::efficient};
  Run run = report(noisy_or, setting, setting, {.trials = 5000}).front();
  const Count true_errors = run.errors;
  run.errors *= 4;
  CHECK(rejects({run}));
  run.errors_lower = true_errors;
  CHECK(check(std::vector{run}).front().verdict == Verdict::inconclusive);
  run.errors_lower = run.errors + 1;
  CHECK_THROWS_AS(check(std::vector{run}), InvalidInput);
}

TEST_CASE("different callables of one name are checked apart, and counts as their frequencies") {
  const auto callable = [](double p1) {
    return callable_channel(
        [p1](Count u) { return u > 0 ? std::vector{1 - p1, p1} : std::vector{0.95, 0.05}; });
  };
  std::vector<Run> runs(4, report(noisy_or, small, small, {.trials = 3000}).front());
  runs[0].channel = runs[1].channel = callable(0.9);
  runs[2].channel = callable(0.7);
  runs[3].channel =
      matrix_channel({.rows = {{0.95, 0.05}, {0.1, 0.9}}, .saturates = true, .trials = {20, 20}});
  const std::vector<Finding> findings = check(runs);
  REQUIRE(findings.size() == 3);
  CHECK(findings[0].verdict == Verdict::consistent);
  CHECK(findings[1].verdict == Verdict::inconsistent);
  CHECK(relative_error(findings[2].expected.upper, findings[0].expected.upper) < 1e-9);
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

TEST_CASE("a network is known by its name, unless a seed that numbers the trials also drew it") {
  const Finding one = check_rows(",network,seed", {"3000,840,a,1", "3000,850,a,2", "3000,845,a,3"}).at(0);
  CHECK(one.total.trials == 9000);
  CHECK(one.networks == 1);
  CHECK(one.verdict == Verdict::inconclusive);
  CHECK(check_rows(",network,seed,first_trial", {"3000,840,0,1,0", "3000,400,0,2,0"}).at(0).networks == 2);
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
  detail::Random random(3, 0, 0);
  const auto any = [&](const auto& choices) { return choices[random.below(std::ssize(choices))]; };
  const std::vector<double> reals{0,           5e-324, 1e-17, 0.3,  0.3,
                                  1 - 1e-16,   1,      1,     1e18, -std::numeric_limits<double>::infinity(),
                                  std::nan("")};
  const std::vector<Count> counts{0, 1, 1, 2, 2, 30, 30, max_trials / 2, max_alpha_nodes, -1};
  int answered = 0;
  for (long call = 0; call < extreme_calls(150); ++call) {
    Run run{.channel = random.below(2) == 0 ? noisy_or : or_channel(),
            .setting = {.N = any(std::vector<Count>{1, 9}),
                        .M = any(counts),
                        .s = any(std::vector<Count>{1, 2}),
                        .theta = any(reals),
                        .threshold = any(reals)},
            .trials = any(counts),
            .errors = any(counts)};
    std::vector<Run> runs{run, run};
    if (random.below(3) == 0) {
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
      ++answered;
    } catch (const InvalidInput&) {
      continue;
    }
  }
  CHECK(answered > 0);
}
