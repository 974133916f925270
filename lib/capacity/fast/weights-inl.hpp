// The `weights` of numerics/weights.hpp for a pack of laws, and means taken under them.
#if defined(ANTIPHON_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_WEIGHTS_INL
#undef ANTIPHON_WEIGHTS_INL
#else
#define ANTIPHON_WEIGHTS_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "capacity/fast/walk-inl.hpp"
#include "numerics/range.hpp"
#include "numerics/scratch.hpp"
#include "numerics/vector_math-inl.hpp"
#include "numerics/weights.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Up to this many trials, it is quickest to find the weight of every count.
inline constexpr int few_trials = 24;

/// `CountLaw::ratio` for each such number of trials and each count, which spares a single call its divisions.
inline constexpr auto ratios_at_even_odds = [] {
  std::array<std::array<double, few_trials + 1>, few_trials + 1> ratios{};
  for (int trials = 0; trials <= few_trials; ++trials) {
    for (int k = 0; k < trials; ++k) ratios[trials][k] = CountLaw{1.0 * trials, 0.5}.ratio(k);
  }
  return ratios;
}();

/// The law of a count clamped to a range of classes, in each lane, over one window of counts for all lanes.
///
/// The weights come by recurrence from the mode and are divided by their sum. That needs no accurate anchor,
/// and makes them add up to 1 within rounding, which matters more: relative errors in weights that do add up
/// move a capacity by no more than that relative amount.
template <class P>
class PackWeights {
 public:
  /// Leaves out weights below `cut` = exp(−cut_nats). Returns false if the lanes lie too far apart to share a
  /// window, which cannot happen to a single lane.
  HWY_INLINE bool compute(const CountLaws<P>& laws, Range classes, double cut, double cut_nats) {
    classes_ = classes;
    cut_ = cut;
    const bool are_few = laws.same_trials && !laws.poisson && laws.trials.front() <= few_trials;
    is_whole_ = are_few && every_count(laws, classes);
    return is_whole_ || within_window(laws, classes, cut_nats);
  }

  /// The law of the other's count plus one more trial, which succeeds with the given chance.
  HWY_INLINE void add_trial(const PackWeights& other, const P& chance, std::int64_t last_class) {
    const Range before = other.counts_;
    // The first class may stand for lower counts too, which suits functions that are equal on the first two.
    counts_ = window_ = {before.first, std::min(before.last + 1, last_class)};
    scale_ = other.scale_;
    reserve_window();
    const P failure = 1 - chance;
    P moved_up = 0;
    for (std::int64_t count = before.first; count <= before.last; ++count) {
      mul_add(other.unscaled(count), failure, moved_up).store(cell(count));
      moved_up = other.unscaled(count) * chance;
    }
    if (counts_.last > before.last) P(0).store(cell(counts_.last));
    add_to(counts_.last, moved_up);
  }

  /// The classes that have weights.
  Range counts() const { return counts_; }

  /// Whether any weight may have been left out.
  bool truncated() const {
    return !is_whole_ &&
           (!has_exact_ends() || counts_.size() < classes_.clamp(Range{0, most_trials_}).size());
  }

  HWY_INLINE P at(std::int64_t count) const { return unscaled(count) * scale_; }

  /// The class with the most weight in one lane.
  std::int64_t heaviest(std::ptrdiff_t lane) const {
    std::int64_t best = counts_.first;
    for (std::int64_t count = best + 1; count <= counts_.last; ++count) {
      if (cell(count)[lane] > cell(best)[lane]) best = count;
    }
    return best;
  }

  /// The means of up to four functions over `terms`, which are among the counts, in one pass. Each function
  /// points to its value at the first term. The sums have names, since g++ would keep an array in memory.
  template <std::size_t size>
  HWY_INLINE std::array<P, 4> means(const std::array<const double*, size>& f, Range terms) const {
    const auto run = [&](std::int64_t from) ANTIPHON_INLINE_LAMBDA {
      P a = 0;
      P b = 0;
      P c = 0;
      P d = 0;
      const double* weights = cell(terms.first + from);
      for (std::int64_t i = from; i < std::min(from + long_run, terms.size()); ++i, weights += P::lanes) {
        const P weight = P::load(weights);
        a = mul_add(weight, f[0][i], a);
        if constexpr (size > 1) b = mul_add(weight, f[1][i], b);
        if constexpr (size > 2) c = mul_add(weight, f[2][i], c);
        if constexpr (size > 3) d = mul_add(weight, f[3][i], d);
      }
      return std::array{a, b, c, d};
    };
    auto [a, b, c, d] = run(0);
    for (std::int64_t from = long_run; from < terms.size(); from += long_run) [[unlikely]] {
      const auto more = run(from);
      a += more[0];
      b += more[1];
      c += more[2];
      d += more[3];
    }
    return {a * scale_, b * scale_, c * scale_, d * scale_};
  }

 private:
  // Where one way of starting becomes quicker than another, as measured.
  static constexpr double small_mean = 40;
  static constexpr std::int64_t short_table = 64;
  static constexpr std::int64_t steps_for_an_exponential = 16;
  /// The widest packs then take 32 MB.
  static constexpr std::int64_t widest_shared_window = 1 << 17;
  /// Short runs keep the rounding of a long sum down.
  static constexpr std::int64_t long_run = 128;

  double* cell(std::int64_t count) const {
    return cells_ + (count - window_.first) * static_cast<std::int64_t>(P::lanes);
  }
  HWY_INLINE P unscaled(std::int64_t count) const { return P::load(cell(count)); }
  void reserve_window() { cells_ = scratch_.reserve(static_cast<std::size_t>(window_.size()) * P::lanes); }

  HWY_NOINLINE bool within_window(const CountLaws<P>& laws, Range classes, double cut_nats) {
    const P mean = laws.mean();
    const double lowest = mean.least();
    const double highest = mean.greatest();
    const double variance = laws.poisson ? highest : (mean * laws.failure()).greatest();
    const double most_trials = laws.poisson ? HUGE_VAL : laws.trials.greatest();
    const double radius = tail_radius(highest, variance, cut_nats);
    most_trials_ = to_count(most_trials);
    reach_ = {to_count(lowest - radius), to_count(std::min(highest + radius, most_trials))};
    window_ = classes.clamp(reach_);
    scale_ = 1;

    const bool last_is_heavy = reach_.last > classes.last + steps_for_an_exponential &&
                               2 * highest > static_cast<double>(classes.last);
    if (classes.last <= short_table && classes.size() > 1 && last_is_heavy && walk_from_zero(laws))
      return true;
    if (classes.size() == 1 || reach_.last <= classes.first || reach_.first >= classes.last)
      return all_in_one_class();
    if constexpr (P::lanes > 1) {
      // Lanes 27 standard deviations apart have weights in the ratio e³⁶⁵, which a double still holds.
      if (highest - lowest > 3 * radius || reach_.size() > widest_shared_window) return false;
    }
    require_summable(reach_);
    // A start at 0 spares the walk down, where the window reaches that far in any case.
    const bool from_zero = highest < small_mean && highest < most_trials / 2;
    return walk_from(laws, from_zero ? 0 : to_count(lowest));
  }

  HWY_INLINE bool all_in_one_class() {
    reserve_window();
    counts_ = {window_.first, window_.first};
    P(1).store(cells_);
    return true;
  }

  /// A few trials need no window and no test for the cut, unless their weights would underflow.
  HWY_INLINE bool every_count(const CountLaws<P>& laws, Range classes) {
    constexpr double least_chance = 1e-8;  // whose 24th power is about 1e-200
    if (!((laws.chance > least_chance) & (laws.chance < 1 - least_chance)).all()) return false;
    const auto trials = static_cast<std::int64_t>(laws.trials.front());
    const Range counts = classes.clamp(Range{0, trials});
    counts_ = counts;
    window_ = counts;
    reserve_window();
    const P odds = laws.chance / (1 - laws.chance);
    P weight = 1;
    P total = 0;
    for (std::int64_t count = counts.first, k = 0; count <= counts.last; ++count) {
      P in_class = 0;
      for (; k <= (count < counts.last ? count : trials); ++k) {
        in_class += weight;
        weight *= odds * ratios_at_even_odds[trials][k];
      }
      in_class.store(cell(count));
      total += in_class;
    }
    scale_ = 1 / total;
    return true;
  }

  /// With few classes and much weight in the last, it is cheaper to start from the exact weight of 0 and give
  /// the last class what remains than to walk through it.
  HWY_INLINE bool walk_from_zero(const CountLaws<P>& laws) {
    const P log_first = laws.poisson ? -laws.chance : laws.trials * log1p(-laws.chance);
    // If the first weight underflows and the odds are below 1, all in a short table are below 1e-200.
    if (!laws.poisson && ((log_first < -largest_exponent) & (laws.chance > 0.5)).any()) return false;
    window_ = {classes_.first, classes_.last};
    counts_ = {classes_.first, classes_.last};
    reserve_window();
    Walk<P, 1> walk(laws, 0, exp(log_first));
    const P head = walk.take(classes_.first, -1, 1);
    head.store(cells_);
    const P below = head + walk.take(classes_.last - 1, -1, 1, cells_, window_.first);
    P tail = 1 - below;
    // A tail below an eighth would lose more than three bits.
    if (const auto cancelled = tail < 0.125; cancelled.any()) {
      // An infinite total lets the other lanes, whose tails may be long, count as finished.
      const P summed = walk.take(far_end<1>(), negligible_share, select(cancelled, end_floor(1), HUGE_VAL));
      tail = select(cancelled, summed, tail);
      scale_ = 1 / (below + tail);
    }
    tail.store(cell(classes_.last));
    return true;
  }

  /// `mode` is at or below the mode of every lane.
  HWY_NOINLINE bool walk_from(const CountLaws<P>& laws, std::int64_t mode) {
    reserve_window();
    counts_ = classes_.clamp(Range{mode, mode});
    if (window_.first == classes_.first) P(0).store(cell(classes_.first));
    if (window_.last == classes_.last) P(0).store(cell(classes_.last));
    Walk<P, 1> up(laws, mode, 1);
    P total = sweep<1>(up, 0);
    if (mode > 0) {
      Walk<P, -1> down(laws, mode, 1);
      down.take(mode, -1, 1);  // the walk up has counted the mode
      total = sweep<-1>(down, total);
    }
    scale_ = 1 / total;
    // A lane whose mode lies far above the start has overflowed, or its small weights will underflow.
    return (total < 1e200).all();
  }

  /// Walks out of the end class behind, through the inner classes and into the end class ahead, as far as the
  /// weights matter. Returns the new total.
  template <int direction>
  HWY_INLINE P sweep(Walk<P, direction>& walk, P total) {
    const std::int64_t behind = direction > 0 ? classes_.first : classes_.last;
    const std::int64_t ahead = direction > 0 ? classes_.last : classes_.first;
    const std::int64_t reach = direction > 0 ? reach_.last : reach_.first;
    const auto within_reach = [reach](std::int64_t end) {
      return direction * (end - reach) > 0 ? reach : end;
    };

    if (!walk.has_passed(behind)) {
      total += add_to(behind, walk.take(within_reach(behind), cut_, total));
    }
    if (walk.has_passed(behind)) {
      total += walk.take(within_reach(ahead - direction), cut_, total, cells_, window_.first);
    }
    if (walk.has_passed(ahead - direction) && window_.contains(ahead)) {
      total += add_to(ahead, walk.take(far_end<direction>(), negligible_share, end_floor(total)));
    }
    (direction > 0 ? counts_.last : counts_.first) = classes_.clamp(walk.count() - direction);
    return total;
  }

  /// Among few classes, each end is summed to full relative accuracy, so that often nothing at all is left
  /// out. Among many, the ends stop at the cut like the rest.
  bool has_exact_ends() const { return classes_.size() <= 8; }
  HWY_INLINE P end_floor(const P& total) const {
    return total * (has_exact_ends() ? 0 : cut_ / negligible_share);
  }

  /// A count by which the sum over an end class has long converged.
  template <int direction>
  std::int64_t far_end() const {
    return direction > 0 ? std::min(reach_.last + reach_.size(), most_trials_) : 0;
  }

  HWY_INLINE P add_to(std::int64_t count, const P& weight) {
    (unscaled(count) + weight).store(cell(count));
    return weight;
  }

  bool is_whole_ = false;
  Range classes_;
  std::int64_t most_trials_ = 0;
  Range reach_;   ///< counts that may be above the cut
  Range window_;  ///< classes that have a cell
  Range counts_;
  double cut_ = 0;
  double* cells_ = nullptr;
  P scale_;
  Scratch<512 * P::lanes> scratch_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
