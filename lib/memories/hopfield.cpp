#include "memories/hopfield.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "antiphon/hopfield.hpp"
#include "simulate/runner.hpp"

namespace antiphon::detail {
namespace {

constexpr double max_kept_bytes = 64e6;

/// Which of 64 units have an input against their state.
struct Moves {
  Word up = 0;
  Word down = 0;

  bool operator==(const Moves&) const = default;
};

/// The weights are doubled, for the reason that Relaxation gives.
std::size_t weight_depth(Count M) { return depth_for(2 * M); }

std::size_t effect_words(Count M) { return stride_for(M) + weight_depth(M) * line_words; }

double kept_bytes(Count N, Count M) {
  const double bytes = static_cast<double>(N) * static_cast<double>(effect_words(M) * sizeof(Word));
  return bytes <= max_kept_bytes ? bytes : 0;
}

}  // namespace

/// Asynchronous updates without the N × N weights. The inputs at state s are h = X′m − Ms, where m = Xs holds
/// the overlaps with the traces. Each block of units keeps its inputs and the m that they came from, and
/// catches up on the change in m alone, which has few binary digits and soon none.
///
/// A block holds 2h + s in place of h. Its sign is the unit's next state, even where h = 0.
class Hopfield::Relaxation {
 public:
  explicit Relaxation(const Hopfield& net)
      : net_(net),
        M_(net.units_.columns()),
        overlap_depth_(depth_for(2 * net.units_.rows())),
        input_depth_(depth_for(2 * M_ * net.units_.rows() + 1)),
        overlaps_(overlap_depth_ * stride_for(M_)),
        change_(overlaps_.size()),
        seen_(net.units_.blocks() * overlaps_.size()),
        inputs_(net.units_.blocks() * input_depth_ * line_words),
        effect_(net.effect_words_),
        signs_(stride_for(M_)) {}

  void start(const Spins& state) {
    const std::vector<Count> products = net_.traces_.times(state);
    for (std::size_t first = 0; first < products.size(); first += line_bits) {
      alignas(sizeof(Line)) std::array<Word, 64 * line_words> squares{};
      for (std::size_t i = 0; i < std::min<std::size_t>(line_bits, products.size() - first); ++i) {
        squares[i % 64 * line_words + i / 64] = static_cast<Word>(products[first + i]);
      }
      transpose_squares(squares.data());
      for (std::size_t p = 0; p < overlap_depth_; ++p) {
        std::copy_n(&squares[p * line_words], line_words, overlaps().plane(p) + first / 64);
      }
    }
    std::ranges::fill(seen_, 0);
    std::ranges::fill(inputs_, 0);
    for (std::size_t block = 0; block < net_.units_.blocks(); ++block) {
      assign(inputs(block), &state.known[block * line_words], 2 * M_ - 1);
      assign(inputs(block), &state.positive[block * line_words], 1 - 2 * M_);
    }
  }

  /// Updates the units of a block in turn, and says whether any changed.
  bool sweep(std::size_t block, Spins& state) {
    const Sliced sums = inputs(block);
    Word* const seen = &seen_[block * overlaps_.size()];
    SignedBits change = take_change(overlaps(), seen, change_.data());
    change.exponent = 1;
    add_product(sums, net_.units_.block(block), change);

    const Line present = net_.units_.rows_of(block);
    bool changed = false;
    for (std::size_t w = 0; w < line_words; ++w) {
      Word& positive = state.positive[block * line_words + w];
      Word& known = state.known[block * line_words + w];
      Word ahead = present[w];
      const auto moves_ahead = [&] {
        const Word negative = sums.plane(sums.depth - 1)[w];
        const Word decided = (ahead & ~known) == 0 ? ahead : ahead & sums.nonzero(w);
        return Moves{decided & ~negative & ~positive, ahead & negative & (positive | ~known)};
      };
      // One move seldom changes the others, so the processor can start the next before that is checked.
      for (Moves moves = moves_ahead(); moves != Moves{}; moves = moves_ahead()) {
        changed = true;
        do {
          const int i = std::countr_zero(moves.up | moves.down);
          const Word unit = Word{1} << i;
          move(static_cast<Count>(64 * (block * line_words + w)) + i, (moves.up & unit) != 0,
               (known & unit) != 0, sums);
          positive = (positive & ~unit) | (moves.up & unit);
          known |= unit;
          ahead &= -unit << 1;
          moves = {moves.up & ahead, moves.down & ahead};
        } while (moves != Moves{} && moves == moves_ahead());
      }
    }
    if (changed) std::ranges::copy(overlaps_, seen);
    return changed;
  }

 private:
  Sliced overlaps() { return {overlaps_.data(), overlap_depth_, stride_for(M_)}; }
  Sliced inputs(std::size_t block) {
    return {&inputs_[block * input_depth_ * line_words], input_depth_, line_words};
  }

  /// A unit moves by 2, or by 1 if it was not known.
  void move(Count unit, bool up, bool was_known, const Sliced& sums) {
    const Word* const effect = net_.effect_of(unit, effect_);
    add_counts(sums, effect + signs_.size(), net_.weight_depth_, (up ? 1 : -1) * (was_known ? 2 : 1));
    for (std::size_t w = 0; w < signs_.size(); ++w) signs_[w] = effect[w] ^ (Word{up} - 1);
    add_signs(overlaps(),
              {signs_.data(), net_.every_trace_.known.data(), 1, signs_.size(), was_known ? 1 : 0});
  }

  const Hopfield& net_;
  Count M_;
  std::size_t overlap_depth_;
  std::size_t input_depth_;
  Lines overlaps_;
  Lines change_;
  Lines seen_;
  Lines inputs_;
  Lines effect_;
  Lines signs_;
};

Hopfield::Hopfield(BitMatrix traces)
    : traces_(std::move(traces)),
      units_(SignMatrix::transpose_of(traces_.bits())),
      unit_rows_(traces_.bits().transposed()),
      every_trace_(units_.columns()),
      weight_depth_(weight_depth(units_.columns())),
      effect_words_(effect_words(units_.columns())),
      progress_(kept_bytes(units_.rows(), units_.columns()) > 0 ? static_cast<std::size_t>(units_.rows())
                                                                : 0),
      kept_(progress_.size() * effect_words_) {}

void Hopfield::find_effect(Count unit, Word* effect) const {
  const std::size_t stride = every_trace_.known.size();
  std::fill_n(effect, effect_words_, 0);
  for (std::size_t w = 0; w < unit_rows_.row_words(); ++w) effect[w] = unit_rows_.word(unit, w);
  const Sliced weights{effect + stride, weight_depth_, line_words};
  add_product(weights, units_.block(static_cast<std::size_t>(unit / line_bits)),
              {effect, every_trace_.known.data(), 1, stride, 1});
  Line itself{};
  set_bit(itself, unit % line_bits);
  assign(weights, itself.data(), 1);
}

const Word* Hopfield::effect_of(Count unit, Lines& scratch) const {
  const auto index = static_cast<std::size_t>(unit);
  Progress progress =
      kept_.empty() ? Progress::being_found : progress_[index].load(std::memory_order_acquire);
  if (progress == Progress::kept) return &kept_[index * effect_words_];
  // No thread waits for another, which after a fork may no longer exist.
  const bool keeps = progress == Progress::unknown &&
                     progress_[index].compare_exchange_strong(progress, Progress::being_found);
  Word* const effect = keeps ? &kept_[index * effect_words_] : scratch.data();
  find_effect(unit, effect);
  if (keeps) progress_[index].store(Progress::kept, std::memory_order_release);
  return effect;
}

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

double Hopfield::bytes(Count N, Count M) { return 3 * BitMatrix::bytes(M, N) + kept_bytes(N, M); }

void Hopfield::settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
                      std::span<Ending> endings) const {
  // Cues take their turns at a block together, while its weights are in the cache.
  constexpr std::size_t together = 64;
  std::vector<Relaxation> relaxations(std::min(states.size(), together), Relaxation(*this));
  for (std::size_t first = 0; first < states.size(); first += together) {
    std::vector<std::size_t> moving(std::min(together, states.size() - first));
    std::iota(moving.begin(), moving.end(), first);
    for (const std::size_t cue : moving) relaxations[cue - first].start(states[cue]);
    for (Count pass = 1; pass <= passes && !moving.empty(); ++pass) {
      cancellation.throw_if_cancelled(pass);
      for (const std::size_t cue : moving) endings[cue] = {pass, true};
      for (std::size_t block = 0; block < units_.blocks(); ++block) {
        for (const std::size_t cue : moving) {
          if (relaxations[cue - first].sweep(block, states[cue])) endings[cue].settled = false;
        }
      }
      std::erase_if(moving, [&](std::size_t cue) { return endings[cue].settled; });
    }
  }
}

}  // namespace antiphon::detail

namespace antiphon {

HopfieldMemory::HopfieldMemory(Patterns traces) {
  detail::Hopfield::require_size(traces.N, detail::count_traces(traces));
  net_ = std::make_shared<detail::Hopfield>(detail::pack_signs(traces));
}

Recalled<std::int8_t> HopfieldMemory::recall(Patterns cues, Count passes, const Execution& execution) const {
  const detail::BitMatrix& traces = net_->traces().bits();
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
