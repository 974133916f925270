#include "numerics/sums/pair_sum.hpp"

#include <gsl/gsl_fft_complex.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <memory>
#include <numbers>
#include <utility>

#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

constexpr std::int64_t longest_window = 1 << 18;

/// Values at the integers modulo a power of two. Copies share the table for their Fourier transform.
class Periodic {
 public:
  explicit Periodic(Range window) : values_(std::bit_ceil(static_cast<std::size_t>(window.size()))) {
    // GSL aborts if it cannot allocate its table, so let a vector fail first and then give up its room.
    scratch_.resize(2 * values_.size());
    scratch_ = std::vector<Complex>(values_.size());
    table_ = {gsl_fft_complex_wavetable_alloc(values_.size()), gsl_fft_complex_wavetable_free};
  }

  std::int64_t size() const { return std::ssize(values_); }
  Complex& operator[](std::int64_t i) { return values_[static_cast<std::size_t>(i) & (values_.size() - 1)]; }
  void clear() { std::ranges::fill(values_, 0); }

  void transform(gsl_fft_direction direction) {
    gsl_fft_complex_workspace workspace{values_.size(), reinterpret_cast<double*>(scratch_.data())};
    gsl_fft_complex_transform(reinterpret_cast<double*>(values_.data()), 1, values_.size(), table_.get(),
                              &workspace, direction);
  }

 private:
  std::vector<Complex> values_;
  std::vector<Complex> scratch_;
  std::shared_ptr<gsl_fft_complex_wavetable> table_;
};

/// The values that one part of a pair takes, and those between which its sum lies but for 2e^−nats.
struct Extent {
  Range one;
  Range sum;
};

std::optional<Extent> extent(std::span<const Pair> pairs, std::int64_t Pair::* part, std::int64_t n,
                             double nats) {
  const auto [least, greatest] = std::ranges::minmax(pairs, {}, part);
  const Range one{least.*part, greatest.*part};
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

double modulus(Complex z) { return std::sqrt(std::norm(z)); }

/// For each frequency of A up to half the period, a bound on the transform of one pair at any frequency of B.
/// The pairs with B = 0 are transformed, and the others count with their whole weight.
std::vector<double> first_bounds(std::span<const Pair> pairs, Periodic row) {
  double others = 0;
  for (const Pair& pair : pairs) {
    if (pair.second == 0) {
      row[pair.first] += pair.weight;
    } else {
      others += pair.weight;
    }
  }
  row.transform(gsl_fft_forward);
  std::vector<double> bounds;
  for (std::int64_t k = 0; k <= row.size() / 2; ++k) bounds.push_back(modulus(row[k]) + others);
  return bounds;
}

void merge_equal(std::vector<Pair>& pairs) {
  const auto place = [](const Pair& pair) { return std::pair(pair.second, pair.first); };
  std::ranges::sort(pairs, {}, place);
  std::size_t last = 0;
  for (const Pair& pair : std::span(pairs).subspan(1)) {
    if (place(pair) == place(pairs[last])) {
      pairs[last].weight += pair.weight;
    } else {
      pairs[++last] = pair;
    }
  }
  pairs.resize(last + 1);
}

/// Sets `line` to the weight at each B, times the wave of frequency k along A.
void fill_line(std::span<const Pair> pairs, Periodic& roots, std::int64_t k, Periodic& line) {
  line.clear();
  for (const Pair& pair : pairs) line[pair.second] += pair.weight * roots[k * pair.first];
}

/// A closer bound than those, from a short line with at least four places for each value of B. Between the
/// points of such a transform, its modulus exceeds the greatest of them by a factor of at most 1/cos(π/8).
double second_bound(Periodic& line) {
  const Complex at_zero = std::exchange(line[0], 0);
  line.transform(gsl_fft_forward);
  double greatest = 0;
  for (std::int64_t j = 0; j < line.size(); ++j) greatest = std::max(greatest, std::norm(line[j]));
  return modulus(at_zero) + std::sqrt(greatest) / std::cos(std::numbers::pi / 8);
}

/// Fills in the means and their noise, for weights that add up to at most 1. Returns false if that is too
/// much work.
bool invert_pairs(std::vector<Pair> pairs, std::int64_t n, const std::function<double(std::int64_t)>& f,
                  const Extent& second, double nats, double most_points, PairSum& sum) {
  const auto copies = static_cast<double>(n);
  Periodic harmonics(sum.window);
  Periodic roots = harmonics;
  roots[1] = 1;
  roots.transform(gsl_fft_forward);

  std::vector<double> bounds = first_bounds(pairs, harmonics);
  const double least_bound = std::exp(-nats / copies);
  const auto lines = [&] {
    return std::ranges::count_if(bounds, [&](double bound) { return bound >= least_bound; });
  };
  // Adding a pair to a line takes about a quarter of the time of a point, and sorting it that of 30 such
  // additions.
  if (lines() > 60) merge_equal(pairs);
  const auto is_affordable = [&](std::int64_t length) {
    const std::int64_t points = lines() * (length + std::ssize(pairs) / 4);
    return static_cast<double>(points) <= most_points;
  };
  if (const Range few{1, 4 * second.one.size()}; 2 * few.size() < second.sum.size()) {
    if (!is_affordable(few.size())) return false;
    Periodic line(few);
    for (std::int64_t k = 0; k < std::ssize(bounds); ++k) {
      if (bounds[k] < least_bound) continue;
      fill_line(pairs, roots, k, line);
      bounds[k] = std::min(bounds[k], second_bound(line));
    }
  }
  if (!is_affordable(second.sum.size())) return false;

  Periodic line(second.sum);
  Periodic f_hat = line;
  for (std::int64_t b = second.sum.first; b <= second.sum.last; ++b)
    f_hat[b] = f(b) / static_cast<double>(line.size());
  f_hat.transform(gsl_fft_backward);
  double f_total = 0;
  for (std::int64_t j = 0; j < line.size(); ++j) f_total += modulus(f_hat[j]);

  // A term whose power is below e^−nats is left out.
  const double least_norm = least_bound * least_bound;
  double neglected = 0;
  double magnitude = 0;
  for (std::int64_t k = 0; k < std::ssize(bounds); ++k) {
    if (bounds[k] < least_bound) {
      neglected += std::pow(bounds[k], copies);
      continue;
    }
    fill_line(pairs, roots, k, line);
    line.transform(gsl_fft_forward);
    Complex harmonic = 0;
    for (std::int64_t j = 0; j < line.size(); ++j) {
      if (std::norm(line[j]) < least_norm) continue;
      const Complex term = power(line[j], n) * f_hat[j];
      harmonic += term;
      magnitude += std::abs(term.real()) + std::abs(term.imag());
    }
    neglected += std::exp(-nats);
    harmonics[-k] = std::conj(harmonic);
    harmonics[k] = harmonic;
  }
  harmonics.transform(gsl_fft_backward);

  const auto period = static_cast<double>(harmonics.size());
  for (std::int64_t a = sum.window.first; a <= sum.window.last; ++a)
    sum.means.push_back(std::max(harmonics[a].real() / period, 0.0));
  // Each of up to 18 stages of a transform may lose an ulp, and the power multiplies that error by n.
  constexpr double rounding = 20 * std::numeric_limits<double>::epsilon();
  sum.noise = 2 * (neglected * f_total + copies * rounding * magnitude) / period;
  return true;
}

}  // namespace

double upper_reach(std::span<const Atom> atoms, std::int64_t n, double nats, double tilt) {
  const auto copies = static_cast<double>(n);
  const auto [least, greatest] = std::ranges::minmax(atoms, {}, &Atom::value);
  const double blur = std::sqrt(std::ranges::max(atoms, {}, &Atom::variance).variance);
  const double width = greatest.value - least.value + blur;
  if (width == 0) return copies * greatest.value;

  double total = 0;
  for (const Atom& atom : atoms) total += atom.mass;
  std::vector<double> terms(atoms.size());
  const auto level = [&](double log_lambda) {
    const double lambda = tilt + std::exp(log_lambda);
    const double top = lambda * (greatest.value + lambda * blur * blur / 2);
    std::ranges::transform(atoms, terms.begin(), [&](const Atom& atom) {
      return lambda * (atom.value + lambda * atom.variance / 2) - top;
    });
    exponentiate(terms);
    double mean = std::numeric_limits<double>::min();
    for (std::size_t i = 0; i < atoms.size(); ++i) mean += atoms[i].mass / total * terms[i];
    return (copies * (top + std::log(mean)) + nats) / lambda;
  };
  // By Hoeffding's lemma the best λ is above the first of these. Past the second only the greatest value
  // counts.
  const double low = std::log(std::sqrt(nats / copies) / width);
  const double high = std::log(500 / width);
  const double found = minimize(level, low, high, 1e-2).value;
  return blur == 0 ? std::min(found, copies * greatest.value) : found;
}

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
  // The light pairs count once. Each of the four tails counts twice, as it is missing in its own place and
  // wraps round to another.
  PairSum sum{.log_total = copies * std::log(total), .window = first->sum, .means = {}};
  sum.spill = 9 * std::exp(-nats);
  if (!invert_pairs(std::move(pairs), n, f, *second, nats, most_points, sum)) return {};
  return sum;
}

}  // namespace antiphon::detail
