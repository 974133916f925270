#include "numerics/sums/pair_sum.hpp"

#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "numerics/sums/atoms.hpp"

namespace antiphon::detail {
namespace {

constexpr std::int64_t longest_window = 1 << 18;

/// Multiplying a weight by a root and adding it up takes about this share of the time of a point.
constexpr double points_per_product = 0.15;

/// Values at the integers modulo a power of two, which is what GSL's transforms need in order not to abort.
template <class T>
struct Periodic {
  explicit Periodic(std::int64_t least) : values(std::bit_ceil(static_cast<std::size_t>(least))) {}

  Periodic(std::vector<T> all) : values(std::move(all)) {}

  std::int64_t size() const { return std::ssize(values); }
  T& operator[](std::int64_t i) { return values[static_cast<std::size_t>(i) & (values.size() - 1)]; }

  std::vector<T> values;
};

/// Harmonic k of a real transform. GSL keeps its real part at k and its imaginary part at −k, for the lower
/// half of the period.
Complex harmonic_of(Periodic<double>& transform, std::int64_t k) {
  k &= transform.size() - 1;
  if (k == 0 || 2 * k == transform.size()) return transform[k];
  return 2 * k < transform.size() ? Complex(transform[k], transform[-k])
                                  : Complex(transform[-k], -transform[k]);
}

/// The values that one part of a pair takes, and those between which its sum lies but for 2e^−nats.
struct Extent {
  Range one;
  Range sum;
};

std::optional<Extent> extent(std::span<const Pair> pairs, std::int64_t Pair::* part, std::int64_t n,
                             double nats) {
  Range one{pairs[0].*part, pairs[0].*part};
  for (const Pair& pair : pairs) one = one.hull({pair.*part, pair.*part});
  if (one.size() > longest_window) return {};
  std::vector<double> masses(one.size());
  for (const Pair& pair : pairs) masses[pair.*part - one.first] += pair.weight;
  std::vector<Atom> atoms;
  for (std::int64_t i = 0; i < one.size(); ++i) {
    if (masses[i] > 0) atoms.push_back({static_cast<double>(i), masses[i]});
  }
  const double above = upper_reach(atoms, n, nats);
  for (Atom& atom : atoms) atom.value = -atom.value;
  const double below = -upper_reach(atoms, n, nats);
  if (!(above - below < longest_window - 2)) return {};
  return Extent{one, {n * one.first + std::llround(below), n * one.first + std::llround(above)}};
}

/// Sorts the pairs by B, by counting, and merges equal ones.
void merge_equal(std::vector<Pair>& pairs, Range first, Range second) {
  std::vector<std::size_t> places(second.size() + 1);
  for (const Pair& pair : pairs) ++places[pair.second - second.first + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<Pair> sorted(pairs.size());
  for (const Pair& pair : pairs) sorted[places[pair.second - second.first]++] = pair;

  places.assign(first.size(), sorted.size());
  pairs.clear();
  for (const Pair& pair : sorted) {
    std::size_t& latest = places[pair.first - first.first];
    if (latest < pairs.size() && pairs[latest].second == pair.second) {
      pairs[latest].weight += pair.weight;
    } else {
      latest = pairs.size();
      pairs.push_back(pair);
    }
  }
}

/// For each frequency of A up to half the period, a bound on the transform of one pair at any frequency of B.
/// The pairs with B = 0 are transformed, and the others count with their whole weight.
std::vector<double> line_bounds(std::span<const Pair> pairs, std::int64_t period) {
  Periodic<double> row(period);
  double others = 0;
  for (const Pair& pair : pairs) (pair.second == 0 ? row[pair.first] : others) += pair.weight;
  gsl_fft_real_radix2_transform(row.values.data(), 1, row.values.size());
  std::vector<double> bounds(period / 2 + 1);
  for (std::int64_t k = 0; k <= period / 2; ++k) bounds[k] = modulus(harmonic_of(row, k)) + others;
  return bounds;
}

/// The transform of one pair along the frequencies of B, at one frequency of A. Fast transforms on ever finer
/// grids show where it may be large, until it is quicker to sum it directly there.
class Line {
 public:
  /// The pairs are in order of B.
  Line(std::span<const Pair> pairs, std::int64_t first_period, std::int64_t second_period)
      : pairs_(pairs), first_roots_(roots(first_period)), second_roots_(roots(second_period)) {
    double moving = 0;
    for (const Pair& pair : pairs) {
      curvature_ += pair.weight * static_cast<double>(pair.second) * static_cast<double>(pair.second);
      moving += pair.second == 0 ? 0 : pair.weight;
    }
    // The first grid has a slack of at most a quarter of the weight that is off B = 0.
    while (coarsest_ < second_period && slack(coarsest_) > moving / 4) coarsest_ *= 2;
  }

  /// The points that every line takes, and those that all have taken so far.
  double least_points() const {
    return static_cast<double>(coarsest_) + points_per_product * static_cast<double>(pairs_.size());
  }
  double points() const { return points_; }

  /// Lists the harmonics of B at which the transform may reach `floor`, at harmonic k of A.
  std::span<const std::int64_t> candidates(std::int64_t k, double floor) {
    terms_.clear();
    for (auto pair = pairs_.begin(); pair != pairs_.end();) {
      Term term{pair->second, 0};
      for (; pair != pairs_.end() && pair->second == term.b; ++pair)
        term.weight += pair->weight * first_roots_[k * pair->first];
      terms_.push_back(term);
    }
    const std::int64_t period = second_roots_.size();
    points_ += least_points();
    for (std::int64_t size = coarsest_;;) {
      list_candidates(size, floor);
      if (size == period) break;
      size = std::min(4 * size, period);
      const double direct = points_per_product * static_cast<double>(candidates_.size() * terms_.size());
      points_ += std::min(direct, static_cast<double>(size));
      if (direct < 2 * static_cast<double>(size)) break;
    }
    return candidates_;
  }

  /// The transform at one of those.
  Complex operator[](std::int64_t j) {
    if (grid_.size() == second_roots_.size()) return grid_[j];
    Complex total = 0;
    for (const auto& [b, weight] : terms_) total += times(weight, second_roots_[j * b]);
    return total;
  }

 private:
  struct Term {
    std::int64_t b;
    Complex weight;
  };

  static std::vector<Complex> roots(std::int64_t period) {
    return phasors(2 * std::numbers::pi / static_cast<double>(period), period);
  }

  /// Between two points h apart, the transform leaves its chord by at most curvature·h²/8.
  double slack(std::int64_t size) const {
    const double h = 2 * std::numbers::pi / static_cast<double>(size);
    return size == second_roots_.size() ? 0 : curvature_ * h * h / 8;
  }

  void list_candidates(std::int64_t size, double floor) {
    grid_.values.assign(size, 0);
    for (const auto& [b, weight] : terms_) grid_[b] += weight;
    gsl_fft_complex_radix2_backward(reinterpret_cast<double*>(grid_.values.data()), 1, grid_.values.size());
    const std::int64_t stride = second_roots_.size() / size;
    const double least = std::max(floor - slack(size), 0.0);
    candidates_.clear();
    for (std::int64_t j = 0; j < size; ++j) {
      if (std::max(std::norm(grid_[j]), std::norm(grid_[j + 1])) < least * least) continue;
      for (std::int64_t i = 0; i < stride; ++i) candidates_.push_back(j * stride + i);
    }
  }

  std::span<const Pair> pairs_;
  Periodic<Complex> first_roots_;
  Periodic<Complex> second_roots_;
  double curvature_ = 0;  ///< a bound on the second derivative
  std::int64_t coarsest_ = 1;
  std::vector<Term> terms_;
  std::vector<std::int64_t> candidates_;
  Periodic<Complex> grid_{1};
  double points_ = 0;
};

/// Fills in the means and their noise, for weights that add up to at most 1. Returns false if that is too
/// much work.
bool invert_pairs(std::span<const Pair> pairs, std::int64_t n, const std::function<double(std::int64_t)>& f,
                  Range second, double nats, double most_points, PairSum& sum) {
  const auto copies = static_cast<double>(n);
  Periodic<double> means(sum.window.size());
  Periodic<double> f_hat(second.size());
  const auto first_period = static_cast<double>(means.size());
  const auto second_period = static_cast<double>(f_hat.size());

  // A term whose power is below e^−nats is left out.
  const double floor = std::exp(-nats / copies);
  const std::vector<double> bounds = line_bounds(pairs, means.size());
  const auto lines = std::ranges::count_if(bounds, [&](double bound) { return bound >= floor; });
  Line line(pairs, means.size(), f_hat.size());
  if (first_period + static_cast<double>(lines) * line.least_points() > most_points) return false;

  for (std::int64_t b = second.first; b <= second.last; ++b) f_hat[b] = f(b) / second_period;
  gsl_fft_real_radix2_transform(f_hat.values.data(), 1, f_hat.values.size());
  double f_total = 0;
  for (std::int64_t j = 0; j <= f_hat.size() / 2; ++j)
    f_total += (j == 0 ? 1 : 2) * modulus(harmonic_of(f_hat, j));

  // Most bounds have a power that is far smaller still, and this one stands for them.
  const double faint = floor * floor;
  const double faint_power = std::exp(-2 * nats);
  double neglected = 0;
  double magnitude = 0;
  std::vector<Complex> powers;
  std::vector<Complex> factors;
  for (std::int64_t k = 0; k < std::ssize(bounds); ++k) {
    neglected += bounds[k] < faint ? faint_power : std::pow(std::min(bounds[k], floor), copies);
    if (bounds[k] < floor) continue;
    powers.clear();
    factors.clear();
    for (const std::int64_t j : line.candidates(k, floor)) {
      const Complex value = line[j];
      if (std::norm(value) < floor * floor) continue;
      powers.push_back(value);
      factors.push_back(harmonic_of(f_hat, j));
    }
    raise_to_power(powers, n);
    Complex total = 0;
    for (std::size_t i = 0; i < powers.size(); ++i) {
      const Complex term = times(powers[i], factors[i]);
      total += term;
      magnitude += std::abs(term.real()) + std::abs(term.imag());
    }
    if (line.points() > most_points) return false;
    means[-k] = -total.imag();
    means[k] = total.real();
  }
  gsl_fft_halfcomplex_radix2_inverse(means.values.data(), 1, means.values.size());

  sum.means.resize(sum.window.size());
  for (std::int64_t a = sum.window.first; a <= sum.window.last; ++a)
    sum.means[a - sum.window.first] = std::max(means[a], 0.0);
  // A root may lose an ulp to each of its 18 factors, and those of GSL's recurrence about half the square
  // root of their number. The power multiplies the errors of a line by n.
  const double ulps = copies * (40 + std::sqrt(second_period)) + std::sqrt(first_period);
  sum.noise =
      2 * (neglected * f_total + ulps * std::numeric_limits<double>::epsilon() * magnitude) / first_period;
  return true;
}

}  // namespace

std::optional<PairSum> pair_sum(std::vector<Pair> pairs, std::int64_t n,
                                const std::function<double(std::int64_t)>& f, double nats,
                                double most_points) {
  const auto copies = static_cast<double>(n);
  double total = 0;
  for (const Pair& pair : pairs) total += pair.weight;
  if (!std::isnormal(total)) return {};
  for (Pair& pair : pairs) pair.weight /= total;
  const double least_weight = std::exp(-nats) / copies / static_cast<double>(pairs.size());
  std::erase_if(pairs, [&](const Pair& pair) { return pair.weight < least_weight; });

  const std::optional<Extent> first = extent(pairs, &Pair::first, n, nats);
  const std::optional<Extent> second = extent(pairs, &Pair::second, n, nats);
  if (!first || !second) return {};
  merge_equal(pairs, first->one, second->one);
  // The light pairs count once. Each of the four tails counts twice, as it is missing in its own place and
  // wraps round to another.
  PairSum sum{.log_total = copies * std::log(total), .window = first->sum, .means = {}};
  sum.spill = 9 * std::exp(-nats);
  if (!invert_pairs(pairs, n, f, second->sum, nats, most_points, sum)) return {};
  return sum;
}

}  // namespace antiphon::detail
