#include "finite/joint_tails.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "finite/scores.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// How closely a series is summed.
struct Accuracy {
  /// Harmonics below e^−nats of Chernoff's bound are left to the error bound.
  double nats;
  /// The same for what the neighbouring periods add.
  double period_nats;
  /// In units of the tilt. Each step is then too high or too low by about π over this.
  double bandwidth;
  /// The most nanoseconds. Past them, the bandwidth is halved.
  double work;
};
constexpr Accuracy of_cells{33, 0, 0, HUGE_VAL};
constexpr Accuracy of_one_node{24, 20, 300, 3e7};
constexpr Accuracy of_one_node_roughly{18, 16, 100, 1.5e6};
constexpr Accuracy of_two_nodes{22, 10, 60, 3e7};

constexpr std::size_t work_per_power = 30;
constexpr double most_harmonics = 4096;

bool are_alike(Tilts tilts) { return tilts[0] != 0 && tilts[0] == tilts[1]; }

double tilt_for(Tilts tilts, std::size_t links) {
  return ((links & 1) != 0 ? tilts[0] : 0) + ((links & 2) != 0 ? tilts[1] : 0);
}

/// The Fourier series in the activity (ν) and in the two sums (ω₁, ω₂). A free sum has only ω = 0.
class Series {
 public:
  using Term = JointTail::Term;

  Series(const NodePair& pair, Tilts tilts, const Activity& activity, Accuracy accuracy)
      : sums_(pair.sums()),
        tilts_(tilts),
        activity_(activity),
        accuracy_(accuracy),
        floor_(std::exp(-accuracy.nats / static_cast<double>(sums_.beta_nodes))) {
    // A share of a β-node's law that is lost in the rounding of the others.
    constexpr double least_share = 1e-21;
    std::array<double, 4> means{};
    std::array<double, 4> squares{};
    const auto tilted = pair.tilted(tilts);
    for (std::size_t links = 0; links < kinds_.size(); ++links) {
      for (const Atom& y : tilted[links]) {
        if (!(y.mass > least_share)) continue;
        add(kinds_[links], y, tilt_for(tilts, links) * y.variance);
        means[links] += y.mass * y.value;
        squares[links] += y.mass * (y.value * y.value + y.variance);
      }
    }
    const auto n = static_cast<double>(sums_.beta_nodes);
    for (const std::size_t node : {1, 0}) {
      if (tilts[node] == 0) continue;
      const double mean = means[node + 1] + means[3];
      variance = n * std::max(squares[node + 1] + squares[3] - mean * mean, 0.0);
      period = std::max(period, std::abs(n * mean - sums_.centred(sums_.level)) + sums_.margin +
                                    std::sqrt(2 * accuracy.period_nats * variance) +
                                    accuracy.period_nats / std::abs(tilts[node]));
    }
    if (period == 0) period = 1;
    // An odd period has no harmonic at π, which would count only once.
    if (sums_.unit) period = (2 * std::ceil(period / *sums_.unit / 2) + 1) * *sums_.unit;
    spacing = two_pi / period;
    // A level at the margin may have wanted a tilt that is this much steeper.
    const double steepest =
        std::max(std::abs(tilts[0]), std::abs(tilts[1])) + (variance > 0 ? sums_.margin / variance : 0);
    bandwidth_ = std::min({accuracy.bandwidth * steepest, sums_.resolved, most_harmonics * spacing});
  }

  std::vector<Term> terms() {
    std::vector<int> live{0};
    for (int k = 1; k < activity_.cells && cell_harmonic(k) > std::exp(-accuracy_.nats) / activity_.cells;
         ++k) {
      const Complex unlinked = kinds_[0].total() + kinds_[0].excess(0, k * two_pi / activity_.period);
      if (modulus(unlinked) + 1 - mass(0) >= floor_) live.push_back(k);
    }
    // The first harmonic is the dearest, so it shows whether all can be afforded.
    for (;; bandwidth_ /= 2) {
      work_ = bandwidth_ > spacing ? accuracy_.work / static_cast<double>(live.size()) : HUGE_VAL;
      steps_ = {};
      add_terms(0);
      if (work_ >= 0) break;
    }
    work_ = HUGE_VAL;
    for (const int harmonic : std::span(live).subspan(1)) add_terms(harmonic);
    return std::move(terms_);
  }

  /// A bound on the error from the harmonics that are left out, and from rounding. That grows with the power
  /// N, and with the turns that the phase of the level makes.
  double neglected() const {
    constexpr double rounding = 4e-15;
    const double turns = highest() * (std::abs(sums_.level) + sums_.margin) / two_pi;
    // The harmonics of a cell add up to less than 1, as do those that were not even listed.
    return (2 * std::exp(-accuracy_.nats) + rounding * (static_cast<double>(sums_.beta_nodes) + turns)) *
           step_size(std::abs(tilts_[0])) * step_size(std::abs(tilts_[1]));
  }

  double period = 0;
  double spacing;
  double variance = 0;  ///< of the first sum

 private:
  /// Within a normal atom the activity is taken as linear in the score, about the mean before the tilt.
  void add(Transform& kind, const Atom& y, double shift) const {
    if (activity_.cells == 1) return kind.add(y.value, y.mass, y.variance);
    const double odds = sums_.theta / (1 - sums_.theta);
    const double exponent = std::log(odds) + activity_.tilt * (y.value - shift);
    const double slope = y.variance == 0 ? 0 : activity_.tilt / (1 + std::exp(-exponent));
    kind.add(y.value, y.mass, y.variance, std::log1p(-sums_.theta) + log_add(0, exponent) + slope * shift,
             slope);
  }

  double mass(std::size_t links) const { return kinds_[links].total().real(); }

  bool is_exact() const { return sums_.unit && bandwidth_ * *sums_.unit >= std::numbers::pi; }
  double highest() const { return is_exact() ? std::numbers::pi / sums_.unit.value_or(1) : bandwidth_; }

  /// A bound on Σ |middle| + |slack| over the harmonics of a step. The middle is at most 1/|t + iω|, or on a
  /// lattice 1/|t + 2iω/π|, and the slack at most (1 − |ω|/bandwidth + t·|middle|)·π/bandwidth.
  double step_size(double t) const {
    if (t == 0) return 1;
    const double scale = is_exact() ? 2 / std::numbers::pi : 1;
    const double middle = 1 / (t * period) + std::asinh(scale * highest() / t) / (scale * std::numbers::pi);
    return is_exact() ? middle : middle + 0.5 + (spacing / 2 + std::numbers::pi * t * middle) / bandwidth_;
  }

  /// The k-th harmonic of the share that one cell takes of each activity, for ±k together.
  double cell_harmonic(int k) const {
    const double width = k * two_pi / activity_.period * activity_.blur;
    return (k == 0 ? 1 : 2) * std::exp(-width * width / 2) / activity_.cells;
  }

  /// Harmonic k of one node's step at a level of 0, divided by the period.
  StepTransform step(std::size_t node, int k) {
    if (tilts_[node] == 0) return {1, 0};
    auto& known = steps_[node];
    const auto place = static_cast<std::size_t>(std::abs(k));
    if (place >= known.size()) known.resize(2 * place + 1);
    std::optional<StepTransform>& entry = known[place];
    if (!entry) {
      const double unit = sums_.unit.value_or(1);
      const auto [middle, slack] = step_transform(tilts_[node] * unit, std::abs(k) * spacing * unit,
                                                  is_exact() ? HUGE_VAL : bandwidth_ * unit, is_exact());
      entry = {middle * (unit / period), slack * (unit / period)};
    }
    return k >= 0 ? *entry : StepTransform{std::conj(entry->middle), std::conj(entry->slack)};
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
    const double end =
        tilts_[node] == 0 ? 0 : std::min(highest(), alone.fades_at(floor - modulus(unlinked), nu));
    const double last = std::floor(end / spacing);
    HarmonicSearch search{
        .next = -last, .spacing = spacing, .nu = nu, .offset = unlinked, .floor = floor, .work = work_};
    alone.search(search, last);
    work_ = search.work;
    std::vector<Live> live;
    live.reserve(search.found.size());
    for (const auto& [k, excess] : search.found)
      live.push_back({static_cast<int>(k), excess, step(node, static_cast<int>(k))});
    return live;
  }

  /// Sums over ω₁ and ω₂, with the middle and the slack of the first step and the whole of the second. It
  /// adds nothing if the work runs out.
  void add_terms(int harmonic) {
    const double nu = harmonic * two_pi / activity_.period;
    const Complex unlinked = kinds_[0].excess(0, nu);
    const std::vector<Live> first = live_harmonics(0, nu, mass(0) + unlinked);
    const std::vector<Live> second = are_alike(tilts_) ? first : live_harmonics(1, nu, mass(0) + unlinked);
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
          both = mass(3) == 0 ? 0 : kinds_[3].excess((one.k + other.k) * spacing, nu);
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
        const Complex rest = powers[i] * whole_step;
        StepTransform& sum = diagonals[partners[i]->k + other.k - lowest].sum;
        sum.middle += rest * partners[i]->step.middle;
        sum.slack += rest * partners[i]->step.slack;
      }
    }
    for (int k = lowest; const Diagonal& diagonal : diagonals) {
      if (diagonal.sum.middle != 0.0 || diagonal.sum.slack != 0.0)
        terms_.push_back({harmonic, k, diagonal.sum});
      ++k;
    }
  }

  const NodeSums& sums_;
  Tilts tilts_;
  const Activity& activity_;
  Accuracy accuracy_;
  double floor_;  ///< a characteristic function of one β-node whose N-th power is e^−nats
  std::array<Transform, 4> kinds_;
  double bandwidth_;
  std::vector<Term> terms_;
  std::array<std::vector<std::optional<StepTransform>>, 2> steps_;
  double work_ = 0;
};

}  // namespace

NodePair::NodePair(const NodeSums& sums, std::array<std::span<const Atom>, 4> by_links) : sums_(sums) {
  const std::array first{1 - sums.theta, sums.theta};
  const std::array second = by_links[3].empty() ? std::array{1.0, 0.0} : first;
  for (std::size_t links = 0; links < by_links.size(); ++links) {
    std::vector<Atom> atoms(by_links[links].begin(), by_links[links].end());
    for (Atom& y : atoms) {
      y.mass *= first[links & 1] * second[links >> 1];
      if (std::isinf(y.value)) y.value = y.value > 0 ? sums.certain : Scores::impossible;
      for (const std::size_t node : {0, 1}) {
        if ((links >> node & 1) == 0 || y.mass == 0 || y.value == Scores::impossible) continue;
        squares_[node] += y.mass * (y.value * y.value + y.variance);
        largest_[node] = std::max(largest_[node], std::abs(y.value) + std::sqrt(y.variance));
      }
    }
    by_links_[links] = AtomLaw(atoms, 1);
  }
}

double NodePair::log_step_mgf(Tilts tilts) const {
  double total = log_zero;
  for (std::size_t links = 0; links < by_links_.size(); ++links)
    total = log_add(by_links_[links].at(tilt_for(tilts, links)).log_mgf, total);
  return total;
}

double NodePair::log_mgf(Tilts tilts) const {
  return static_cast<double>(sums_.beta_nodes) * log_step_mgf(tilts);
}

std::array<std::vector<Atom>, 4> NodePair::tilted(Tilts tilts) const {
  const double log_total = log_step_mgf(tilts);
  std::array<std::vector<Atom>, 4> atoms;
  for (std::size_t links = 0; links < atoms.size(); ++links)
    atoms[links] = by_links_[links].tilted(tilt_for(tilts, links), log_total);
  return atoms;
}

/// The multiple of `direction`, from e^from to e^to, at the saddle point of Chernoff's bound over |t| for
/// each node. Those poles keep it away from 0. Every tilt gives valid bounds, so a few per cent will do.
Tilts NodePair::saddle(Tilts direction, double from, double to) const {
  const double poles = direction[0] != 0 && direction[1] != 0 ? 2 : 1;
  const auto scaled = [&](double x) { return Tilts{direction[0] * std::exp(x), direction[1] * std::exp(x)}; };
  const auto height = [&](double x) {
    const Tilts tilts = scaled(x);
    return std::asinh(log_mgf(tilts) - (tilts[0] + tilts[1]) * sums_.centred(sums_.level) - poles * x);
  };
  return scaled(minimize(height, from, to, 0.02 / (to - from)).at);
}

double NodePair::single_tilt(std::size_t node, double side) const {
  // The tilt is at least 1 over the distance from the level to any sum, and one of e⁷ = 1000 over a standard
  // deviation leaves nothing of any tail.
  const auto n = static_cast<double>(sums_.beta_nodes);
  const double furthest = std::abs(sums_.centred(sums_.level)) + n * largest_[node];
  const double from = furthest > 0 ? -std::log(furthest) : 0;
  const double to = squares_[node] > 0 ? std::max(-std::log(n * squares_[node]) / 2, from) + 7 : from + 7;
  Tilts direction{};
  direction[node] = side;
  return saddle(direction, from, to)[node];
}

// Each node's tilt helps or hinders the other's, by less than a factor of e.
Tilts NodePair::joint_tilts(Tilts single) const { return saddle(single, -1, 1); }

Activity::Activity(const NodePair& pair) : tilt(pair.single_tilt(0, 1)) {
  // Blurring the activity by ¼ nat makes two nodes seem e^{1/16} times more dependent than they are.
  // With 1.35 cells to that width, the cells' shares add up to 1 within e^{−2π²·1.35²} = 2e-16.
  constexpr double least_blur = 0.25;
  constexpr double cells_per_blur = 1.35;
  constexpr double most_cells = 256;
  const double log_dependence = pair.log_mgf({tilt, tilt}) - 2 * pair.log_mgf({tilt, 0});
  dependence = std::exp(log_dependence);
  // Were Z normal with variance v, that logarithm would be v. Two firing nodes move Z up by about 2v, and it
  // strays 5 standard deviations each way.
  const double variance = std::fmin(std::fmax(log_dependence, least_blur * least_blur), most_cells);
  period = 2 * variance + 10 * std::sqrt(variance + least_blur * least_blur);
  cells = static_cast<int>(std::min(std::ceil(cells_per_blur * period / least_blur), most_cells));
  blur = cells_per_blur * period / cells;
}

JointTail::JointTail(const NodePair& pair, Tilts tilts, const Activity& activity, Effort effort)
    : sums_(pair.sums()), tilts_(tilts), cells_(activity.cells), log_mgf_(pair.log_mgf(tilts)) {
  const Accuracy accuracy = tilts[0] == 0               ? of_cells
                            : tilts[1] != 0             ? of_two_nodes
                            : effort == Effort::precise ? of_one_node
                                                        : of_one_node_roughly;
  Series series(pair, tilts, activity, accuracy);
  // A level near the largest double leaves no finite period, and so only the bounds 0 and 1.
  if (!std::isfinite(series.period)) return;
  spacing_ = series.spacing;
  terms_ = series.terms();
  neglected_ = series.neglected();
  if (tilts[0] == 0 || (tilts[1] != 0 && !are_alike(tilts))) return;

  // The other periods can only raise the mean of a step, so just a lower bound allows for them, by Chernoff's
  // bound on each side. At the full push towards 0 a score of −∞ comes back into play, which only raises it.
  const double decay = std::abs(tilts[0]);
  push_ = std::min(series.period / series.variance, decay);
  for (const int side : {0, 1}) {
    log_overlaps_[side] = pair.log_mgf({tilts[0] + (2 * side - 1) * push_, tilts[1]}) - log_mgf_ -
                          push_ * series.period - log_subtract(0, -decay * series.period);
  }
}

std::vector<Bracket> JointTail::at(double level) const {
  const double centre = sums_.centred(level);
  int furthest = 0;
  for (const Term& term : terms_) furthest = std::max(furthest, std::abs(term.of_level));
  const std::vector<Complex> phases = phasors(-spacing_ * centre, furthest + 1);
  std::vector<StepTransform> harmonics(terms_.empty() ? 0 : terms_.back().of_activity + 1);
  for (const auto& [of_activity, k, sum] : terms_) {
    const Complex phase = k >= 0 ? phases[k] : std::conj(phases[-k]);
    harmonics[of_activity].middle += phase * sum.middle;
    harmonics[of_activity].slack += phase * sum.slack;
  }

  // With steps k between k⁻ and k⁺, a product is at least k₁⁻k₂⁺ + k₁⁺k₂⁻ − k₁⁺k₂⁺. For two nodes that are
  // alike, that takes off the slack three times, and the overlap of periods no more often.
  const double times = tilts_[1] == 0 ? 1 : 3;
  const double overlap =
      std::exp(log_overlaps_[0] + push_ * centre) + std::exp(log_overlaps_[1] - push_ * centre);
  const double chernoff = std::exp(log_mgf_ - (tilts_[0] + tilts_[1]) * centre);
  const std::vector<Complex> roots = phasors(two_pi / cells_, cells_);
  std::vector<Bracket> cells(cells_);
  for (int cell = 0; cell < cells_; ++cell) {
    double middle = 0;
    double slack = 0;
    for (int turn = 0; const StepTransform& harmonic : harmonics) {
      const Complex root = roots[turn];
      middle += root.real() * harmonic.middle.real() + root.imag() * harmonic.middle.imag();
      slack += root.real() * harmonic.slack.real() + root.imag() * harmonic.slack.imag();
      turn += turn + cell < cells_ ? cell : cell - cells_;
    }
    const double error = std::abs(slack) + neglected_;
    if (!std::isfinite(chernoff + middle + error)) continue;
    const double least = middle - times * (error + overlap);
    cells[cell] = {least > 0 ? chernoff * least : 0,
                   std::clamp(chernoff * (middle + error), std::numeric_limits<double>::min(), 1.0)};
  }
  return cells;
}

}  // namespace antiphon::detail
