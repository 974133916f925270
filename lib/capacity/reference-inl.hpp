// The efficient capacity as a sum of divergences, for points where the difference of entropies cancels.
#if defined(ANTIPHON_REFERENCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_REFERENCE_INL
#undef ANTIPHON_REFERENCE_INL
#else
#define ANTIPHON_REFERENCE_INL
#endif

#include <algorithm>
#include <vector>

#include "capacity/mixture-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Σ weight·dev(a, b) over terms that come one at a time and are worked a vector at a time.
class DevianceSum {
 public:
  HWY_INLINE DevianceSum() : size_(0) {}

  HWY_INLINE void add(double weight, double a, double b, double difference) {
    weight_[size_] = weight;
    a_[size_] = a;
    b_[size_] = b;
    difference_[size_] = difference;
    if (++size_ < P::lanes) return;
    size_ = 0;
    sum_.add(P::load(weight_.data()) *
             deviance(P::load(a_.data()), P::load(b_.data()), P::load(difference_.data())));
  }

  HWY_INLINE double total() {
    while (size_ != 0) add(0, 1, 1, 0);
    return hn::GetLane(hn::SumOfLanes(P::Tag(), sum_.total().v[0]));
  }

 private:
  using P = Pack<Wide::Tag, 1>;
  std::array<double, P::lanes> weight_, a_, b_, difference_;
  std::size_t size_;
  LongSum<P> sum_;
};

/// Cᴱ = Σ_u w_u Σ_y dev(p(y|u), P(y)) at one point. No term is negative, so this is accurate everywhere, but
/// it takes a logarithm for every cell.
inline double sum_of_deviances(const Mixture<Single>& mixture) {
  const PackWeights<Single>& weights = mixture.weights();
  const Range rows = weights.counts();
  const Count anchor = weights.heaviest(0);
  Scratch<1024> scratch;
  double* const differences = scratch.reserve(3 * static_cast<std::size_t>(rows.size()));
  // The weight on each side of each row, summed from the outside so that a small one keeps its digits.
  double* const before = differences + rows.size();
  double* const after = before + rows.size();
  before[0] = after[rows.size() - 1] = 0;
  for (Count i = 1, j = rows.size() - 2; j >= 0; ++i, --j) {
    before[i] = before[i - 1] + weights.at(rows.first + i - 1).front();
    after[j] = after[j + 1] + weights.at(rows.first + j + 1).front();
  }

  DevianceSum sum;
  for (const Column& column : mixture.table().bulk_columns(rows)) {
    const Range band = column.band.overlap(rows);
    if (band.empty()) continue;
    const double outside = before[band.first - rows.first] + after[band.last - rows.first];
    column.differences_from(anchor, band, differences);
    const double* const p = column.p + (band.first - column.band.first);
    const auto means = weights.means<2>({p, differences}, band);
    const double overall = means[0].front();
    const double above_anchor = means[1].front() - outside * column.at(anchor);
    if (outside > 0) sum.add(outside, 0, overall, -overall);
    for (Count i = 0; i < band.size(); ++i) {
      sum.add(weights.at(band.first + i).front(), p[i], overall, differences[i] - above_anchor);
    }
  }
  return sum.total();
}

/// Cᴱ = E D(p(·|U) ‖ q) − D(P ‖ q), where q is one row of the channel. When q is a likely row both terms are
/// about as small as Cᴱ. The first has its logarithms taken once for many points, so a point costs one for
/// each output.
class ReferenceRow {
 public:
  bool serves(const Mixture<Wide>& mixture) const {
    return depth_ == mixture.depth() && rows_.contains(mixture.rows());
  }

  void build(const Mixture<Wide>& mixture, Count anchor) {
    const Range wanted = mixture.rows();
    const Count margin = wanted.size() / 2;
    rows_ = mixture.channel().shape().rows.overlap({wanted.first - margin, wanted.last + margin});
    depth_ = mixture.depth();
    const auto table = mixture.channel().table(rows_, depth_);

    const std::span<const Column> columns = table->bulk_columns(rows_);

    // Each array has a column's margins, and room at its end for a whole pack.
    const auto padded = [](Count size) {
      return static_cast<std::size_t>(size + Column::margin) + Wide::lanes;
    };
    outputs_.clear();
    Count size = Column::margin;
    for (const Column& column : columns) {
      const double q = column.at(anchor);
      outputs_.push_back(
          {std::max(q, least_reference), q > 0 ? rows_ : column.band.overlap(rows_), nullptr, nullptr});
      size += outputs_.back().band.size() + Column::margin;
    }
    differences_.assign(padded(size), 0);
    divergences_.assign(padded(Column::margin + rows_.size()), 0);
    cells_.resize(padded(rows_.size()));
    double* next = differences_.data() + Column::margin;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      columns[j].differences_from(anchor, outputs_[j].band, next);
      outputs_[j].p = next;
      next += outputs_[j].band.size() + Column::margin;
      add_divergences(columns[j], outputs_[j]);
    }
  }

  struct Result {
    Wide value;
    Wide rounding;
  };

  HWY_INLINE Result evaluate(const PackWeights<Wide>& weights) const {
    const auto [of_mixture, of_rows] = sum_over_columns(
        weights, outputs_, {0, rows_, divergences_.data() + Column::margin, nullptr},
        [](const Column& output, const Wide& d)
            ANTIPHON_INLINE_LAMBDA { return deviance<Wide>(output.value + d, output.value, d); });
    // Where P(y) lies far below q(y), the rounding of q + d comes back multiplied by log(q/P).
    return {of_rows - of_mixture,
            of_rows * (8 * rounding_of_sums(weights.counts().size() + std::ssize(outputs_)))};
  }

 private:
  /// q must be positive wherever any row is. Raising it this far changes no capacity that is reported.
  static constexpr double least_reference = 1e-140;

  /// Here the lanes run across rows.
  void add_divergences(const Column& column, const Column& output) {
    const Range band = output.band;
    for (Count u = band.first; u <= band.last; ++u) cells_[u - band.first] = column.at(u);
    double* const sums = divergences_.data() + Column::margin + (band.first - rows_.first);
    for (Count i = 0; i < band.size(); i += Wide::lanes) {
      // Past the band the differences are still 0, since later columns are not yet filled.
      const Wide d = Wide::load(output.p + i);
      const Wide term = select(d == 0, 0, deviance<Wide>(Wide::load(cells_.data() + i), output.value, d));
      (Wide::load(sums + i) + term).store(sums + i);
    }
  }

  Range rows_;
  Depth depth_ = Depth::shallow;
  /// For each output, q(y) as the value and p(y|u) − q(y) as the cells, over the rows that differ from q.
  std::vector<Column> outputs_;
  std::vector<double> differences_;
  std::vector<double> divergences_;  ///< D(p(·|u) ‖ q)
  std::vector<double> cells_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
