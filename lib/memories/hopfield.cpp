#include "memories/hopfield.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/hopfield.hpp"
#include "simulate/runner.hpp"

namespace antiphon::detail {
namespace {

/// Asynchronous updates without the N × N weights. The inputs at state s are X′m − Ms, where m = Xs holds the
/// overlaps with the traces. Each tile of 64 units keeps its inputs and the m that they came from, and
/// catches up on the change in m alone, which has few binary digits and soon none.
class Relaxation {
 public:
  Relaxation(const SignMatrix& traces, const SignMatrix& units)
      : traces_(traces),
        units_(units),
        depth_(depth_for(2 * units.rows())),
        stride_(stride_for(traces.rows())),
        overlaps_(depth_ * stride_),
        change_(overlaps_.size()),
        seen_(units.tiles() * overlaps_.size()),
        inputs_(units.tiles()),
        step_(traces.rows()) {}

  Ending settle(Spins& state, Count passes, const Cancellation& cancellation) {
    start(state);
    Ending ending;
    while (ending.passes < passes && !ending.settled) {
      cancellation.throw_if_cancelled(++ending.passes);
      ending.settled = true;
      for (std::size_t tile = 0; tile < units_.tiles(); ++tile) ending.settled &= !sweep(tile, state);
    }
    return ending;
  }

 private:
  Sliced overlaps() { return {overlaps_.data(), depth_, stride_}; }

  void start(const Spins& state) {
    for (std::size_t tile = 0; tile < traces_.tiles(); ++tile) {
      TileSums sums{};
      traces_.add_product(tile, state.as_vector(), sums, sums);
      std::array<Word, 64> planes{};
      std::copy(sums.begin(), sums.end(), planes.begin());
      transpose_square(planes);
      for (std::size_t p = 0; p < depth_; ++p) overlaps().plane(p)[tile] = planes[p] & traces_.rows_of(tile);
    }
    std::fill(seen_.begin(), seen_.end(), 0);
    for (std::size_t tile = 0; tile < units_.tiles(); ++tile) {
      const std::array<Count, 4> diagonal{0, 0, traces_.rows(), -traces_.rows()};
      for (std::size_t i = 0; i < 64; ++i) {
        inputs_[tile][i] = diagonal[2 * (state.known[tile] >> i & 1) + (state.positive[tile] >> i & 1)];
      }
    }
  }

  /// Updates the units of a tile in turn, and says whether any changed.
  bool sweep(std::size_t tile, Spins& state) {
    Word& positive = state.positive[tile];
    Word& known = state.known[tile];
    Word* const seen = &seen_[tile * overlaps_.size()];
    Word ahead = units_.rows_of(tile);
    const auto unstable_after = [&](const SignedBits& change) {
      const TileSigns signs = units_.add_product(tile, change, inputs_[tile], inputs_[tile]);
      return ahead & ((signs.positive & ~positive) | (signs.negative & (positive | ~known)));
    };
    Word unstable = unstable_after(take_change(overlaps(), seen, change_.data()));
    if (unstable == 0) return false;
    while (unstable != 0) {
      const auto i = static_cast<std::size_t>(std::countr_zero(unstable));
      const Word unit = Word{1} << i;
      const bool up = inputs_[tile][i] > 0;
      const SignedBits step = step_of(static_cast<Count>(64 * tile + i), up, (known & unit) != 0);
      positive = up ? positive | unit : positive & ~unit;
      known |= unit;
      ahead &= -unit << 1;
      unstable = unstable_after(step);
      add_signs(overlaps(), step);
      inputs_[tile][i] -= (up ? traces_.rows() : -traces_.rows()) << step.exponent;
    }
    std::copy(overlaps_.begin(), overlaps_.end(), seen);
    return true;
  }

  /// The change in m when a unit moves up or down: by 2, or by 1 if it was not known.
  SignedBits step_of(Count unit, bool up, bool was_known) {
    const Word* const row = units_.bits().row_start(unit);
    for (std::size_t w = 0, words = traces_.tiles(); w < words; ++w) {
      step_.positive[w] = row[w * BitMatrix::band_rows] ^ (Word{up} - 1);
    }
    return step_.as_vector(was_known ? 1 : 0);
  }

  const SignMatrix& traces_;
  const SignMatrix& units_;
  std::size_t depth_;
  std::size_t stride_;
  Lines overlaps_;
  Lines change_;
  Lines seen_;
  std::vector<TileSums> inputs_;
  Spins step_;
};

}  // namespace

void Hopfield::require_size(Count N, Count M) {
  require_trace_length(N);
  require(M >= 1, "M = {} is less than 1", M);
  const auto rounded = [](Count size) { return 64 * std::ceil(static_cast<double>(size) / 64); };
  require_within_limit("N × M of a Hopfield memory, each rounded up to a multiple of 64,",
                       rounded(N) * rounded(M), max_hopfield_bits);
}

double Hopfield::recall_seconds(Count N, Count M) {
  const bool wanders = 7 * M > N;  // past the critical load, the passes grow in number with N
  const double passes = 10 + (wanders ? static_cast<double>(N) / 50 : 0);
  return 1e-6 + 5e-12 * passes * static_cast<double>(N) * static_cast<double>(M + 500);
}

void Hopfield::settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
                      std::span<Ending> endings) const {
  Relaxation relaxation(traces_, units_);
  for (std::size_t i = 0; i < states.size(); ++i)
    endings[i] = relaxation.settle(states[i], passes, cancellation);
}

}  // namespace antiphon::detail

namespace antiphon {

HopfieldMemory::HopfieldMemory(Patterns traces) {
  detail::Hopfield::require_size(traces.N, detail::count_traces(traces));
  net_ = std::make_shared<detail::Hopfield>(detail::pack_signs(traces));
}

Recalled<std::int8_t> HopfieldMemory::recall(Patterns cues, Count passes, const Execution& execution) const {
  const detail::SignMatrix& traces = net_->traces();
  detail::count_cues(cues.N, cues.cells.size(), traces.columns());
  detail::require_alphabet("cue", cues, detail::Alphabet::signs_or_missing);
  detail::require_passes(passes);
  const Count batch = detail::trials_per_task(detail::Hopfield::recall_seconds(cues.N, traces.rows()));
  return detail::recall_spins(
      cues, batch,
      [&](auto states, const auto& cancellation, auto endings) {
        net_->settle(states, passes, cancellation, endings);
      },
      execution);
}

}  // namespace antiphon
