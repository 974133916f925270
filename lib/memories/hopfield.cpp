#include "memories/hopfield.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "antiphon/hopfield.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"
#include "numerics/solve.hpp"
#include "simulate/runner.hpp"

namespace antiphon::detail {
namespace {

/// The whole tiles whose weights fit in 64 MB.
constexpr std::size_t most_units_with_weights =
    64'000'000 / (tile_rows * tile_rows * sizeof(SignSum)) * tile_rows;

}  // namespace

/// Asynchronous updates without the N × N weights. The inputs at state s are X′m − Ms, where m = Xs holds the
/// overlaps with the traces. Each tile of units keeps its part of X′m and the m that it came from. When its
/// turn comes it adds the change in m alone, which is small and soon 0. So only the weights within
/// each tile are needed.
class Hopfield::Relaxation {
 public:
  explicit Relaxation(const Hopfield& net) : net_(net) {}

  Ending settle(std::span<std::int8_t> cells, Count passes, const Cancellation& cancellation) {
    for (SignSums* units : {&state_, &counted_, &sums_}) units->assign(padded(net_.traces().columns()), 0);
    overlaps_.assign(padded(net_.traces().rows()), 0);
    previous_.assign(state_.size() / tile_rows * overlaps_.size(), 0);
    std::ranges::copy(cells, state_.begin());
    net_.traces_.all().add_change(state_.data(), counted_.data(), overlaps_.data());
    Ending ending;
    while (ending.passes < passes && !ending.settled) {
      cancellation.throw_if_cancelled(++ending.passes);
      ending.settled = true;
      for (std::size_t first = 0; first < cells.size(); first += tile_rows) ending.settled &= !sweep(first);
    }
    std::copy_n(state_.begin(), cells.size(), cells.begin());
    return ending;
  }

 private:
  /// Updates the tile of units from `first` on, one after another, and says whether any changed.
  bool sweep(std::size_t first) {
    const SignBlock tile = net_.units_.all().rows_from(first);
    SignSum* const state = &state_[first];
    tile.add_change(overlaps_.data(), &previous_[first / tile_rows * overlaps_.size()], &sums_[first]);
    alignas(64) SignSum inputs[tile_rows];
    add_multiple(&sums_[first], -static_cast<SignSum>(tile.columns), state, inputs);

    bool changed = false;
    for (std::size_t top = 0; top < tile.rows; top += 64) {
      Word ahead = tile.present(top);
      const auto moves_ahead = [&] { return ahead & unstable(inputs + top, state + top); };
      // One move seldom changes the others, so the processor can start the next before that is checked.
      for (Word moves = moves_ahead(); moves != 0; moves = moves_ahead()) {
        changed = true;
        for_each_one({&moves, 1}, [&](std::size_t i) { prefetch_weights(first + top + i); });
        do {
          const std::size_t i = top + static_cast<std::size_t>(std::countr_zero(moves));
          const SignSum step = (inputs[i] > 0 ? 1 : -1) - state[i];
          state[i] += step;
          add_multiple(inputs, step, weights(tile, first + i), inputs);
          ahead &= moves ^ -moves;  // the bits above the lowest 1
          moves &= ahead;
        } while (moves != 0 && moves == moves_ahead());
      }
    }
    if (changed) net_.traces_.all().columns_from(first).add_change(state, &counted_[first], overlaps_.data());
    return changed;
  }

  /// The weights between a unit and those of its tile.
  const SignSum* weights(const SignBlock& tile, std::size_t unit) {
    if (unit < most_units_with_weights) return &net_.weights_[unit * tile_rows];
    tile.multiply_signs(net_.unit_bits_, unit, 1, spare_weights_.data());
    return spare_weights_.data();
  }

  void prefetch_weights(std::size_t unit) const {
    if (unit >= most_units_with_weights) return;
    for (std::size_t i = 0; i < tile_rows; i += 64 / sizeof(SignSum))
      __builtin_prefetch(&net_.weights_[unit * tile_rows + i]);
  }

  const Hopfield& net_;
  SignSums state_;     ///< s
  SignSums overlaps_;  ///< m
  SignSums counted_;   ///< the s that m came from
  SignSums sums_;      ///< X′m
  SignSums previous_;  ///< for each tile, the m that its sums came from
  SignSums spare_weights_ = SignSums(2 * tile_rows);
};

Hopfield::Hopfield(BitMatrix traces)
    : SignMemory(std::move(traces)),
      unit_bits_(this->traces().transposed()),
      traces_(this->traces()),
      units_(unit_bits_),
      weights_(std::min(padded(unit_bits_.rows()), most_units_with_weights) * tile_rows) {
  for (std::size_t first = 0; first * tile_rows < weights_.size(); first += tile_rows) {
    const SignBlock tile = units_.all().rows_from(first);
    tile.multiply_signs(unit_bits_, first, tile.rows, &weights_[first * tile_rows]);
  }
}

void Hopfield::require_size(Count N, Count M) {
  require_sizes(N, M);
  const auto rounded = [](Count size) { return 64 * std::ceil(static_cast<double>(size) / 64); };
  require_within_limit("N × M of a Hopfield memory, each rounded up to a multiple of 64,",
                       rounded(N) * rounded(M), max_hopfield_bits);
}

double Hopfield::recall_seconds(Count N, Count M) {
  // As measured. Past the critical load, which is about 1/7, the passes grow in number with N.
  const bool is_overloaded = 7 * M > N;
  const double passes = 10 + (is_overloaded ? static_cast<double>(N) / 50 : 0);
  return 1e-6 + 5e-12 * passes * static_cast<double>(N) * static_cast<double>(M + 500);
}

double Hopfield::bytes(Count N, Count M) {
  const auto weights = static_cast<double>(std::min(padded(N), most_units_with_weights) * tile_rows);
  // X and X′ are each kept in two forms, and the tiles' copies of m are a quarter of one.
  return 4.25 * SignMatrix::bytes(N, M) + weights * sizeof(SignSum);
}

void Hopfield::settle(std::int8_t* states, std::span<Ending> endings, Count passes,
                      const Cancellation& cancellation) const {
  const auto N = static_cast<std::size_t>(traces().columns());
  Relaxation relaxation(*this);
  for (std::size_t cue = 0; cue < endings.size(); ++cue) {
    endings[cue] = relaxation.settle({states + cue * N, N}, passes, cancellation);
  }
}

}  // namespace antiphon::detail

namespace antiphon {

HopfieldMemory::HopfieldMemory(Patterns traces) {
  detail::Hopfield::require_size(traces.N, detail::count_traces(traces));
  net_ = std::make_shared<detail::Hopfield>(detail::pack("trace", traces, detail::Alphabet::signs));
}

Recalled<std::int8_t> HopfieldMemory::recall(Patterns cues, Count passes, const Execution& execution) const {
  const Count batch = detail::trials_per_task(
      detail::Hopfield::recall_seconds(net_->traces().columns(), net_->traces().rows()));
  return net_->recall(cues, detail::Alphabet::signs_or_missing, passes, batch, execution);
}

namespace {

double erf_slope(double y) { return 2 * std::numbers::inv_sqrtpi * std::exp(-y * y); }

double load_at(double y) {
  const double root = std::erf(y) / y - erf_slope(y);
  return root * root / 2;
}

/// Where the derivative of `load_at` vanishes. Maximising the load itself would give only half the digits.
double critical_y() {
  return detail::find_root([](double y) { return std::erf(y) - y * (1 + 2 * y * y) * erf_slope(y); }, 1, 2);
}

}  // namespace

double hopfield_critical_load() { return load_at(critical_y()); }

double hopfield_overlap(double load) {
  detail::require(load >= 0, "load = {} is not a number from 0 up", load);
  constexpr double saturated_y = 6;  // erf rounds to 1 from here on
  if (load <= load_at(saturated_y)) return 1;
  const double peak = critical_y();
  if (load > load_at(peak)) return 0;
  return std::erf(detail::find_root([load](double y) { return load_at(y) - load; }, peak, saturated_y));
}

double hopfield_bit_error(Count N, Count M) {
  detail::require(N >= 1, "N = {} is less than 1", N);
  detail::require(M >= 1, "M = {} is less than 1", M);
  detail::require_within_limit("N × M", static_cast<double>(N) * static_cast<double>(M), max_hopfield_terms);
  const Count crosstalk_terms = (N - 1) * (M - 1);
  const Count fewest_to_hold = (crosstalk_terms - (N - 1) + 1) / 2;
  return detail::binomial_at_least(fewest_to_hold, crosstalk_terms, 0.5).no;
}

double hopfield_exact_recall_load(Count N) {
  detail::require(N >= 2, "N = {} is less than 2", N);
  return 0.5 / std::log(static_cast<double>(N));
}

}  // namespace antiphon
