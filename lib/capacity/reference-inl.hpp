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

/// Cᴱ = Σ_u w_u Σ_y dev(p(y|u), P(y)) at one point. No term is negative, so this is accurate everywhere, but
/// it takes a logarithm for every cell.
inline double sum_of_deviances(const Mixture<Single>& mixture, Scratch& scratch) {
  const PackWeights<Single>& weights = mixture.weights();
  const Range rows = weights.counts();
  const Count anchor = weights.heaviest(0);
  double* const differences = scratch.reserve(3 * static_cast<std::size_t>(rows.size()));
  // The weight on each side of each row, summed from the outside so that a small one keeps its digits.
  double* const before = differences + rows.size();
  double* const after = before + rows.size();
  before[0] = after[rows.size() - 1] = 0;
  for (Count i = 1, j = rows.size() - 2; j >= 0; ++i, --j) {
    before[i] = before[i - 1] + weights.at(rows.first + i - 1).front();
    after[j] = after[j + 1] + weights.at(rows.first + j + 1).front();
  }

  LongSum<Single> sum;
  for (const Column& column : mixture.table().bulk_columns(rows)) {
    const Range band = column.band.overlap(rows);
    if (band.empty()) continue;
    const double outside = before[band.first - rows.first] + after[band.last - rows.first];
    column.differences_from(anchor, band, differences);
    const Single overall = mixture.mean(column);
    const Single above_anchor = weights.mean(differences, band) - outside * column.at(anchor);
    sum.add(outside * overall);
    for (Count u = band.first; u <= band.last; ++u) {
      sum.add(weights.at(u) *
              deviance<Single>(column.at(u), overall, differences[u - band.first] - above_anchor));
    }
  }
  return sum.total().front();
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
    const Count margin = wanted.size() / 4;
    rows_ = mixture.channel().shape().rows.overlap({wanted.first - margin, wanted.last + margin});
    depth_ = mixture.depth();
    const auto table = mixture.channel().table(rows_, depth_);

    outputs_.clear();
    differences_.clear();
    divergences_.assign(padded(rows_.size()) + Wide::lanes, 0);
    cells_.resize(divergences_.size());
    for (const Column& column : table->bulk_columns(rows_)) {
      const double q = column.at(anchor);
      const Output output{std::max(q, least_reference), q > 0 ? rows_ : column.band.overlap(rows_),
                          differences_.size()};
      outputs_.push_back(output);
      differences_.resize(output.offset + padded(output.band.size()));
      column.differences_from(anchor, output.band, differences_.data() + output.offset);
      add_divergences(column, output);
      differences_.resize(output.offset + static_cast<std::size_t>(output.band.size()));
    }
  }

  struct Result {
    Wide value;
    Wide rounding;
  };

  HWY_INLINE Result evaluate(const PackWeights<Wide>& weights) const {
    LongSum<Wide> of_mixture;
    for (const Output& output : outputs_) {
      const Wide d = weights.mean(differences_.data() + output.offset, output.band);
      of_mixture.add(deviance<Wide>(output.q + d, output.q, d));
    }
    const Wide of_rows = weights.mean(divergences_.data(), rows_);
    return {of_rows - of_mixture.total(),
            of_rows * (2 * rounding_of_sums(weights.counts().size() + std::ssize(outputs_)))};
  }

 private:
  /// q must be positive wherever any row is. Raising it this far changes no capacity that is reported.
  static constexpr double least_reference = 1e-140;

  struct Output {
    double q;
    Range band;          ///< the rows that differ from q
    std::size_t offset;  ///< of the band's differences
  };

  static std::size_t padded(Count size) {
    return (static_cast<std::size_t>(size) + Wide::lanes - 1) / Wide::lanes * Wide::lanes;
  }

  /// Here the lanes run across rows.
  void add_divergences(const Column& column, const Output& output) {
    const Range band = output.band;
    for (Count u = band.first; u <= band.last; ++u) cells_[u - band.first] = column.at(u);
    double* const sums = divergences_.data() + (band.first - rows_.first);
    for (Count i = 0; i < band.size(); i += Wide::lanes) {
      const Wide d = Wide::load(differences_.data() + output.offset + i);
      const Wide term = select(d == 0, 0, deviance<Wide>(Wide::load(cells_.data() + i), output.q, d));
      (Wide::load(sums + i) + term).store(sums + i);
    }
  }

  Range rows_;
  Depth depth_ = Depth::shallow;
  std::vector<Output> outputs_;
  std::vector<double> differences_;  ///< p(y|u) − q(y), with zeros for padding
  std::vector<double> divergences_;  ///< D(p(·|u) ‖ q)
  std::vector<double> cells_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
