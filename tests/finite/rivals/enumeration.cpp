// The errors of tiny networks, from every matrix and every list of outputs. Nothing here shares a formula
// with the bounds.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

/// The first s nodes are excited. The order of the β-nodes does not matter, so each kind of β-node is taken
/// some number of times.
class Enumeration {
 public:
  Enumeration(const Channel& channel, const Setting& setting) {
    std::vector<unsigned> sets;
    for (unsigned set = 0; set < 1U << setting.M; ++set) {
      if (std::popcount(set) == setting.s) sets.push_back(set);
    }
    for (unsigned links = 0; links < 1U << setting.M; ++links) {
      const int count = std::popcount(links);
      const double prior = std::pow(setting.theta, count) * std::pow(1 - setting.theta, setting.M - count);
      const OutputLaw law = channel.row(std::popcount(links & sets[0]));
      for (std::size_t y = 0; y < law.values.size(); ++y) {
        if (law.probabilities[y] < 1e-12) continue;
        Kind& kind = kinds_.emplace_back(Kind{prior * law.probabilities[y], {}});
        for (const unsigned set : sets) {
          const int u = std::popcount(links & set);
          kind.scores.push_back(setting.rule == Rule::winner ? u * law.values[y]
                                                             : log_chance(channel, u, law, y));
        }
      }
    }
    totals_.assign(setting.N + 1, std::vector<double>(sets.size()));
    add(0, 0, 0, 1);
  }

  double error = 0;

 private:
  struct Kind {
    double chance;
    std::vector<double> scores;
  };

  /// A listed channel gives all its outputs in every row, and two of them may have one value.
  static double log_chance(const Channel& channel, int u, const OutputLaw& seen, std::size_t y) {
    const OutputLaw law = channel.row(u);
    if (law.values == seen.values) return std::log(law.probabilities[y]);
    const auto place = std::ranges::find(law.values, seen.values[y]);
    return std::log(place == law.values.end() ? 0 : law.probabilities[place - law.values.begin()]);
  }

  void add(std::size_t done, std::size_t last_kind, int repeats, double weight) {
    const std::vector<double>& totals = totals_[done];
    if (done + 1 == totals_.size()) {
      const auto at_least = [&](double x) {
        return std::ranges::count_if(totals, [&](double t) { return t >= x; });
      };
      const bool beaten = at_least(totals[0] + 1e-11) > 0;
      error += weight * (beaten ? 1 : 1 - 1 / static_cast<double>(at_least(totals[0] - 1e-11)));
      return;
    }
    for (std::size_t k = last_kind; k < kinds_.size(); ++k) {
      const int copies = k == last_kind ? repeats + 1 : 1;
      std::ranges::transform(totals, kinds_[k].scores, totals_[done + 1].begin(), std::plus());
      add(done + 1, k, copies, weight * kinds_[k].chance * static_cast<double>(done + 1) / copies);
    }
  }

  std::vector<Kind> kinds_;
  std::vector<std::vector<double>> totals_;
};

void check_holds(const Channel& channel, Setting setting) {
  for (const Rule rule : {Rule::efficient, Rule::winner}) {
    setting.rule = rule;
    INFO(channel.name(), " ", name(rule), " N ", setting.N, " M ", setting.M, " s ", setting.s);
    const double truth = Enumeration(channel, setting).error;
    const Bracket found = error_probability(channel, setting).error;
    CHECK(found.lower <= truth * (1 + 1e-9));
    CHECK(found.upper >= truth * (1 - 1e-9));
    // With one rival, both bounds are its chance of winning, but for their rounding.
    if (setting.M == 2 && rule == Rule::efficient) CHECK(found.lower > 0.7 * found.upper);
  }
}

}  // namespace

TEST_CASE("the efficient and winner brackets hold the error of tiny networks, for each family") {
  for (const std::string spec :
       {"or", "or:p0=0.05,p1=0.9", "or:p0=0,p1=0.7", "bsc:flip=0.1", "binary:0.9,0.2", "binary:0.1,0.9,0.3",
        "threshold:level=2,p0=0.02,p1=0.95", "dilution:miss=0.3,p0=0.01", "logistic:gain=3,level=1",
        "erasure:prob=0.3", "adder", "adder:cap=2"}) {
    for (const Setting& setting : std::vector<Setting>{{6, 3, 2, 0.4},
                                                       {3, 4, 2, 0.3},
                                                       {3, 4, 3, 0.6},
                                                       {2, 6, 3, 0.35},
                                                       {2, 5, 1, 0.5},
                                                       {8, 2, 1, 0.3}}) {
      check_holds(parse_channel(spec), setting);
    }
  }
  for (const Setting& setting : std::vector<Setting>{{2, 3, 2, 0.4}, {2, 4, 2, 0.5}, {3, 2, 1, 0.5}})
    check_holds(poisson_channel(0.1, 1), setting);
}

TEST_CASE("the winner bracket holds for output values of any kind") {
  const Matrix three{.rows = {{0.7, 0.2, 0.1}, {0.1, 0.6, 0.3}, {0, 0.25, 0.75}}, .saturates = true};
  for (const std::vector<double>& values : std::vector<std::vector<double>>{
           {-0.5, 1, std::numbers::sqrt2}, {0.1, 0.2, 0.3}, {-1e-4, 1e-7, 1}, {2, 1, 0}, {0, 0, 0}}) {
    for (const Setting& setting : std::vector<Setting>{{4, 3, 2, 0.4}, {4, 3, 1, 0.5}, {7, 2, 1, 0.4}})
      check_holds(matrix_channel(three).with_values(values), setting);
  }
}

TEST_CASE("an output too small to show in a sum still breaks the winner rule's ties") {
  for (const Setting& setting :
       std::vector<Setting>{{8, 3, 1, 0.5, {}, Rule::winner}, {7, 3, 2, 0.5, {}, Rule::winner}}) {
    for (const double sign : {-1.0, 1.0}) {
      const double truth = Enumeration(bsc_channel(0.3).with_values(std::vector{sign, 100.0}), setting).error;
      for (const double small : {1e-20, 1e-14, 1e-90}) {
        const Bracket found =
            error_probability(bsc_channel(0.3).with_values(std::vector{sign * small, 1.0}), setting).error;
        CHECK(found.lower <= truth * (1 + 1e-9));
        CHECK(found.upper >= truth * (1 - 1e-9));
        if (setting.s == 1) CHECK(found.lower == found.upper);
      }
    }
  }
}
