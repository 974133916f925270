#include "finite/joint_tails.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "finite/scores.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"
#include "numerics/sums/lattice.hpp"
#include "numerics/sums/sum_tails.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

double tilt_for(Tilts tilts, std::size_t links) {
  return ((links & 1) != 0 ? tilts[0] : 0) + ((links & 2) != 0 ? tilts[1] : 0);
}

}  // namespace

/// The Fourier series in the activity (ν) and in the two sums (ω₁, ω₂). A free sum has only ω = 0.
class JointSeries {
 public:
  explicit JointSeries(const JointTail& event)
      : sums_(event.sums_),
        tilts_(event.tilts_),
        activity_(event.activity_),
        copies_(static_cast<double>(sums_.beta_nodes)),
        accuracy_(tilts_[0] == 0                    ? of_cells
                  : tilts_[1] != 0                  ? of_two_nodes
                  : sums_.effort == Effort::precise ? of_one_node
                                                    : of_one_node_roughly),
        floor_(std::exp(-accuracy_.nats / copies_)) {
    tilt_atoms(event);
    const double variance = set_period(event);
    // A level near the largest double leaves no finite period, and so only the bounds 0 and 1.
    if (!std::isfinite(period_)) return;
    add_all_terms();
    if (tilts_[0] == 0 || (tilts_[1] != 0 && tilts_[1] != tilts_[0])) return;

    // The other periods can only raise the mean of a step, so just a lower bound allows for them. The push
    // stops short of a tilt of 0, at which the scores of −∞ would count again.
    const double decay = std::abs(tilts_[0]);
    push_ = std::min(period_ / variance, 0.999 * decay);
    for (const int side : {0, 1}) {
      const double pushed = event.log_mgf({tilts_[0] + (2 * side - 1) * push_, tilts_[1]});
      log_overlaps_[side] =
          copies_ * (pushed - event.log_mgf_) - push_ * period_ - log_subtract(0, -decay * period_);
    }
  }

  std::vector<Bracket> at(double centre, double chernoff) const {
    const std::vector<Complex> phases = phasors(-spacing_ * centre, furthest_ + 1);
    std::vector<StepTransform> harmonics(terms_.empty() ? 0 : terms_.back().of_activity + 1);
    for (const auto& [of_activity, k, sum] : terms_) {
      const Complex phase = k >= 0 ? phases[k] : std::conj(phases[-k]);
      harmonics[of_activity].middle += phase * sum.middle;
      harmonics[of_activity].slack += phase * sum.slack;
    }
    // With steps k between k⁻ and k⁺, a product is at least k₁⁻k₂⁺ + k₁⁺k₂⁻ − k₁⁺k₂⁺. For two nodes that are
    // alike, that takes off the slack three times, and the overlap of periods no more often.
    const double slacks = tilts_[1] == 0 ? 1 : 3;
    const double overlap =
        std::exp(log_overlaps_[0] + push_ * centre) + std::exp(log_overlaps_[1] - push_ * centre);
    const int count = activity_.cells;
    const std::vector<Complex> roots = phasors(two_pi / count, count);
    std::vector<Bracket> cells(count);
    for (int cell = 0; cell < count; ++cell) {
      double middle = 0;
      double slack = 0;
      for (int turn = 0; const StepTransform& harmonic : harmonics) {
        const Complex root = roots[turn];
        middle += root.real() * harmonic.middle.real() + root.imag() * harmonic.middle.imag();
        slack += root.real() * harmonic.slack.real() + root.imag() * harmonic.slack.imag();
        turn += turn + cell < count ? cell : cell - count;
      }
      const double error = std::abs(slack) + neglected_;
      if (!std::isfinite(chernoff + middle + error)) continue;
      const double least = middle - slacks * (error + overlap);
      cells[cell] = {least > 0 ? chernoff * least : 0,
                     std::clamp(chernoff * (middle + error), least_normal, 1.0)};
    }
    return cells;
  }

 private:
  struct Accuracy {
    double nats;         ///< harmonics below e^−nats of Chernoff's bound are left to the error bound
    double period_nats;  ///< the same for what the neighbouring periods add
    double bandwidth;    ///< in units of the tilt; each step is then off by about π over this
    double work;         ///< the most nanoseconds, past which the bandwidth is halved
  };
  static constexpr Accuracy of_cells{33, 0, 0, HUGE_VAL};
  static constexpr Accuracy of_one_node{24, 20, 300, 3e7};
  static constexpr Accuracy of_one_node_roughly{18, 16, 100, 1.5e6};
  static constexpr Accuracy of_two_nodes{22, 10, 60, 3e7};

  void tilt_atoms(const JointTail& event) {
    // A share of a β-node's law that is lost in the rounding of the others.
    constexpr double least_share = 1e-21;
    for (std::size_t links = 0; links < kinds_.size(); ++links) {
      const double t = tilt_for(tilts_, links);
      for (const Atom& y : event.by_links_[links].tilted(t, event.log_mgf_)) {
        if (y.mass > least_share) add_atom(kinds_[links], y, t * y.variance);
      }
    }
  }

  /// Fits the period and the bandwidth to the sums. Returns the variance of the first.
  double set_period(const JointTail& event) {
    double variance = 0;
    for (const std::size_t node : {1, 0}) {
      if (tilts_[node] == 0) continue;
      const double mean = kinds_[node + 1].moment(1) + kinds_[3].moment(1);
      variance = copies_ * std::max(kinds_[node + 1].moment(2) + kinds_[3].moment(2) - mean * mean, 0.0);
      period_ = std::max(period_, std::abs(copies_ * mean - event.centred(sums_.level)) + sums_.margin +
                                      std::sqrt(2 * accuracy_.period_nats * variance) +
                                      accuracy_.period_nats / std::abs(tilts_[node]));
    }
    if (period_ == 0) period_ = 1;
    if (sums_.unit) period_ = odd_period(period_ / *sums_.unit) * *sums_.unit;
    spacing_ = two_pi / period_;
    // A level at the margin may have wanted a tilt that is steeper by the last term.
    const double steepest =
        std::max(std::abs(tilts_[0]), std::abs(tilts_[1])) + (variance > 0 ? sums_.margin / variance : 0);
    constexpr double most_harmonics = 4096;
    bandwidth_ = std::min({accuracy_.bandwidth * steepest, sums_.resolved, most_harmonics * spacing_});
    return variance;
  }

  /// Within a normal atom the activity is taken as linear in the score, about the mean before it was shifted.
  void add_atom(Transform& kind, const Atom& y, double shift) const {
    if (activity_.cells == 1) return kind.add(y);
    const double log_odds = std::log(sums_.theta / (1 - sums_.theta)) + activity_.tilt * (y.value - shift);
    const double slope = y.variance == 0 ? 0 : activity_.tilt / (1 + std::exp(-log_odds));
    kind.add(y, std::log1p(-sums_.theta) + log_add(0, log_odds) + slope * shift, slope);
  }

  double mass(std::size_t links) const { return kinds_[links].moment(0); }
  bool is_exact() const { return sums_.unit && bandwidth_ * *sums_.unit >= std::numbers::pi; }
  double highest() const { return is_exact() ? std::numbers::pi / sums_.unit.value_or(1) : bandwidth_; }

  /// The k-th harmonic of the share that one cell takes of each activity, for ±k together.
  double cell_harmonic(int k) const {
    const double width = k * two_pi / activity_.period * activity_.blur;
    return (k == 0 ? 1 : 2) * std::exp(-width * width / 2) / activity_.cells;
  }

  void add_all_terms() {
    std::vector<int> live;
    for (int k = 1; k < activity_.cells && cell_harmonic(k) > std::exp(-accuracy_.nats) / activity_.cells;
         ++k) {
      const Complex unlinked = mass(0) + kinds_[0].excess(0, k * two_pi / activity_.period);
      if (modulus(unlinked) + 1 - mass(0) >= floor_) live.push_back(k);
    }
    // The first harmonic of the activity is the dearest, so it shows whether all can be afforded.
    for (;; bandwidth_ /= 2, steps_ = {}) {
      work_ = bandwidth_ > spacing_ ? accuracy_.work / static_cast<double>(live.size() + 1) : HUGE_VAL;
      add_terms(0);
      if (work_ >= 0) break;
    }
    work_ = HUGE_VAL;
    for (const int harmonic : live) add_terms(harmonic);

    // Rounding grows with the power N, and with the turns that the phase of the level makes. The harmonics of
    // a cell add up to less than 1, as do those that were not even listed.
    constexpr double rounding = 4e-15;
    const double turns = highest() * (std::abs(sums_.level) + sums_.margin) / two_pi;
    neglected_ = (2 * std::exp(-accuracy_.nats) + rounding * (copies_ + turns)) *
                 step_size(std::abs(tilts_[0])) * step_size(std::abs(tilts_[1]));
  }

  /// A bound on Σ |middle| + |slack| over the harmonics of a step. The middle is at most 1/|t + iω|, or on a
  /// lattice 1/|t + 2iω/π|, and the slack at most (1 − |ω|/bandwidth + t·|middle|)·π/bandwidth.
  double step_size(double t) const {
    if (t == 0) return 1;
    const double scale = is_exact() ? 2 / std::numbers::pi : 1;
    const double middle = 1 / (t * period_) + std::asinh(scale * highest() / t) / (scale * std::numbers::pi);
    return is_exact() ? middle : middle + 0.5 + (spacing_ / 2 + std::numbers::pi * t * middle) / bandwidth_;
  }

  /// Harmonic k of one node's step at a level of 0, divided by the period.
  StepTransform step(std::size_t node, int k) {
    if (tilts_[node] == 0) return {1, 0};
    const auto place = static_cast<std::size_t>(std::abs(k));
    if (place >= steps_[node].size()) steps_[node].resize(2 * place + 1);
    std::optional<StepTransform>& known = steps_[node][place];
    if (!known) {
      const double unit = sums_.unit.value_or(1);
      const auto [middle, slack] = step_transform(tilts_[node] * unit, std::abs(k) * spacing_ * unit,
                                                  is_exact() ? HUGE_VAL : bandwidth_ * unit, is_exact());
      known = {middle * (unit / period_), slack * (unit / period_)};
    }
    return k >= 0 ? *known : StepTransform{std::conj(known->middle), std::conj(known->slack)};
  }

  /// A harmonic of one node, with the excess of the β-nodes that are linked to that node alone.
  struct Live {
    int k;
    Complex excess;
    StepTransform step;
  };

  /// Those at which some harmonic of the other node may matter.
  std::vector<Live> live_harmonics(std::size_t node, double nu, Complex unlinked) {
    const Transform& alone = kinds_[node + 1];
    const double floor = floor_ - mass(2 - node) - mass(3);
    const double end = std::min(highest(), alone.fades_at(floor - modulus(unlinked), nu));
    const double last = tilts_[node] == 0 ? 0 : std::floor(end / spacing_);
    HarmonicSearch search{-last, last, spacing_, nu, unlinked, floor, work_};
    std::vector<Live> live;
    for (const auto& [k, excess] : alone.find(search))
      live.push_back({static_cast<int>(k), excess, step(node, static_cast<int>(k))});
    work_ = search.work;
    return live;
  }

  /// Sums over ω₁ and ω₂, with the middle and the slack of the first step and the whole of the second. It
  /// adds nothing if the work runs out.
  void add_terms(int harmonic) {
    constexpr std::size_t work_per_power = 30;
    const double nu = harmonic * two_pi / activity_.period;
    const Complex unlinked = kinds_[0].excess(0, nu);
    const std::vector<Live> first = live_harmonics(0, nu, mass(0) + unlinked);
    const bool are_alike = tilts_[1] != 0 && tilts_[1] == tilts_[0];
    const std::vector<Live> second = are_alike ? first : live_harmonics(1, nu, mass(0) + unlinked);
    if (first.empty() || second.empty()) return;

    // The β-nodes that are linked to both nodes, like the level, see only ω₁ + ω₂.
    struct Diagonal {
      std::optional<Complex> excess;
      StepTransform sum;
    };
    const int lowest = first.front().k + second.front().k;
    std::vector<Diagonal> diagonals(first.back().k + second.back().k - lowest + 1);
    const double share = cell_harmonic(harmonic);
    std::vector<Complex> powers(first.size());
    std::vector<const Live*> partners(first.size());
    for (const Live& other : second) {
      std::size_t count = 0;
      for (const Live& one : first) {
        std::optional<Complex>& both = diagonals[one.k + other.k - lowest].excess;
        if (!both) {
          both = mass(3) == 0 ? 0 : kinds_[3].excess((one.k + other.k) * spacing_, nu);
          work_ -= kinds_[3].cost();
        }
        powers[count] = 1.0 + (unlinked + other.excess + one.excess + *both);
        partners[count] = &one;
        if (std::norm(powers[count]) >= floor_ * floor_) ++count;
      }
      work_ -= static_cast<double>(first.size() + work_per_power * count);
      if (work_ < 0) return;
      raise_to_power(std::span(powers).first(count), sums_.beta_nodes);
      const Complex whole_step = share * (other.step.middle + other.step.slack);
      for (std::size_t i = 0; i < count; ++i) {
        const Complex rest = times(powers[i], whole_step);
        StepTransform& sum = diagonals[partners[i]->k + other.k - lowest].sum;
        sum.middle += times(rest, partners[i]->step.middle);
        sum.slack += times(rest, partners[i]->step.slack);
      }
    }
    for (int k = lowest; const auto& [both, sum] : diagonals) {
      if (sum.middle != 0.0 || sum.slack != 0.0) terms_.push_back({harmonic, k, sum});
      furthest_ = std::max(furthest_, std::abs(k++));
    }
  }

  /// The sum of the terms with one harmonic of the activity and one of ω₁ + ω₂, at a level of 0.
  struct Term {
    int of_activity;
    int of_level;
    StepTransform sum;
  };

  NodeSums sums_;
  Tilts tilts_;
  Activity activity_;
  double copies_;
  Accuracy accuracy_;
  double floor_;  ///< a characteristic function of one β-node whose N-th power is e^−nats
  std::array<Transform, 4> kinds_;
  double period_ = 0;
  double spacing_ = 0;
  double bandwidth_ = 0;
  double work_ = 0;
  std::array<std::vector<std::optional<StepTransform>>, 2> steps_;
  std::vector<Term> terms_;
  int furthest_ = 0;  ///< no term has a larger |of_level|
  double neglected_ = HUGE_VAL;
  /// The periods below and above add at most these, times e^{±push·level}.
  std::array<double, 2> log_overlaps_{HUGE_VAL, HUGE_VAL};
  double push_ = 0;
};

JointTail::JointTail(const NodeSums& sums, std::array<std::span<const Atom>, 4> by_links, Tilts sides,
                     const Activity& activity)
    : sums_(sums), activity_(activity) {
  const std::array first{1 - sums.theta, sums.theta};
  const std::array second = sides[1] == 0 ? std::array{1.0, 0.0} : first;
  for (std::size_t links = 0; links < by_links.size(); ++links) {
    std::vector<Atom> atoms(by_links[links].begin(), by_links[links].end());
    for (Atom& y : atoms) {
      y.mass *= first[links & 1] * second[links >> 1];
      if (std::isinf(y.value)) y.value = y.value > 0 ? sums.infinite_score : Scores::impossible;
      for (const std::size_t node : {0, 1}) {
        if ((links >> node & 1) == 0 || y.mass == 0 || y.value == Scores::impossible) continue;
        squares_[node] += y.mass * (y.value * y.value + y.variance);
        largest_[node] = std::max(largest_[node], std::abs(y.value) + std::sqrt(y.variance));
      }
    }
    by_links_[links] = AtomLaw(atoms, 1);
  }
  if (sides[0] != 0) tilts_[0] = activity.cells > 1 ? activity.tilt : single_tilt(0, sides[0]);
  // Each node's tilt helps or hinders the other's, by less than a factor of e.
  if (sides[1] != 0)
    tilts_ = saddle({tilts_[0], sides[1] == sides[0] ? tilts_[0] : single_tilt(1, sides[1])}, -1, 1);
  log_mgf_ = log_mgf(tilts_);
}

Activity JointTail::activity_of(const NodeSums& sums, std::span<const Atom> scores) {
  const JointTail one(sums, {scores, scores}, {1, 0});
  const double t = one.tilts_[0];
  // With a = φ + θe^{ty}, two nodes have E a² = φ·(E a + θE e^{ty}) + θ·θE e^{2ty}, where one has E a.
  const double log_square =
      log_add(std::log1p(-sums.theta) + log_add(one.log_mgf_, one.by_links_[1].at(t).log_mgf),
              std::log(sums.theta) + one.by_links_[1].at(2 * t).log_mgf);
  const double log_dependence = static_cast<double>(sums.beta_nodes) * (log_square - 2 * one.log_mgf_);

  // Blurring the activity by ¼ nat makes two nodes seem e^{1/16} times more dependent than they are.
  // With 1.35 cells to that width, the cells' shares add up to 1 within e^{−2π²·1.35²} = 2e-16.
  constexpr double least_blur = 0.25;
  constexpr double cells_per_blur = 1.35;
  constexpr double most_cells = 256;
  // Were Z normal with variance v, that logarithm would be v. Two firing nodes move Z up by about 2v, and it
  // strays 5 standard deviations each way.
  const double variance = std::fmin(std::fmax(log_dependence, least_blur * least_blur), most_cells);
  const double period = 2 * variance + 10 * std::sqrt(variance + least_blur * least_blur);
  const double cells = std::min(std::ceil(cells_per_blur * period / least_blur), most_cells);
  return {t, std::exp(log_dependence), period, cells_per_blur * period / cells, static_cast<int>(cells)};
}

double JointTail::log_mgf(Tilts tilts) const {
  double total = log_zero;
  for (std::size_t links = 0; links < by_links_.size(); ++links)
    total = log_add(by_links_[links].at(tilt_for(tilts, links)).log_mgf, total);
  return total;
}

/// The multiple of `direction`, from e^from to e^to, at the saddle point of Chernoff's bound over |t| for
/// each node. Those poles keep it away from 0. Every tilt gives valid bounds, so a few per cent will do.
Tilts JointTail::saddle(Tilts direction, double from, double to) const {
  const double poles = direction[0] != 0 && direction[1] != 0 ? 2 : 1;
  const auto scaled = [&](double x) { return Tilts{direction[0] * std::exp(x), direction[1] * std::exp(x)}; };
  const auto height = [&](double x) {
    const Tilts tilts = scaled(x);
    return std::asinh(static_cast<double>(sums_.beta_nodes) * log_mgf(tilts) -
                      (tilts[0] + tilts[1]) * centred(sums_.level) - poles * x);
  };
  return scaled(minimize(height, from, to, 0.02 / (to - from)).at);
}

double JointTail::single_tilt(std::size_t node, double side) const {
  // The tilt is at least 1 over the distance from the level to any sum, and one of e⁷ = 1000 over a standard
  // deviation leaves nothing of any tail.
  const auto n = static_cast<double>(sums_.beta_nodes);
  const double furthest = std::abs(centred(sums_.level)) + n * largest_[node];
  const double from = furthest > 0 ? -std::log(furthest) : 0;
  const double to = squares_[node] > 0 ? std::max(-std::log(n * squares_[node]) / 2, from) + 7 : from + 7;
  return saddle(node == 0 ? Tilts{side, 0} : Tilts{0, side}, from, to)[node];
}

double JointTail::centred(double level) const {
  return sums_.unit ? between_steps(level, *sums_.unit) * *sums_.unit : level;
}

double JointTail::chernoff(double level) const {
  const double log_bound =
      static_cast<double>(sums_.beta_nodes) * log_mgf_ - (tilts_[0] + tilts_[1]) * centred(level);
  return std::isnan(log_bound) ? HUGE_VAL : std::max(std::exp(log_bound), least_normal);
}

std::vector<Bracket> JointTail::at(double level) {
  if (!series_) series_ = std::make_shared<JointSeries>(*this);
  return series_->at(centred(level), chernoff(level));
}

}  // namespace antiphon::detail
