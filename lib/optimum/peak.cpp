#include "optimum/peak.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "antiphon/exceptions.hpp"

namespace antiphon::detail {
namespace {

/// As many as one pack of the widest vectors holds.
constexpr std::size_t nodes = 32;
using Values = std::array<double, nodes>;

/// basis[j][k] = T_k at node j; the nodes, basis[j][1], increase.
const std::array<Values, nodes>& chebyshev_basis() {
  static const auto basis = [] {
    std::array<Values, nodes> table{};
    for (std::size_t j = 0; j < nodes; ++j) {
      for (std::size_t k = 0; k < nodes; ++k) {
        const std::size_t quarter_turns = k * (2 * (nodes - j) - 1) % (4 * nodes);
        table[j][k] = std::cos(std::numbers::pi * static_cast<double>(quarter_turns) / (2 * nodes));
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
    for (std::size_t j = 0; j < nodes; ++j) {
      const double scaled = (y[j] - offset_) * (2.0 / nodes);
      for (std::size_t k = 0; k < nodes; ++k) coefficients_[k] += scaled * basis[j][k];
    }
    coefficients_[0] /= 2;
    noise_ = 0x1p-54 * offset_;
    for (std::size_t k = nodes - 6; k < nodes; ++k) noise_ = std::max(noise_, std::abs(coefficients_[k]));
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

  /// Newton's method on the slope, kept inside a bracket.
  double summit(double low, double x, double high) const {
    for (int step = 0; step < 60; ++step) {
      const Point here = at(x);
      (here.slope > 0 ? low : high) = x;
      const double newton = x - here.slope / here.curvature;
      // The error after a step is about the square of that step.
      if (std::abs(newton - x) < 1e-6) return newton;
      x = low < newton && newton < high ? newton : (low + high) / 2;
    }
    return x;  // Sixty halvings leave no bracket to speak of.
  }

 private:
  double offset_;
  Values coefficients_{};
  double noise_ = 0;
  std::size_t degree_ = nodes - 1;
};

}  // namespace

Peak refine_peak(const Curve& curve, double left, double right) {
  const auto node = [&basis = chebyshev_basis()](std::size_t j) { return basis[j][1]; };
  std::optional<Peak> wider;
  double wider_noise = HUGE_VAL;
  for (int narrowing = 0; narrowing < 20; ++narrowing) {
    const double middle = (left + right) / 2;
    const double radius = (right - left) / 2;
    Values x;
    Values y;
    for (std::size_t j = 0; j < nodes; ++j) x[j] = std::clamp(middle + radius * node(j), left, right);
    curve(x, y);

    const double highest = std::ranges::max(y);
    const auto best = static_cast<std::size_t>(std::ranges::find(y, highest) - y.begin());
    const Interpolant fit(y, highest);
    // Once the error is the curve's own, a narrower bracket only blurs the slope.
    if (wider && fit.noise() > wider_noise / 8) return *wider;

    const double low = best == 0 ? -1 : node(best - 1);
    const double high = best == nodes - 1 ? 1 : node(best + 1);
    const double summit = fit.summit(low, node(best), high);
    const Interpolant::Point top = fit.at(summit);
    const double place = middle + radius * summit;
    const Peak peak{place, top.value, radius * fit.slope_noise() < 1e-8 * place * -top.curvature};
    if (fit.noise() <= 4e-15 * top.value || middle + radius * low == middle + radius * high) return peak;
    if (fit.noise() <= 2e-11 * top.value) {
      wider = peak;
      wider_noise = fit.noise();
    }
    // Two more nodes on each side keep the summit off the edge of the next bracket.
    if (best > 2) left = x[best - 3];
    if (best + 3 < nodes) right = x[best + 3];
  }
  throw NotConverged("a peak could not be resolved: the curve is not smooth there");
}

}  // namespace antiphon::detail
