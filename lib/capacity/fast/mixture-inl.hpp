// A channel under a pack of input laws: what the shortcut of every rule reads.
#if defined(ANTIPHON_MIXTURE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_MIXTURE_INL
#undef ANTIPHON_MIXTURE_INL
#else
#define ANTIPHON_MIXTURE_INL
#endif

#include <array>
#include <cmath>
#include <memory>

#include "capacity/accuracy.hpp"
#include "capacity/fast/weights-inl.hpp"
#include "channel/normal_grid.hpp"
#include "channel/sampling.hpp"
#include "channel/state.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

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

/// What a shortcut finds at one depth.
template <class P>
struct Shortcut {
  P value;        ///< NaN in a lane that needs the careful form
  P sensitivity;  ///< see accuracy.hpp
};

/// So many columns share a pass over the weights: their sums fit the registers, of which AVX2 has only 16.
inline constexpr std::size_t columns_per_pass = HWY_TARGET == HWY_AVX2 ? 3 : 4;

/// Room for the means of some columns, with what a last pass may write past them.
template <class P, std::size_t size>
class Means {
 public:
  HWY_INLINE double* data() { return cells_.data(); }
  HWY_INLINE P operator[](std::size_t j) const { return P::load(&cells_[j * P::lanes]); }

 private:
  alignas(64) std::array<double, (size + columns_per_pass - 1) * P::lanes> cells_;
};

template <class P>
HWY_NOINLINE P column_mean(const PackWeights<P>& weights, const Column& column) {
  const Range terms = column.band.overlap(weights.counts());
  return terms.empty() ? P(0)
                       : weights.means(std::array{column.p + (terms.first - column.band.first)}, terms)[0];
}

/// Writes the means of three or four columns: in one pass if their bands nearly agree, as neighbours' do.
template <class P, std::size_t size>
HWY_INLINE void means_together(const PackWeights<P>& weights, const std::array<const Column*, size>& columns,
                               double* to) {
  Range hull = columns[0]->band;
  Range common = hull;
#pragma GCC unroll 4
  for (const Column* column : columns) {
    hull = {std::min(hull.first, column->band.first), std::max(hull.last, column->band.last)};
    common = common.overlap(column->band);
  }
  const Range terms = hull.overlap(weights.counts());
  if (terms.empty() || terms.first < common.first - Column::margin ||
      terms.last > common.last + Column::margin) [[unlikely]] {
    for (std::size_t k = 0; k < size; ++k) column_mean(weights, *columns[k]).store(to + k * P::lanes);
    return;
  }
  std::array<const double*, size> cells;
#pragma GCC unroll 4
  for (std::size_t k = 0; k < size; ++k) cells[k] = columns[k]->p + (terms.first - columns[k]->band.first);
  const auto [a, b, c, d] = weights.means(cells, terms);
  a.store(to);
  b.store(to + P::lanes);
  c.store(to + 2 * P::lanes);
  if constexpr (size > 3) d.store(to + 3 * P::lanes);
}

/// Writes the mean of each column. The last pass is filled up with the last column.
template <class P>
HWY_NOINLINE void column_means(const PackWeights<P>& weights, std::span<const Column> columns, double* to) {
  for (std::size_t j = 0; j < columns.size(); j += columns_per_pass) {
    std::array<const Column*, columns_per_pass> some;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < some.size(); ++k) some[k] = &columns[std::min(j + k, columns.size() - 1)];
    means_together(weights, some, to + j * P::lanes);
  }
}

/// Σ term(column, its mean) over the columns, and beside it the mean of one more.
template <class P, class Term>
HWY_INLINE std::array<P, 2> sum_over_columns(const PackWeights<P>& weights, std::span<const Column> columns,
                                             const Column& beside, Term term) {
  // Means and terms each need all the registers, so they take turns on a group of columns.
  constexpr std::size_t group = 24;
  Means<P, group> means;
  const bool is_binary = columns.size() == 2;
  LongSum<P> sum;
  for (std::size_t first = 0; first < columns.size(); first += group) {
    const std::span<const Column> some = columns.subspan(first, std::min(group, columns.size() - first));
    if (is_binary) {
      means_together(weights, std::array{&columns[0], &columns[1], &beside}, means.data());
    } else {
      column_means(weights, some, means.data());
    }
    P part = 0;
    for (std::size_t j = 0; j < some.size(); ++j) part += term(some[j], means[j]);
    sum.add(part);
  }
  return {sum.total(), is_binary ? means[2] : column_mean(weights, beside)};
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
      : channel_(channel),
        has_tails_(channel.shape().has_tails()),
        can_be_sampled_(detail::can_be_sampled(channel.shape())) {}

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
  bool can_be_sampled() const { return can_be_sampled_; }
  Range rows() const { return rows_; }
  Depth depth() const { return depth_; }
  bool truncated() const { return has_tails_ || channel_.shape().settling_width > 0 || weights_.truncated(); }

  /// Whether the grid of normal outputs at that depth is too coarse for any lane.
  HWY_INLINE bool needs_finer_grid(Depth depth) const {
    const Range counts = weights_.counts();
    if (!meets_normal_cap(channel_.shape(), counts)) return false;
    const P ratio = weights_.at(counts.last) / weights_.at(counts.last - 1);
    return (ratio > 1).any() && (ratio > largest_cap_ratio(channel_.shape().sigma, depth)).any();
  }

  /// For the weights of V.
  HWY_INLINE LinkChances<P> link_chances(const Column& column) const {
    const Range counts = weights_.counts();
    // The last row is its own successor. All the rest read one cell further on, which the margin allows.
    const Count last = channel_.shape().rows.last;
    const Range terms = counts.overlap({column.band.first - 1, column.band.last});
    if (terms.empty()) return {0, 0, 0};
    const Count skipped = terms.first - column.band.first;
    const auto [absent, present, rise, unused] =
        weights_.means(std::array{column.p + skipped, column.p + skipped + 1, column.step + skipped}, terms);
    return {absent, terms.last == last ? mul_add(weights_.at(last), column.at(last), present) : present,
            rise};
  }

 private:
  const ChannelState& channel_;
  bool has_tails_;
  bool can_be_sampled_;
  Depth depth_ = Depth::shallow;
  Range rows_;
  std::shared_ptr<const Table> table_;
  PackWeights<P> weights_;
};

/// An estimate of the relative rounding error of sums that have this many terms between them. Independent
/// roundings grow as the square root, and this lies beyond five of their standard deviations.
inline double rounding_of_sums(Count terms) { return roundoff * (4 + std::sqrt(static_cast<double>(terms))); }

/// The error of E D(p(·|U) ‖ q) − D(P ‖ q), as a share of its first term. Where P(y) lies far below q(y), the
/// rounding of P comes back multiplied by log(q/P), and the factor leaves room for that.
inline double reference_rounding(Count terms) { return 8 * rounding_of_sums(terms); }

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
