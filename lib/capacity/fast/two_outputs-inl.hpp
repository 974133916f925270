// A shortcut to (28) for a long sweep over a channel with two outputs, which needs no weights for each point.
#if defined(ANTIPHON_TWO_OUTPUTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_TWO_OUTPUTS_INL
#undef ANTIPHON_TWO_OUTPUTS_INL
#else
#define ANTIPHON_TWO_OUTPUTS_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "capacity/fast/mixture-inl.hpp"
#include "capacity/fast/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Binomial weights at odds ρ times as large are ρᵘ times as large, up to a common factor, and so are Poisson
/// weights at ρλ. So over a stretch of loads, each mean in Cᴱ = E D(p(·|U) ‖ q) − D(P ‖ q) is a ratio of
/// polynomials in ρ. They are the full sums, and no fit.
class TwoOutputs {
 public:
  /// Its three sums and ρ would leave AVX2 no register for a coefficient.
  using Part = Pack<Wide::Tag, HWY_TARGET == HWY_AVX2 ? 3 : 4>;

  /// Finds the polynomials for the loads from that of `low` to that of `high`. Returns false if those lie too
  /// far apart to share them, or if most of their terms would be for rows that have saturated.
  bool prepare(const ChannelState& channel, CountLaw low, CountLaw high) {
    // Further apart, D(P ‖ q) would be too many times the capacity that it leaves.
    constexpr double most_deviations = 4;
    // The rounding of ρ comes back once for each term between the mode and those that matter.
    constexpr Count most_terms = 1000;
    constexpr Count cheap_terms = 64;
    if (!(low.chance > smallest_load && high.chance < HUGE_VAL && high.failure > 0 &&
          high.mean() - low.mean() <=
              1 + most_deviations * std::sqrt(std::max(low.variance(), high.variance())))) {
      return false;
    }
    Range inputs{low.window(cut_nats(depth)).first, high.window(cut_nats(depth)).last};
    const Range rows = channel.shape().rows.clamp(inputs);
    if (inputs.size() > std::min(most_terms, 2 * rows.size() + cheap_terms) ||
        inputs.last > most_terms * most_terms)
      return false;

    weights_.assign(1, 1);
    double heaviest = 1;
    walk(
        inputs.first, inputs.last, 1, [&](Count u) { return high.ratio(static_cast<double>(u)); },
        [&](Count /*u*/, double weight) {
          weights_.push_back(weight);
          heaviest = std::max(heaviest, weight);
          return weight > cut(depth) * heaviest;
        });
    inputs.last = inputs.first + std::ssize(weights_) - 1;
    find_coefficients(*channel.table(rows, depth), inputs, rows,
                      rows.clamp(to_count((low.mean() + high.mean()) / 2)));

    low_ = low;
    high_ = high;
    rounding_ = reference_rounding(inputs.size());
    const bool is_whole = inputs.first == 0 && static_cast<double>(inputs.last) == high.trials;
    left_out_ = std::max(is_whole ? 0 : 2 * cut(depth) * entropy_sensitivity(depth, inputs.size()),
                         smallest_capacity);
    return true;
  }

  /// Returns false unless every load is in the stretch and every capacity meets the contract.
  HWY_INLINE bool evaluate(const Part& load, double precision, Part& nats) const {
    const Part rho = (high_.is_poisson() ? load : load / (1 - load)) * (high_.failure / high_.chance);
    Part total = 0;
    Part offset = 0;
    Part divergence = 0;
    for (std::size_t i = weights_.size(); i-- > 0;) {
      total = mul_add(total, rho, weights_[i]);
      offset = mul_add(offset, rho, offsets_[i]);
      divergence = mul_add(divergence, rho, divergences_[i]);
    }
    const Part scale = 1 / total;
    const Part d = offset * scale;
    const Part of_rows = divergence * scale;
    nats = of_rows - (deviance<Part>(q_[1] + d, q_[1], d) + deviance<Part>(q_[0] - d, q_[0], -d));
    const auto is_accurate = mul_add(of_rows, rounding_ * precision, left_out_ * precision) <= nats;
    return (is_accurate & (load >= low_.chance) & (load <= high_.chance)).all();
  }

 private:
  static constexpr Depth depth = Depth::moderate;

  /// q is the row `anchor`, moved a little towards the other rows so that it gives both outputs.
  void find_coefficients(const Table& table, Range inputs, Range rows, Count anchor) {
    constexpr double little = 1e-6;
    const std::span<const Column> columns = table.columns(rows);
    const auto row = [&](std::size_t i) {
      return static_cast<std::size_t>(rows.clamp(inputs.first + static_cast<Count>(i)) - rows.first);
    };
    const auto size = static_cast<std::size_t>(rows.size());
    // The differences of the rarer output have the most digits, and those of the other are their negatives.
    const std::size_t rare = columns[0].at(anchor) < columns[1].at(anchor) ? 0 : 1;
    std::vector<double> differences(size);
    columns[rare].differences_from(anchor, rows, differences.data());
    double shift = 0;
    double total = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      shift += weights_[i] * differences[row(i)];
      total += weights_[i];
    }
    shift *= little / total;

    std::vector<double> divergences(size);
    for (const std::size_t y : {rare, 1 - rare}) {
      q_[y] = columns[y].at(anchor) + shift;
      add_deviances({columns[y].p + (rows.first - columns[y].band.first), size}, differences.data(), q_[y],
                    shift, divergences.data());
      for (double& difference : differences) difference = -difference;
      shift = -shift;
    }
    const double sign = rare == 1 ? 1 : -1;
    offsets_.resize(weights_.size());
    divergences_.resize(weights_.size());
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      offsets_[i] = weights_[i] * sign * (differences[row(i)] - shift);
      divergences_[i] = weights_[i] * divergences[row(i)];
    }
  }

  CountLaw low_{};
  CountLaw high_{};
  std::array<double, 2> q_{};
  double rounding_ = 0;
  double left_out_ = 0;
  /// For each input, its weight at the highest load, and that times p(1|u) − q(1) and times D(p(·|u) ‖ q).
  std::vector<double> weights_;
  std::vector<double> offsets_;
  std::vector<double> divergences_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
