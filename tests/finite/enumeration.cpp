// Tiny networks, with every matrix and every Y, against the brackets. The two share no formula.
#include <algorithm>
#include <bit>
#include <numbers>

#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/separate.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const std::vector<double> thresholds{-9, -1, 0, 0.3, 1, 1.5, 2, 3, 40};

struct Truth {
  std::vector<double> neuronal = std::vector<double>(thresholds.size());
  std::vector<double> miss = neuronal;
  std::vector<double> false_alarm = neuronal;
};

/// The first s nodes are excited. A column is a β-node's links, as the bits of a number.
class Enumeration {
 public:
  Enumeration(const Matrix& law, const Setting& setting) : law_(law), setting_(setting) {
    add_columns(0, 1, std::vector<double>(setting.M));
  }

  Truth truth;

 private:
  unsigned excited() const { return (1U << setting_.s) - 1; }

  void add_columns(int done, double weight, const std::vector<double>& x) {
    if (weight == 0) return;
    if (done == setting_.N) return judge(weight, x);
    std::vector<double> next = x;
    for (unsigned column = 0; column < 1U << setting_.M; ++column) {
      const int links = std::popcount(column);
      const double prior = std::pow(setting_.theta, links) * std::pow(1 - setting_.theta, setting_.M - links);
      const auto u = std::min<std::size_t>(std::popcount(column & excited()), law_.rows.size() - 1);
      for (std::size_t y = 0; y < law_.values.size(); ++y) {
        for (std::size_t j = 0; j < x.size(); ++j) next[j] = x[j] + (column >> j & 1) * law_.values[y];
        add_columns(done + 1, weight * prior * law_.rows[u][y], next);
      }
    }
  }

  void judge(double weight, const std::vector<double>& x) {
    for (std::size_t t = 0; t < thresholds.size(); ++t) {
      unsigned fired = 0;
      for (std::size_t j = 0; j < x.size(); ++j) fired |= (x[j] >= thresholds[t] - 1e-12 ? 1U : 0U) << j;
      truth.neuronal[t] += weight * (fired != excited());
      truth.miss[t] += weight * (1 - (fired & 1));
      truth.false_alarm[t] += weight * (fired >> (x.size() - 1));
    }
  }

  const Matrix& law_;
  Setting setting_;
};

void check_inside(const Bracket& bracket, double truth, bool exact) {
  CHECK(bracket.lower <= truth * (1 + 1e-9));
  CHECK(bracket.upper >= truth * (1 - 1e-9));
  if (exact) CHECK(bracket.lower == bracket.upper);
}

void check_neuronal(const Channel& channel, const Setting& network, const Truth& truth, bool exact) {
  const double least = error_probability(channel, network).error.upper;
  for (std::size_t t = 0; t < thresholds.size(); ++t) {
    Setting setting = network;
    setting.threshold = thresholds[t];
    CAPTURE(thresholds[t]);
    const ErrorProbability found = error_probability(channel, setting);
    check_inside(found.error, truth.neuronal[t], exact);
    CHECK(least <= found.error.upper * (1 + 1e-8));
    CHECK(relative_error(found.miss.value_or(-1), truth.miss[t]) < 1e-9);
    if (setting.M > setting.s)
      CHECK(relative_error(found.false_alarm.value_or(-1), truth.false_alarm[t]) < 1e-9);
  }
}

/// The separate rule, with numbers far out of range for its infinite values.
void check_separate(const Matrix& law, Setting network) {
  const Channel channel = matrix_channel(law);
  Matrix scored = law;
  scored.values = separate_values(channel, Binomial{network.s, network.theta}).values;
  // In these laws, a value of +∞ with none of −∞ is the only one above 0, and its links are counted.
  const bool counts =
      std::ranges::max(scored.values) == HUGE_VAL && std::ranges::min(scored.values) > -HUGE_VAL;
  for (double& value : scored.values) value = counts ? value == HUGE_VAL : std::clamp(value, -1e9, 1e4);
  const Truth truth = Enumeration(scored, network).truth;
  network.rule = Rule::separate;
  check_neuronal(channel, network, truth, false);
}

void check_network(const Matrix& law, const Setting& network) {
  const Channel channel = matrix_channel(law);
  const Truth truth = Enumeration(law, network).truth;
  const bool two_outputs = law.values.size() == 2;
  check_neuronal(channel, network, truth,
                 two_outputs && law.values[0] == 0 && law.values[1] > 0 && network.s <= 2);

  check_separate(law, network);
}

Matrix binary(const std::vector<double>& firing, std::vector<double> values = {0, 1}) {
  Matrix law{.values = std::move(values), .saturates = true};
  for (const double p : firing) law.rows.push_back({1 - p, p});
  return law;
}

}  // namespace

TEST_CASE(
    "every matrix and every Y of tiny networks give an error inside the brackets of the threshold rules") {
  const std::vector<std::vector<double>> three{{0.7, 0.2, 0.1}, {0.1, 0.6, 0.3}, {0, 0.25, 0.75}};
  const std::vector<Matrix> laws{
      binary({0, 1}),
      binary({0.1, 0.8}),
      binary({0, 0.6}),
      binary({0.9, 0.2}),
      binary({0.3}),
      binary({0, 1, 0, 1}),
      binary({0.05, 0.05, 0.9}, {0, 0.1}),
      binary({0.1, 0.8}, {-1, 1}),
      binary({0.8, 0.1}, {0, -1}),
      {.rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .values = {0, 1, 2}, .saturates = true},
      {.rows = three, .values = {-0.5, 1, std::numbers::sqrt2}, .saturates = true}};
  const std::vector<Setting> networks{{5, 2, 1, 0.5},  {3, 3, 1, 0.4},  {3, 3, 2, 0.3},
                                      {2, 4, 2, 0.45}, {3, 4, 3, 0.25}, {4, 3, 3, 0.7},
                                      {1, 5, 2, 0.2},  {3, 3, 2, 0},    {3, 3, 1, 1}};
  for (std::size_t i = 0; i < laws.size(); ++i) {
    for (Setting network : networks) {
      if (laws[i].values.size() > 2) network.N = std::min<Count>(network.N, 3);
      INFO("law ", i, " N ", network.N, " M ", network.M, " s ", network.s, " theta ", network.theta);
      check_network(laws[i], network);
    }
  }
}
