#include "optimum/top.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "antiphon/exceptions.hpp"
#include "numerics/solve.hpp"

namespace antiphon::detail {
namespace {

/// One pack of AVX2's vectors.
constexpr std::size_t nodes = 16;
using Values = std::array<double, nodes>;

/// basis[j][k] = T_k at node j; the nodes, basis[j][1], increase.
const std::array<Values, nodes>& chebyshev_basis() {
  static const auto basis = [] {
    std::array<Values, nodes> table{};
    for (std::size_t j = 0; j < nodes; ++j) {
      for (std::size_t k = 0; k < nodes; ++k) {
        const std::size_t angle = k * (2 * (nodes - j) - 1) % (4 * nodes);
        table[j][k] = std::cos(std::numbers::pi * static_cast<double>(angle) / (2 * nodes));
      }
    }
    return table;
  }();
  return basis;
}

/// The interpolant through values at the nodes on [−1, 1], without its terms that are mere noise.
class Interpolant {
 public:
  /// Taking `offset`, a typical value, out of the sums keeps their rounding small.
  Interpolant(const Values& y, double offset) : offset_(offset) {
    const auto& basis = chebyshev_basis();
    Values sums{};
    // At opposite nodes T_k is the same for even k, and changes sign for odd k.
    for (std::size_t j = 0; j < nodes / 2; ++j) {
      const double here = (y[j] - offset_) * (2.0 / nodes);
      const double opposite = (y[nodes - 1 - j] - offset_) * (2.0 / nodes);
      const std::array by_parity{here + opposite, here - opposite};
      for (std::size_t k = 0; k < nodes; ++k) sums[k] += by_parity[k % 2] * basis[j][k];
    }
    coefficients_ = sums;
    coefficients_[0] /= 2;
    // Several coefficients are read, since a symmetric curve has no odd ones and any one may be small.
    noise_ = std::numeric_limits<double>::epsilon() / 4 * offset_;
    for (std::size_t k = nodes - 3; k < nodes; ++k) noise_ = std::max(noise_, std::abs(coefficients_[k]));
    while (degree_ > 2 && std::abs(coefficients_[degree_]) <= 2 * noise_) --degree_;
  }

  /// The size of its last coefficients, and so of its error.
  double noise() const { return noise_; }
  double slope_noise() const { return noise_ * static_cast<double>(degree_); }

  struct Point {
    double value;
    double slope;
    double curvature;
  };

  /// Clenshaw's recurrence, differentiated twice.
  Point at(double x) const {
    Point near{};
    Point far{};
    for (std::size_t k = degree_; k > 0; --k) {
      const Point next{coefficients_[k] - far.value + 2 * x * near.value,
                       2 * near.value - far.slope + 2 * x * near.slope,
                       4 * near.slope - far.curvature + 2 * x * near.curvature};
      far = near;
      near = next;
    }
    return {offset_ + (coefficients_[0] + x * near.value - far.value),
            near.value + x * near.slope - far.slope, 2 * near.slope + x * near.curvature - far.curvature};
  }

  /// Where the slope is 0, to about 1e-12.
  double stationary_point(double low, double x, double high) const {
    const auto descent = [this](double at) {
      const Point here = this->at(at);
      return Tangent{-here.slope, -here.curvature};
    };
    return newton_root(descent, low, x, high, 1e-6);
  }

 private:
  double offset_;
  Values coefficients_;
  double noise_ = 0;
  std::size_t degree_ = nodes - 1;
};

/// The top of the parabola through three points, of which the middle one is the highest.
double vertex(const double* x, const double* y) {
  const double rise = (y[1] - y[0]) / (x[1] - x[0]);
  const double fall = (y[1] - y[2]) / (x[2] - x[1]);
  const double share = rise + fall > 0 ? rise / (rise + fall) : 0.5;
  return (x[0] + x[1]) / 2 + share * (x[2] - x[0]) / 2;
}

struct Peak {
  double x;
  double value;
  bool is_resolved;  ///< whether the curve's digits fix x to 1e-8 relative
};

/// The highest point of a curve that has a smooth peak near `middle`, between `left` and `right`.
///
/// Comparing values would place it only to the square root of their accuracy. This instead finds the zero of
/// the derivative of a Chebyshev interpolant, on a stretch that narrows until the interpolant is good enough.
Peak refine_peak(const Curve& curve, double left, double middle, double right) {
  // Each round narrows the bracket at least fivefold, so that these take it below one ulp.
  constexpr int most_rounds = 30;
  // Errors of an interpolant, as shares of the height: what a resolved peak needs, what rounding alone gives,
  // and what the curve's own tolerance may give.
  constexpr double small_error = 1e-13;
  constexpr double rounding_error = 4e-15;
  constexpr double curve_error = 2e-11;

  const auto node = [&basis = chebyshev_basis()](std::size_t j) { return basis[j][1]; };
  std::optional<Peak> wider;
  double wider_noise = HUGE_VAL;
  double radius = std::min({(right - left) / 4, middle - left, right - middle});
  for (int round = 0; round < most_rounds; ++round) {
    Values x;
    Values y;
    for (std::size_t j = 0; j < nodes; ++j) x[j] = std::clamp(middle + radius * node(j), left, right);
    curve(x, y);
    const auto best = static_cast<std::size_t>(std::ranges::max_element(y) - y.begin());
    if (best > 0) left = x[best - 1];
    if (best + 1 < nodes) right = x[best + 1];

    const bool is_inside = best > 0 && best + 1 < nodes;
    // The first stretch is a guess, and may have missed the peak. The others hold all of the bracket.
    if (is_inside || round > 0) {
      const Interpolant fit(y, y[best]);
      // Once the error is the curve's own, a narrower stretch only blurs the slope.
      if (wider && fit.noise() > wider_noise / 8) return *wider;
      const double start = is_inside && left < x[best] && x[best] < right
                               ? (vertex(&x[best - 1], &y[best - 1]) - middle) / radius
                               : node(best);
      const double stationary =
          fit.stationary_point(best > 0 ? node(best - 1) : -1, start, best + 1 < nodes ? node(best + 1) : 1);
      const Interpolant::Point top = fit.at(stationary);
      const double place = middle + radius * stationary;
      const Peak peak{place, top.value, radius * fit.slope_noise() < 1e-8 * place * -top.curvature};
      if (fit.noise() <= (peak.is_resolved ? small_error : rounding_error) * top.value || left == right)
        return peak;
      if (fit.noise() <= curve_error * top.value) {
        wider = peak;
        wider_noise = fit.noise();
      }
    }
    middle = left + (right - left) / 2;
    radius = std::max(middle - left, right - middle);
  }
  throw NotConverged("a peak could not be resolved: the curve is not smooth there");
}

struct Candidate {
  std::size_t sample;
  Peak peak;
};

std::vector<Candidate> refine_candidates(const Curve& curve, const Samples& samples, double highest) {
  const auto& [x, y] = samples;
  std::vector<Candidate> candidates;
  for (std::size_t i = 1; i < x.size(); ++i) {
    const bool last = i + 1 == x.size();
    if (y[i] < highest / 2 || y[i] <= y[i - 1] || (!last && y[i] < y[i + 1])) continue;
    const bool level = last || std::min(y[i - 1], y[i + 1]) >= y[i] * (1 - same_height / 4);
    candidates.push_back({i, level ? Peak{x[i], y[i], false}
                                   : refine_peak(curve, x[i - 1], vertex(&x[i - 1], &y[i - 1]), x[i + 1])});
  }
  return candidates;
}

/// Where the curve falls below `level`, going from a point on a plateau by `direction`.
double plateau_end(const Curve& curve, const Samples& samples, double from, double level,
                   std::ptrdiff_t direction) {
  const auto& [x, y] = samples;
  const auto above_level = [&](double at) {
    double value = 0;
    curve({&at, 1}, {&value, 1});
    return value - level;
  };
  std::ptrdiff_t i = std::ranges::lower_bound(x, from) - x.begin() - (direction < 0 ? 1 : 0);
  for (; i >= 0 && i < std::ssize(x); i += direction) {
    // A sample that is close to the level may fall on either side of it when evaluated again.
    if (y[i] < level && above_level(x[i]) < 0) {
      return above_level(from) <= 0
                 ? from
                 : find_root(above_level, std::min(from, x[i]), std::max(from, x[i]), 1e-9);
    }
    from = x[i];
  }
  return from;
}

}  // namespace

Top find_top(const Curve& curve, const Samples& samples) {
  const auto& [x, y] = samples;
  const double highest_sample = std::ranges::max(y);
  if (highest_sample == 0) return {};

  std::vector<Candidate> highest_peaks = refine_candidates(curve, samples, highest_sample);
  const double highest =
      std::ranges::max(highest_peaks, {}, [](const Candidate& c) { return c.peak.value; }).peak.value;
  const double level = highest * (1 - same_height);
  std::erase_if(highest_peaks, [level](const Candidate& c) { return c.peak.value < level; });

  const Candidate& first = highest_peaks.front();
  if (first.sample + 1 == x.size() && y[first.sample - 1] < level) return {Status::rising, x.back(), highest};
  if (!first.peak.is_resolved) {
    const double from = plateau_end(curve, samples, first.peak.x, level, -1);
    const double to = plateau_end(curve, samples, first.peak.x, level, 1);
    return {Status::flat, (from + to) / 2, highest, {from, to}};
  }
  Top top{Status::ok, first.peak.x, highest};
  for (std::size_t k = 1; k < highest_peaks.size(); ++k) {
    const auto between = std::span(y).subspan(highest_peaks[k - 1].sample,
                                              highest_peaks[k].sample - highest_peaks[k - 1].sample);
    if (std::ranges::min(between) >= level) continue;
    top.status = Status::tie;
    top.ties.push_back(highest_peaks[k].peak.x);
  }
  return top;
}

}  // namespace antiphon::detail
