// The families whose mean output grows in step with the input, up to a cap.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/make.hpp"
#include "channel/normal_grid.hpp"
#include "numerics/deviance.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"
#include "numerics/weights.hpp"

namespace antiphon {
namespace detail {
namespace {

/// Output numbers must be exact as doubles.
constexpr double largest_output = 0x1p52;

Shape capped_shape(RowKind kind, std::optional<Count> cap, double sigma = 0) {
  const Count last = cap.value_or(unbounded);
  return {.kind = kind, .rows = {0, last}, .sigma = sigma, .landmarks = {0, static_cast<double>(last)}};
}

Spec with_cap(Spec spec, std::optional<Count> cap) {
  if (!cap) return spec;
  require_input("cap", *cap);
  spec.parameters.push_back({"cap", *cap});
  return spec;
}

class AdderModel final : public Model {
 public:
  explicit AdderModel(std::optional<Count> cap) : Model(capped_shape(RowKind::listed, cap)) {}

  Range support(Count u, Depth /*depth*/) const override { return {u, u}; }
  void fill_row(Count /*u*/, Depth /*depth*/, Count /*first*/, std::span<double> row) const override {
    row[0] = 1;
  }
};

class PoissonModel final : public Model {
 public:
  PoissonModel(double base, double gain, std::optional<Count> cap)
      : Model(capped_shape(RowKind::poisson, gain == 0 ? 0 : cap)), base_(base), gain_(gain) {}

  Range support(Count u, Depth depth) const override {
    const double mu = rounded_mean(u);
    if (mu == 0) return {0, 0};
    require_within_limit("the mean count", mu, max_mean_count);
    const double nats = cut_nats(depth);
    // −log p(y), by Stirling's formula.
    const auto matters = [&](Count y) {
      const auto count = static_cast<double>(y);
      return deviance(count, mu) + std::log1p(2 * std::numbers::pi * count) / 2 <= nats;
    };
    const Range window = CountLaw{HUGE_VAL, mu}.window(nats);
    return {last_that_holds(to_count(mu), window.first - 1, matters),
            last_that_holds(to_count(mu), window.last + 1, matters)};
  }

  Range bulk(Count u, Depth /*depth*/) const override {
    // When the mean is tiny, all the information lies in the first rare counts.
    const Range likely = support(u, Depth::shallow);
    return {likely.first, likely.last + 2};
  }

  void fill_row(Count u, Depth depth, Count first, std::span<double> row) const override {
    const double mu = rounded_mean(u);
    // The weights are cut relative to the mode, and so well below the support's own cut.
    const Weights law =
        weights({HUGE_VAL, mu}, {0, unbounded}, std::max(cut(depth) / 1e3, cut(Depth::deepest)));
    const double error = mean_error(u);
    for (Count y = first; y < first + std::ssize(row); ++y) {
      const double p = law.counts.contains(y) ? law[y] : 0;
      row[y - first] = p + p * error * (static_cast<double>(y) - mu);
    }
  }

  double cell(Count u, Count output) const override {
    const double mu = rounded_mean(u);
    return std::exp(CountLaw{HUGE_VAL, mu}.log_probability(output) +
                    mean_error(u) * (static_cast<double>(output) - mu));
  }

  /// A row is a bell of width σ = √μ. A mixture of rows that lie far apart is rougher: see normal_grid.hpp.
  Widths widths(Range inputs) const override {
    if (inputs.last >= shape().rows.last) return {};
    const double sigma = std::sqrt(std::min(rounded_mean(inputs.first), rounded_mean(inputs.last)));
    const double in_input = sigma / std::abs(gain_);
    return {in_input, sigma * std::min(in_input, 1.0)};
  }

  double small_step(Range from_to, Count output, Depth /*depth*/, double here,
                    double /*next*/) const override {
    const double rise = gain_ * static_cast<double>(from_to.size() - 1);
    if (output == 0) return here * std::expm1(-rise);
    // The cells' log ratio is y log(1 + r) − μr, rearranged here so that its large parts cancel exactly.
    const double mu = rounded_mean(from_to.first);
    const double r = rise / mu;
    return here *
           std::expm1((static_cast<double>(output) - mu) * std::log1p(r) - mu * deviance(1, 1 + r, -r));
  }

  std::optional<double> mean(Count u) const override { return rounded_mean(u); }
  std::optional<double> mean_step() const override { return gain_; }

 private:
  double rounded_mean(Count u) const { return std::max(std::fma(gain_, static_cast<double>(u), base_), 0.0); }

  /// The relative rounding error of the mean. It moves log p(y) by y − μ times as much, which matters when
  /// the gain is far below the base.
  double mean_error(Count u) const {
    const double mu = rounded_mean(u);
    Sum exact;
    exact += base_;
    return mu > 1 ? exact.add_product(gain_, static_cast<double>(u)).minus(mu) / mu : 0;
  }

  double base_;
  double gain_;
};

/// Normal rows as masses on one even grid, where the trapezoid rule converges exponentially.
class GaussianModel final : public Model {
 public:
  GaussianModel(double sigma, std::optional<Count> cap)
      : Model(capped_shape(RowKind::normal, cap, sigma)), sigma_(sigma) {
    for (std::size_t i = 0; i < depth_count; ++i) step_[i] = normal_grid_step(sigma, static_cast<Depth>(i));
  }

  Range support(Count u, Depth depth) const override { return within(u, depth, cut_nats(depth)); }
  Range bulk(Count u, Depth depth) const override { return within(u, depth, cut_nats(Depth::shallow)); }

  double value(Count output, Depth depth) const override {
    return static_cast<double>(output) * step_[index(depth)];
  }

  void fill_row(Count u, Depth depth, Count first, std::span<double> row) const override {
    const double peak = step_[index(depth)] / sigma_ * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    Count output = first;
    for (double& cell : row) {
      const double z = noise(u, output++, depth) / sigma_;
      cell = peak * std::exp(-z * z / 2);
    }
  }

  Widths widths(Range inputs) const override {
    return {.in_input = inputs.last < shape().rows.last ? sigma_ : 0};
  }

  double small_step(Range from_to, Count output, Depth depth, double here, double /*next*/) const override {
    const auto rise = static_cast<double>(from_to.size() - 1);
    return here * std::expm1(rise * (noise(from_to.first, output, depth) - rise / 2) / sigma_ / sigma_);
  }

  std::optional<double> mean(Count u) const override { return static_cast<double>(u); }
  std::optional<double> mean_step() const override { return 1; }

 private:
  /// y − u, with one rounding however large both are.
  double noise(Count u, Count output, Depth depth) const {
    return std::fma(static_cast<double>(output), step_[index(depth)], -static_cast<double>(u));
  }

  /// The grid points outside which each tail has less than about e^−nats. At z standard deviations a tail has
  /// exp(−z²/2)/(z√2π), and that divisor is nearly e⁴.
  Range within(Count u, Depth depth, double nats) const {
    const double step = step_[index(depth)];
    const double centre = static_cast<double>(u) / step;
    const double radius = std::sqrt(2 * (nats - 4)) * sigma_ / step;
    require_within_limit("the input in steps of the grid for sigma", centre, largest_output);
    return {static_cast<Count>(std::ceil(centre - radius)), static_cast<Count>(std::floor(centre + radius))};
  }

  double sigma_;
  std::array<double, depth_count> step_{};
};

}  // namespace
}  // namespace detail

using namespace detail;

Channel adder_channel(std::optional<Count> cap) {
  return make_channel<AdderModel>(with_cap({"adder"}, cap), cap);
}

Channel poisson_channel(double base, double gain, std::optional<Count> cap) {
  require_finite("base", base);
  require_finite("gain", gain);
  require(base >= 0, "base = {} is a mean count and must be at least 0", base);
  require(gain >= 0 || (cap && base + gain * static_cast<double>(*cap) >= 0),
          "gain = {} makes the mean count negative; a negative gain needs a cap with base + gain*cap >= 0",
          gain);
  return make_channel<PoissonModel>(with_cap({"poisson", {{"base", base}, {"gain", gain}}}, cap), base, gain,
                                    cap);
}

Channel gaussian_channel(double sigma, std::optional<Count> cap) {
  require(sigma > 0 && std::isfinite(sigma), "sigma = {} must be positive and finite", sigma);
  if (sigma < min_sigma || sigma > max_sigma) {
    throw LimitExceeded(
        fmt::format("sigma = {} is outside the limits {} and {}", sigma, min_sigma, max_sigma));
  }
  return make_channel<GaussianModel>(with_cap({"gaussian", {{"sigma", sigma}}}, cap), sigma, cap);
}

}  // namespace antiphon
