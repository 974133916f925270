// Tiny networks, with every matrix and every Y, against the brackets. Nothing here shares a formula with
// them.
#include <algorithm>
#include <bit>
#include <numbers>

#include "antiphon/efficient_bounds.hpp"
#include "antiphon/error.hpp"
#include "antiphon/families.hpp"
#include "antiphon/separate.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

const std::vector<double> thresholds{-9, -1, 0, 0.3, 1, 1.5, 2, 3, 40};

struct Truth {
  double efficient = 0;
  double winner = 0;
  std::vector<double> neuronal = std::vector<double>(thresholds.size());
  std::vector<double> miss = neuronal;
  std::vector<double> false_alarm = neuronal;
};

/// The first s nodes are excited. A column is a β-node's links, as the bits of a number.
class Enumeration {
 public:
  Enumeration(const Matrix& law, const Setting& setting) : law_(law), setting_(setting) {
    for (unsigned set = 0; set < 1U << setting.M; ++set) {
      if (std::popcount(set) == setting.s) sets_.push_back(set);
    }
    add_columns(0, 1, std::vector<double>(setting.M), std::vector<double>(sets_.size(), 1));
  }

  Truth truth;

 private:
  double chance(unsigned column, unsigned set, std::size_t y) const {
    return law_.rows[std::min<std::size_t>(std::popcount(column & set), law_.rows.size() - 1)][y];
  }

  void add_columns(int done, double weight, const std::vector<double>& x,
                   const std::vector<double>& likelihoods) {
    if (weight == 0) return;
    if (done == setting_.N) return judge(weight, x, likelihoods);
    std::vector<double> next_x = x;
    std::vector<double> next = likelihoods;
    for (unsigned column = 0; column < 1U << setting_.M; ++column) {
      const int links = std::popcount(column);
      const double prior = std::pow(setting_.theta, links) * std::pow(1 - setting_.theta, setting_.M - links);
      for (std::size_t y = 0; y < law_.values.size(); ++y) {
        for (std::size_t j = 0; j < x.size(); ++j) next_x[j] = x[j] + (column >> j & 1) * law_.values[y];
        for (std::size_t i = 0; i < sets_.size(); ++i) next[i] = likelihoods[i] * chance(column, sets_[i], y);
        add_columns(done + 1, weight * prior * chance(column, sets_[0], y), next_x, next);
      }
    }
  }

  /// The chance that the first set is not picked from those with the best score.
  template <class Score>
  double loss(Score score) const {
    double ties = 0;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      if (score(i) > score(0) + 1e-12) return 1;
      ties += score(i) >= score(0) - 1e-12;
    }
    return 1 - 1 / ties;
  }

  void judge(double weight, const std::vector<double>& x, const std::vector<double>& likelihoods) {
    truth.efficient += weight * loss([&](std::size_t i) { return likelihoods[i] / likelihoods[0]; });
    truth.winner += weight * loss([&](std::size_t i) {
                      double total = 0;
                      for (std::size_t j = 0; j < x.size(); ++j) total += (sets_[i] >> j & 1) * x[j];
                      return total;
                    });
    for (std::size_t t = 0; t < thresholds.size(); ++t) {
      unsigned fired = 0;
      for (std::size_t j = 0; j < x.size(); ++j) fired |= (x[j] >= thresholds[t] - 1e-12 ? 1U : 0U) << j;
      truth.neuronal[t] += weight * (fired != sets_[0]);
      truth.miss[t] += weight * (1 - (fired & 1));
      truth.false_alarm[t] += weight * (fired >> (x.size() - 1));
    }
  }

  const Matrix& law_;
  Setting setting_;
  std::vector<unsigned> sets_;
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
  for (double& value : scored.values) value = std::clamp(value, -1e9, 1e4);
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

  Setting setting = network;
  setting.rule = Rule::efficient;
  check_inside(error_probability(channel, setting).error, truth.efficient, two_outputs && setting.s == 1);
  setting.rule = Rule::winner;
  check_inside(error_probability(channel, setting).error, truth.winner, two_outputs && setting.s == 1);

  const EfficientBounds named = efficient_bounds(channel, setting);
  check_inside({named.fano, named.gallager}, truth.efficient, false);
  check_inside({named.meta_converse, named.threshold_union}, truth.efficient, false);
}

Matrix binary(const std::vector<double>& firing, std::vector<double> values = {0, 1}) {
  Matrix law{.values = std::move(values), .saturates = true};
  for (const double p : firing) law.rows.push_back({1 - p, p});
  return law;
}

}  // namespace

TEST_CASE("every matrix and every Y of tiny networks give an error inside every bracket") {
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
