// The families whose node either fires or stays silent.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/make.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon {
namespace detail {
namespace {

/// A row within e^−330 ≈ 1e-143 of its limit is taken as the limit; no capacity above 1e-100 can tell.
constexpr double saturation_nats = 330;

/// Within e^−12 of the limit, a monotone curve has left its largest capacities far behind.
constexpr double settled_nats = 12;

Count input_near(double u) {
  return u > static_cast<double>(max_excited) ? unbounded : static_cast<Count>(std::max(u, 0.0));
}

/// The rows of a channel that changes only between inputs level − 1 and level.
Shape step_shape(Count level, std::vector<double> values, bool has_missing = false) {
  return {.rows = {std::max<Count>(level - 2, 0), level},
          .values = std::move(values),
          .has_missing = has_missing};
}

class BinaryModel : public Model {
 public:
  using Model::Model;

  void fill_row(Count u, Depth /*depth*/, Count /*first*/, std::span<double> row) const final {
    const Chance here = chance(u);
    row[0] = here.no;
    row[1] = here.yes;
  }

  double small_step(Range from_to, Count output, Depth /*depth*/, double /*here*/,
                    double /*next*/) const final {
    return output == 1 ? rise(from_to) : -rise(from_to);
  }

 private:
  /// Of firing.
  virtual Chance chance(Count u) const = 0;

  /// p(1|last) − p(1|first), without cancellation.
  virtual double rise(Range from_to) const = 0;
};

class ListModel final : public BinaryModel {
 public:
  explicit ListModel(std::span<const double> firing)
      : BinaryModel({.rows = {0, std::ssize(firing) - 1}, .values = {0, 1}}),
        firing_(firing.begin(), firing.end()) {}

 private:
  Chance chance(Count u) const override { return Chance(firing_[u]); }
  double rise(Range from_to) const override { return firing_[from_to.last] - firing_[from_to.first]; }

  std::vector<double> firing_;
};

class ThresholdModel final : public BinaryModel {
 public:
  ThresholdModel(Count level, Chance below, Chance above, double jump)
      : BinaryModel(step_shape(level, {0, 1})), level_(level), below_(below), above_(above), jump_(jump) {}

 private:
  Chance chance(Count u) const override { return u >= level_ ? above_ : below_; }
  double rise(Range from_to) const override { return from_to.last == level_ ? jump_ : 0; }

  Count level_;
  Chance below_;
  Chance above_;
  double jump_;
};

class DilutionModel final : public BinaryModel {
 public:
  DilutionModel(double miss, double p0)
      : BinaryModel(shape_of(miss)), miss_(miss), log_miss_(std::log(miss)), p0_(p0) {}

  /// An exponential moves a bell without narrowing it.
  Widths widths(Range /*inputs*/) const override { return {.in_input = HUGE_VAL}; }

 private:
  static Shape shape_of(double miss) {
    if (miss == 1) return {.rows = {0, 0}, .values = {0, 1}};
    const double decay = -std::log(miss);
    return {.rows = {0, input_near(saturation_nats / decay + 1)},
            .values = {0, 1},
            .landmarks = {0, settled_nats / decay + 1},
            .settling_width = 1 / decay};
  }

  Chance chance(Count u) const override {
    const double all_miss = std::pow(miss_, static_cast<double>(u));
    return {p0_ + (1 - p0_) * (all_miss > 0.5 ? some_hit(u) : 1 - all_miss), (1 - p0_) * all_miss};
  }
  double rise(Range from_to) const override {
    return chance(from_to.first).no * some_hit(from_to.size() - 1);
  }

  /// 1 − missᵘ.
  double some_hit(Count u) const {
    return u <= 1 ? static_cast<double>(u) * (1 - miss_) : -std::expm1(static_cast<double>(u) * log_miss_);
  }

  double miss_;
  double log_miss_;
  double p0_;
};

class LogisticModel final : public BinaryModel {
 public:
  LogisticModel(double gain, double level) : BinaryModel(shape_of(gain, level)), gain_(gain), level_(level) {}

  /// Its poles lie π/gain from the real axis, so a stride h errs by exp(−2π²/(gain·h)): e⁻⁴⁹ at half of this.
  Widths widths(Range /*inputs*/) const override { return {.in_input = 0.8 / std::abs(gain_)}; }

 private:
  static Shape shape_of(double gain, double level) {
    if (gain == 0) return {.rows = {0, 0}, .values = {0, 1}};
    const double width = std::min(1 / std::abs(gain), 1e300);
    const double middle = std::max(level, 0.0);
    // Past 2^53 the rounding of the level is more than the one or two rows of margin.
    const double reach = saturation_nats * width + std::abs(level) * 0x1p-51;
    const Count first = std::min(input_near(level - reach - 2), max_excited);
    return {.rows = {first, std::max(first, input_near(level + reach + 1))},
            .values = {0, 1},
            .landmarks = {middle, middle + settled_nats * width + 1},
            .settling_from = middle,
            .settling_width = width};
  }

  Chance chance(Count u) const override {
    Sum excess;
    excess += static_cast<double>(u - u % 1024);  // in two parts, each of which a double holds
    excess += static_cast<double>(u % 1024);
    excess += -level_;
    const double x = gain_ * excess.value();
    double odds = std::exp(-std::abs(x));
    // The exponential magnifies the rounding of x by up to 330, so that is put back.
    if (odds > 0) {
      const double lost = std::fma(gain_, excess.value(), -x) + gain_ * excess.minus(excess.value());
      odds *= 1 - (x >= 0 ? lost : -lost);
    }
    const Chance likely{1 / (1 + odds), odds / (1 + odds)};
    return x >= 0 ? likely : likely.complement();
  }

  double rise(Range from_to) const override {
    const auto [from, to] = from_to;
    // Clamped rows must be equal, and they differ by less than the saturation level anyway.
    if (from > 0 && from == shape().rows.first) return 0;
    const Chance high = chance(gain_ > 0 ? to : from);
    const Chance low = chance(gain_ > 0 ? from : to);
    return std::copysign(high.yes * low.no * -std::expm1(-std::abs(gain_) * static_cast<double>(to - from)),
                         gain_);
  }

  double gain_;
  double level_;
};

class ErasureModel final : public Model {
 public:
  ErasureModel(double prob, Count level)
      : Model(step_shape(level, {0, 1, 0}, true)), prob_(prob), level_(level) {}

  void fill_row(Count u, Depth /*depth*/, Count /*first*/, std::span<double> row) const override {
    row[0] = u < level_ ? 1 - prob_ : 0;
    row[1] = u < level_ ? 0 : 1 - prob_;
    row[2] = prob_;
  }

 private:
  double prob_;
  Count level_;
};

Channel noisy_step(Spec spec, Count level, double p0, double p1) {
  require_probability("p0", p0);
  require_probability("p1", p1);
  return make_channel<ThresholdModel>(std::move(spec), level, Chance(p0), Chance(p1), p1 - p0);
}

}  // namespace
}  // namespace detail

using namespace detail;

Channel binary_channel(std::span<const double> firing) {
  require(!firing.empty(), "binary needs at least one firing probability");
  require_within_limit("the number of firing probabilities", static_cast<double>(firing.size()), max_inputs);
  Spec spec{"binary"};
  for (std::size_t u = 0; u < firing.size(); ++u) {
    require(firing[u] >= 0 && firing[u] <= 1, "P{} = {} is not a probability between 0 and 1", u, firing[u]);
    spec.parameters.push_back({fmt::format("p{}", u), firing[u]});
  }
  while (firing.size() > 1 && firing.back() == firing[firing.size() - 2])
    firing = firing.first(firing.size() - 1);
  return make_channel<ListModel>(std::move(spec), firing);
}

Channel threshold_channel(Count level, double p0, double p1) {
  require_input("level", level);
  return noisy_step({"threshold", {{"level", level}, {"p0", p0}, {"p1", p1}}}, level, p0, p1);
}

Channel or_channel(double p0, double p1) { return noisy_step({"or", {{"p0", p0}, {"p1", p1}}}, 1, p0, p1); }

Channel bsc_channel(double flip) {
  require_probability("flip", flip);
  return make_channel<ThresholdModel>({"bsc", {{"flip", flip}}}, 1, Chance{flip, 1 - flip},
                                      Chance{1 - flip, flip}, 1 - 2 * flip);
}

Channel dilution_channel(double miss, double p0) {
  require_probability("miss", miss);
  require_probability("p0", p0);
  return make_channel<DilutionModel>({"dilution", {{"miss", miss}, {"p0", p0}}}, miss, p0);
}

Channel logistic_channel(double gain, double level) {
  require_finite("gain", gain);
  require_finite("level", level);
  return make_channel<LogisticModel>({"logistic", {{"gain", gain}, {"level", level}}}, gain, level);
}

Channel erasure_channel(double prob, Count level) {
  require_probability("prob", prob);
  require_input("level", level);
  return make_channel<ErasureModel>({"erasure", {{"prob", prob}, {"level", level}}}, prob, level);
}

}  // namespace antiphon
