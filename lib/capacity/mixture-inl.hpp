// A channel under a pack of input laws: what the formula of every rule reads.
#if defined(ANTIPHON_MIXTURE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_MIXTURE_INL
#undef ANTIPHON_MIXTURE_INL
#else
#define ANTIPHON_MIXTURE_INL
#endif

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
  double relative;
  double scale;  ///< smaller values are held to the absolute error of this one

  template <class P>
  HWY_INLINE P allowed_error(const P& value) const {
    return relative * select(value > scale, value, scale);
  }
};

/// What a formula finds at one depth.
template <class P>
struct Estimate {
  P value;        ///< NaN in a lane that has to be evaluated alone
  P sensitivity;  ///< the most that the parts left out can move the value, in units of the depth's cut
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
    if (!weights_.compute(laws, all, cut(depth), cut_nats(depth))) return false;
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
  bool truncated() const { return has_tails_ || weights_.truncated(); }

  /// Whether the grid of normal outputs at that depth is too coarse for any lane.
  HWY_INLINE bool needs_finer_grid(Depth depth) const {
    const Range counts = weights_.counts();
    if (channel_.shape().kind != RowKind::normal || counts.last < channel_.shape().rows.last ||
        counts.size() < 3)
      return false;
    return (weights_.at(counts.last) > largest_cap_ratio(depth) * weights_.at(counts.last - 1)).any();
  }

  /// E p(y|U), E p(y|U+1) and their difference, where U is the count that the weights describe.
  HWY_INLINE P mean(const Column& column) const { return weights_.mean(column.p, column.band); }
  HWY_INLINE P mean_ahead(const Column& column) const {
    const P moved = weights_.mean(column.p, {column.band.first - 1, column.band.last - 1});
    const Count last = channel_.shape().rows.last;
    return weights_.counts().last == last ? mul_add(weights_.at(last), column.at(last), moved) : moved;
  }
  HWY_INLINE P mean_step(const Column& column) const { return weights_.mean(column.step, column.band); }

 private:
  const ChannelState& channel_;
  bool has_tails_;
  Depth depth_ = Depth::shallow;
  Range rows_;
  std::shared_ptr<const Table> table_;
  PackWeights<P> weights_;
};

/// An estimate of the relative rounding error of sums that have this many terms between them. Independent
/// roundings grow as the square root; the constants leave a margin of several times over the worst error
/// seen.
inline double rounding_of_sums(Count terms) { return roundoff * (4 + std::sqrt(static_cast<double>(terms))); }

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
