#include "finite/joint_tails.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "numerics/log_scale.hpp"
#include "numerics/sums/exponentials.hpp"
#include "numerics/sums/sum_tails.hpp"

namespace antiphon::detail {
namespace {

using Circle = ActivityCells::Circle;

constexpr double two_pi = 2 * std::numbers::pi;

/// How closely a series is summed.
struct Accuracy {
  /// Harmonics below e^−nats of Chernoff's bound are left to the error bound.
  double nats;
  /// The same for what the neighbouring periods add.
  double period_nats;
  /// In units of the tilt. Each step is then too high or too low by about π over this.
  double bandwidth;
  /// The most steps of about a nanosecond. Past them, the bandwidth is halved.
  double work;
};
constexpr Accuracy of_cells{33, 0, 0, 0};
constexpr Accuracy of_one_node{24, 20, 300, 3e7};
constexpr Accuracy of_one_node_roughly{18, 16, 100, 1.5e6};
constexpr Accuracy of_two_nodes{22, 10, 60, 3e7};

constexpr double work_per_call = 60;
constexpr double work_per_power = 30;
constexpr double most_harmonics = 4096;

/// Blurring the activity by ¼ nat makes two nodes seem e^{1/16} times more dependent than they are. With 1.35
/// cells to that width, the cells' shares add up to 1 within e^{−2π²·1.35²} = 2e-16.
constexpr double least_blur = 0.25;
constexpr double cells_per_blur = 1.35;
constexpr double most_sum_cells = 256;

/// A share of a β-node's law that is lost in the rounding of the others.
constexpr double least_share = 1e-21;
/// A bound on the rounding of one β-node's characteristic function.
constexpr double rounding = 4e-15;

double activity(const Circle& circle, double score) {
  return log_add(std::log1p(-circle.theta), std::log(circle.theta) + circle.tilt * score);
}

/// The tilted atoms of one class of links. Within a normal atom the activity is taken as linear in the score.
class Transform {
 public:
  void add(const Atom& y, double share, double tilt, const Circle& circle) {
    const double score = std::isinf(y.value) ? 0 : y.value + tilt * y.variance;
    const double at_value = circle.cells == 1 ? 0 : activity(circle, y.value);
    const double slope =
        y.variance == 0 ? 0 : circle.tilt * -std::expm1(std::log1p(-circle.theta) - at_value);
    atoms_.push_back({score, y.variance, at_value + slope * tilt * y.variance, slope});
    shares_.push_back(share);
    mass += share;
    first_moment += share * score;
    second_moment += share * (score * score + y.variance);
    mean_size += share * (std::abs(score) + std::sqrt(y.variance));
    blurred_ = blurred_ || y.variance > 0;
  }

  /// E[e^{iνZ + iωy}; this class].
  Complex at(double nu, double omega) {
    phases_.resize(atoms_.size());
    for (std::size_t i = 0; i < atoms_.size(); ++i)
      phases_[i] = nu * atoms_[i].activity + omega * atoms_[i].score;
    if (!blurred_) return mass + phasor_excess(phases_, shares_, 1);
    damped_.resize(atoms_.size());
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      const double frequency = omega + nu * atoms_[i].slope;
      damped_[i] = -atoms_[i].variance * frequency * frequency / 2;
    }
    exponentiate(damped_);
    double total = 0;
    for (std::size_t i = 0; i < atoms_.size(); ++i) total += damped_[i] *= shares_[i];
    return total + phasor_excess(phases_, damped_, 1);
  }

  double cost() const { return work_per_call + static_cast<double>(atoms_.size()) * (blurred_ ? 4 : 2); }

  double mass = 0;
  double first_moment = 0;
  double second_moment = 0;
  double mean_size = 0;  ///< a bound on the slope of `at` in ω

 private:
  struct TiltedAtom {
    double score;
    double variance;
    double activity;
    double slope;
  };
  std::vector<TiltedAtom> atoms_;
  std::vector<double> shares_;
  std::vector<double> phases_;
  std::vector<double> damped_;
  bool blurred_ = false;
};

/// The Fourier series in the activity (ν) and in the two sums (ω₁, ω₂). A free sum has only ω = 0.
class Series {
 public:
  Series(const NodePair& pair, Tilts tilts, const Circle& circle, Accuracy accuracy)
      : pair_(pair),
        tilts_(tilts),
        circle_(circle),
        accuracy_(accuracy),
        negligible_(std::exp(-accuracy.nats / static_cast<double>(pair.beta_nodes))) {
    const std::vector<double> shares = tilted_shares(pair, tilts).first;
    auto share = shares.begin();
    for (std::size_t links = 0; links < classes_.size(); ++links) {
      // A link to a free node makes no difference.
      Transform& into = classes_[links & ((tilts[0] != 0 ? 1 : 0) | (tilts[1] != 0 ? 2 : 0))];
      for (const Atom& y : pair.by_links[links]) {
        if (*share > least_share) into.add(y, *share, tilt_for(tilts, links), circle);
        ++share;
      }
    }
    for (const std::size_t node : {0, 1}) {
      if (tilts[node] == 0) continue;
      const auto [mean, variance] = moments_of(node);
      period_ = std::max(period_, std::abs(mean - centre_of(pair)) +
                                      std::sqrt(2 * accuracy.period_nats * variance) +
                                      accuracy.period_nats / std::abs(tilts[node]));
    }
    // An odd period has no harmonic at π, which would count only once.
    if (pair.unit) period_ = (2 * std::ceil(period_ / *pair.unit / 2) + 1) * *pair.unit;
  }

  /// For each cell, bounds on the chance that it comes up with each sum on its side. The lower bounds are 0
  /// unless the second sum is free, or alike with the first.
  std::vector<Bracket> sum() {
    // A level near the largest double leaves no finite period, and so only the bounds 0 and 1.
    if (!std::isfinite(period_)) return std::vector<Bracket>(circle_.cells);
    const std::vector<int> live = live_activity_harmonics();
    double bandwidth = accuracy_.bandwidth * std::max(std::abs(tilts_[0]), std::abs(tilts_[1]));
    bandwidth = std::min({bandwidth, pair_.resolved, most_harmonics * two_pi / period_});
    std::vector<StepTransform> terms;
    while (terms.size() < live.size()) {
      if (terms.empty()) steps_ = {steps_of(0, bandwidth), steps_of(1, bandwidth)};
      const double nu = live[terms.size()] * two_pi / circle_.period;
      // The first harmonic is the dearest, so it shows whether all can be afforded.
      work_left_ = terms.empty() && bandwidth > two_pi / period_
                       ? accuracy_.work / static_cast<double>(live.size())
                       : HUGE_VAL;
      terms.push_back(sum_over_steps(nu));
      if (work_left_ >= 0) continue;
      terms.clear();
      bandwidth /= 2;
    }
    return by_cell(live, terms);
  }

 private:
  /// The harmonics from −last to last of one node's step, divided by the period.
  struct Steps {
    int last = 0;
    std::vector<StepTransform> terms{};
    double total_size = 0;

    const StepTransform& operator[](int k) const { return terms[k + last]; }
  };

  std::pair<double, double> moments_of(std::size_t node) const {
    const auto n = static_cast<double>(pair_.beta_nodes);
    const double mean = classes_[node + 1].first_moment + classes_[3].first_moment;
    const double square = classes_[node + 1].second_moment + classes_[3].second_moment;
    return {n * mean, n * std::max(square - mean * mean, 0.0)};
  }

  Steps steps_of(std::size_t node, double bandwidth) const {
    if (tilts_[node] == 0) return {0, {{1, 0}}, 1};
    const double unit = pair_.unit.value_or(1);
    const bool is_exact = pair_.unit && bandwidth * unit >= std::numbers::pi;
    Steps steps{static_cast<int>(is_exact ? period_ / unit / 2 : bandwidth * period_ / two_pi)};
    for (int k = -steps.last; k <= steps.last; ++k) {
      const double omega = k * two_pi / period_;
      const auto [middle, slack] =
          step_transform(tilts_[node] * unit, omega * unit, is_exact ? HUGE_VAL : bandwidth * unit, is_exact);
      const Complex phase = std::polar(unit / period_, -omega * centre_of(pair_));
      steps.terms.push_back({middle * phase, slack * phase});
      steps.total_size += (std::abs(middle) + std::abs(slack)) * unit / period_;
    }
    return steps;
  }

  /// The k-th harmonic of the share that one cell takes of each activity, for ±k together.
  double cell_harmonic(int k) const {
    const double width = k * two_pi / circle_.period * circle_.blur;
    return (k == 0 ? 1 : 2) * std::exp(-width * width / 2) / circle_.cells;
  }

  std::vector<int> live_activity_harmonics() {
    std::vector<int> live{0};
    for (int k = 1; k < circle_.cells && cell_harmonic(k) > std::exp(-accuracy_.nats) / circle_.cells; ++k) {
      const double unlinked = std::abs(classes_[0].at(k * two_pi / circle_.period, 0));
      if (unlinked + 1 - classes_[0].mass >= negligible_) live.push_back(k);
    }
    return live;
  }

  /// The harmonics of one node at which some harmonic of the other may matter, each with the transform of the
  /// β-nodes that are linked to this node alone.
  std::vector<std::pair<int, Complex>> live_harmonics(std::size_t node, double nu, Complex unlinked) {
    if (tilts_[node] == 0) return {{0, 0}};
    Transform& alone = classes_[node + 1];
    const double others = classes_[2 - node].mass + classes_[3].mass;
    const double spacing = two_pi / period_;
    std::vector<std::pair<int, Complex>> live;
    for (int k = -steps_[node].last; k <= steps_[node].last && work_left_ >= 0; ++k) {
      work_left_ -= alone.cost();
      const Complex value = alone.at(nu, k * spacing);
      const double room = negligible_ - std::sqrt(std::norm(unlinked + value)) - others;
      if (room > 0) {
        k += static_cast<int>(std::min(room / (alone.mean_size * spacing), 2 * most_harmonics));
      } else {
        live.emplace_back(k, value);
      }
    }
    return live;
  }

  /// The sum over ω₁ and ω₂, with the middle and the slack of the first step and the whole of the second.
  StepTransform sum_over_steps(double nu) {
    const Complex unlinked = classes_[0].at(nu, 0);
    const auto first = live_harmonics(0, nu, unlinked);
    const auto second = live_harmonics(1, nu, unlinked);
    const int last = steps_[0].last + steps_[1].last;
    std::vector<std::optional<Complex>> shared(2 * last + 1);
    StepTransform total{};
    for (const auto& [j, to_first] : first) {
      if (work_left_ < 0) break;
      Complex row = 0;
      for (const auto& [k, to_second] : second) {
        std::optional<Complex>& to_both = shared[j + k + last];
        if (!to_both) {
          to_both = classes_[3].at(nu, (j + k) * two_pi / period_);
          work_left_ -= classes_[3].cost();
        }
        const Complex one_node = unlinked + to_first + to_second + *to_both;
        if (std::norm(one_node) < negligible_ * negligible_) continue;
        row += power(one_node, pair_.beta_nodes) * (steps_[1][k].middle + steps_[1][k].slack);
        work_left_ -= work_per_power;
      }
      work_left_ -= static_cast<double>(second.size());
      total.middle += row * steps_[0][j].middle;
      total.slack += row * steps_[0][j].slack;
    }
    return total;
  }

  /// A bound on what the other periods add to the mean of the first step, by Chernoff's bound on each side.
  /// They can only raise it, so an upper bound needs no such allowance.
  double overlap_of_periods() const {
    const double decay = std::abs(tilts_[0]);
    const double push = std::min(period_ / moments_of(0).second, decay);
    const double here = log_chernoff(pair_, tilts_);
    double total = 0;
    // At the full push towards 0 a score of −∞ would come back into play, which only raises the bound.
    for (const double side : {-push, push})
      total += std::exp(log_chernoff(pair_, {tilts_[0] + side, tilts_[1]}) - here - push * period_);
    return total / -std::expm1(-decay * period_);
  }

  std::vector<Bracket> by_cell(const std::vector<int>& live, const std::vector<StepTransform>& terms) const {
    const double log_scale = log_chernoff(pair_, tilts_);
    // Rounding grows with the power N, and with the turns that the phase of the level makes.
    const double turns = steps_[0].last == 0 ? 0 : steps_[0].last * std::abs(centre_of(pair_)) / period_;
    const double copies = static_cast<double>(pair_.beta_nodes) + turns;
    // The harmonics of a cell add up to less than 1, as do those that were not even listed.
    const double neglected =
        (2 * std::exp(-accuracy_.nats) + rounding * copies) * steps_[0].total_size * steps_[1].total_size;
    // With steps k between k⁻ and k⁺, a product is at least k₁⁻k₂⁺ + k₁⁺k₂⁻ − k₁⁺k₂⁺. For two nodes that are
    // alike, that takes off the slack three times, and the overlap of periods no more often.
    const bool has_lower = tilts_[0] != 0 && (tilts_[1] == 0 || tilts_[1] == tilts_[0]);
    const double times = tilts_[1] == 0 ? 1 : 3;
    const double overlap = has_lower ? overlap_of_periods() : HUGE_VAL;
    std::vector<Bracket> cells(circle_.cells);
    for (int cell = 0; cell < circle_.cells; ++cell) {
      double middle = 0;
      double slack = 0;
      for (std::size_t i = 0; i < live.size(); ++i) {
        const Complex phase = std::polar(cell_harmonic(live[i]), -two_pi * live[i] * cell / circle_.cells);
        middle += (phase * terms[i].middle).real();
        slack += (phase * terms[i].slack).real();
      }
      const double error = std::abs(slack) + neglected;
      if (!std::isfinite(log_scale + middle + error)) continue;
      cells[cell] = {std::exp(log_scale + log_positive_part(middle - times * (error + overlap))),
                     std::clamp(std::exp(log_scale + log_positive_part(middle + error)),
                                std::numeric_limits<double>::min(), 1.0)};
    }
    return cells;
  }

  const NodePair& pair_;
  Tilts tilts_;
  Circle circle_;
  Accuracy accuracy_;
  double negligible_;  ///< a characteristic function of one β-node whose N-th power is e^−nats
  std::array<Transform, 4> classes_;
  double period_ = std::numeric_limits<double>::min();
  std::array<Steps, 2> steps_;
  double work_left_ = 0;
};

std::vector<double> upper_ends(const std::vector<Bracket>& brackets) {
  std::vector<double> ends(brackets.size());
  std::ranges::transform(brackets, ends.begin(), &Bracket::upper);
  return ends;
}

}  // namespace

Bracket both_happen(const NodePair& pair, Side first, Side second) {
  const double tilt = single_tilt(pair, 0, first);
  const Tilts tilts = joint_tilts(pair, {tilt, first == second ? tilt : single_tilt(pair, 1, second)});
  return Series(pair, tilts, {}, of_two_nodes).sum().front();
}

ActivityCells::ActivityCells(const NodePair& pair, double theta)
    : pair_(pair), circle_{.theta = theta, .tilt = single_tilt(pair, 0, Side::at_least)} {
  const double t = circle_.tilt;
  log_dependence_ = log_chernoff(pair, {t, t}) - 2 * log_chernoff(pair, {t, 0});
  // Were Z normal with variance v, that logarithm would be v. Two firing nodes move Z up by about 2v, and it
  // strays 5 standard deviations each way.
  const double variance = std::clamp(log_dependence_, least_blur * least_blur, most_sum_cells);
  circle_.period = 2 * variance + 10 * std::sqrt(variance + least_blur * least_blur);
  circle_.cells =
      static_cast<int>(std::min(std::ceil(cells_per_blur * circle_.period / least_blur), most_sum_cells));
  circle_.blur = cells_per_blur * circle_.period / circle_.cells;
}

double ActivityCells::dependence() const { return std::exp(log_dependence_); }

std::vector<double> ActivityCells::probabilities() const {
  return upper_ends(Series(pair_, {0, 0}, circle_, of_cells).sum());
}

std::vector<Bracket> ActivityCells::one_fires(Effort effort) const {
  return Series(pair_, {circle_.tilt, 0}, circle_,
                effort == Effort::precise ? of_one_node : of_one_node_roughly)
      .sum();
}

std::vector<double> ActivityCells::both_fire() const {
  return upper_ends(
      Series(pair_, joint_tilts(pair_, {circle_.tilt, circle_.tilt}), circle_, of_two_nodes).sum());
}

}  // namespace antiphon::detail
