// A channel under a pack of input laws: what the formula of every rule reads.
#if defined(ANTIPHON_MIXTURE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_MIXTURE_INL
#undef ANTIPHON_MIXTURE_INL
#else
#define ANTIPHON_MIXTURE_INL
#endif

#include <array>
#include <cmath>
#include <memory>

#include "channel/normal_grid.hpp"
#include "channel/state.hpp"
#include "numerics/weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Capacities below this are reported as 0: the contract stops at 1e-100, and the tables soon after.
inline constexpr double smallest_capacity = 1e-110;

/// The unit roundoff.
inline constexpr double roundoff = 0x1p-53;

struct Accuracy {
  double precision;  ///< the inverse of the relative error allowed
  double scale;      ///< smaller values are held to the absolute error of this one

  template <class P>
  HWY_INLINE typename P::Mask is_broken_by(const P& error, const P& value) const {
    const P least_good = error * precision;
    return (value < least_good) & (scale < least_good);
  }
};

/// What a formula finds at one depth.
template <class P>
struct Estimate {
  P value;        ///< NaN in a lane that has to be evaluated alone
  P sensitivity;  ///< the most that the parts left out can move the value, in units of the depth's cut
};

/// A function of the input that is 0 outside its band, and stored with a column's margins.
struct Banded {
  const double* cells;
  Range band;
};

template <class P>
HWY_NOINLINE P mean_of(const PackWeights<P>& weights, Banded f) {
  const Range terms = f.band.overlap(weights.counts());
  return terms.empty() ? P(0) : weights.template means<1>({f.cells + (terms.first - f.band.first)}, terms)[0];
}

/// The mean of each function: in one pass if their bands nearly agree, as they do for neighbouring outputs.
template <class P, std::size_t size>
HWY_INLINE std::array<P, size> means_of(const PackWeights<P>& weights, const std::array<Banded, size>& f) {
  Range hull = f[0].band;
  Range common = f[0].band;
#pragma GCC unroll 4
  for (const Banded& each : f) {
    hull = {std::min(hull.first, each.band.first), std::max(hull.last, each.band.last)};
    common = common.overlap(each.band);
  }
  const Range terms = hull.overlap(weights.counts());
  if (terms.empty() || terms.first < common.first - Column::margin ||
      terms.last > common.last + Column::margin) [[unlikely]] {
    return unrolled<size>([&](std::size_t k) ANTIPHON_INLINE_LAMBDA { return mean_of(weights, f[k]); });
  }
  return weights.means(unrolled<size>([&](std::size_t k) ANTIPHON_INLINE_LAMBDA {
                         return f[k].cells + (terms.first - f[k].band.first);
                       }),
                       terms);
}

HWY_INLINE Banded cells_of(const Column& column) { return {column.p, column.band}; }

/// Calls keep(j, E columns[j].p) for each column.
template <class P, class Keep>
HWY_INLINE void for_each_mean(const PackWeights<P>& weights, std::span<const Column> columns, Keep keep) {
  std::size_t j = 0;
  for (; j + 4 <= columns.size(); j += 4) {
    const auto four = means_of(
        weights, unrolled<4>([&](std::size_t k) ANTIPHON_INLINE_LAMBDA { return cells_of(columns[j + k]); }));
    keep(j, four[0]);
    keep(j + 1, four[1]);
    keep(j + 2, four[2]);
    keep(j + 3, four[3]);
  }
  for (; j < columns.size(); ++j) keep(j, mean_of(weights, cells_of(columns[j])));
}

/// Σ term(column, E column.p) over the columns, and beside it the mean of one more function.
template <class P, class Term>
HWY_INLINE std::array<P, 2> sum_over_columns(const PackWeights<P>& weights, std::span<const Column> columns,
                                             const Column& beside, Term term) {
  // Means and terms each need all the registers, so they take turns on a group of columns.
  constexpr std::size_t group = 16;
  alignas(64) std::array<double, group * P::lanes> means;
  const auto keep = [&](std::size_t j, const P& mean)
                        ANTIPHON_INLINE_LAMBDA { mean.store(&means[j * P::lanes]); };
  const auto terms = [&](std::span<const Column> some) ANTIPHON_INLINE_LAMBDA {
    P sum = 0;
    for (std::size_t j = 0; j < some.size(); ++j) sum += term(some[j], P::load(&means[j * P::lanes]));
    return sum;
  };

  if (columns.size() == 2) {
    const auto three =
        means_of(weights, std::array{cells_of(columns[0]), cells_of(columns[1]), cells_of(beside)});
    keep(0, three[0]);
    keep(1, three[1]);
    return {terms(columns), three[2]};
  }
  LongSum<P> sum;
  for (std::size_t first = 0; first < columns.size(); first += group) {
    const std::span<const Column> some = columns.subspan(first, std::min(group, columns.size() - first));
    for_each_mean(weights, some, keep);
    sum.add(terms(some));
  }
  return {sum.total(), mean_of(weights, cells_of(beside))};
}

/// One output's probabilities with a given link absent and present.
template <class P>
struct LinkChances {
  P absent;   ///< P₀ = E p(y|V)
  P present;  ///< P₁ = E p(y|V+1)
  P rise;     ///< P₁ − P₀, from the steps
};

template <class P>
class Mixture {
 public:
  explicit Mixture(const ChannelState& channel)
      : channel_(channel), has_tails_(channel.shape().has_tails()) {}

  /// Finds the weights, and a table that also holds `rows_ahead` rows past them.
  /// Returns false if the lanes cannot share a window.
  HWY_INLINE bool prepare(const CountLaws<P>& laws, Depth depth, Count rows_ahead) {
    const Range all = channel_.shape().rows;
    if (!weights_.compute(laws, channel_.shape().distinct_rows(depth), cut(depth), cut_nats(depth)))
      return false;
    rows_ = {weights_.counts().first, std::min(weights_.counts().last + rows_ahead, all.last)};
    if (!table_ || (has_tails_ && depth != depth_) || !table_->rows().contains(rows_)) {
      table_ = channel_.table(rows_, depth);
    }
    depth_ = depth;
    return true;
  }

  const ChannelState& channel() const { return channel_; }
  const PackWeights<P>& weights() const { return weights_; }
  const Table& table() const { return *table_; }
  Range rows() const { return rows_; }
  Depth depth() const { return depth_; }
  bool truncated() const { return has_tails_ || channel_.shape().settling_width > 0 || weights_.truncated(); }

  /// Whether the grid of normal outputs at that depth is too coarse for any lane.
  HWY_INLINE bool needs_finer_grid(Depth depth) const {
    const Range counts = weights_.counts();
    if (channel_.shape().kind != RowKind::normal || counts.last < channel_.shape().rows.last ||
        counts.size() < 3)
      return false;
    const P ratio = weights_.at(counts.last) / weights_.at(counts.last - 1);
    return (ratio > 1).any() && (ratio > largest_cap_ratio(channel_.shape().sigma, depth)).any();
  }

  HWY_INLINE P mean(const Column& column) const { return mean_of(weights_, cells_of(column)); }

  /// For the weights of V.
  HWY_INLINE LinkChances<P> link_chances(const Column& column) const {
    const Range counts = weights_.counts();
    // The last row is its own successor. All the rest read one cell further on, which the margin allows.
    const Count last = channel_.shape().rows.last;
    const Range terms = counts.overlap({column.band.first - 1, column.band.last});
    if (terms.empty()) return {0, 0, 0};
    const Count skipped = terms.first - column.band.first;
    const auto [absent, present, rise] =
        weights_.means(std::array{column.p + skipped, column.p + skipped + 1, column.step + skipped}, terms);
    return {absent, terms.last == last ? mul_add(weights_.at(last), column.at(last), present) : present,
            rise};
  }

 private:
  const ChannelState& channel_;
  bool has_tails_;
  Depth depth_ = Depth::shallow;
  Range rows_;
  std::shared_ptr<const Table> table_;
  PackWeights<P> weights_;
};

/// An estimate of the relative rounding error of sums that have this many terms between them. Independent
/// roundings grow as the square root, and this lies beyond five of their standard deviations.
inline double rounding_of_sums(Count terms) { return roundoff * (4 + std::sqrt(static_cast<double>(terms))); }

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
