// Two shortcuts to (28) that take a logarithm for each output, and not one for each cell.
#if defined(ANTIPHON_EFFICIENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_EFFICIENT_INL
#undef ANTIPHON_EFFICIENT_INL
#else
#define ANTIPHON_EFFICIENT_INL
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <type_traits>
#include <variant>
#include <vector>

#include "capacity/equations.hpp"
#include "capacity/fast/mixture-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// Cᴱ = E D(p(·|U) ‖ q) − D(P ‖ q), where q is one row of the channel. When q is a likely row both terms are
/// about as small as Cᴱ. The first has its logarithms taken once for many points, so a point costs one for
/// each output.
template <class P>
class ReferenceRow {
 public:
  bool serves(const Mixture<P>& mixture) const {
    return depth_ == mixture.depth() && rows_.contains(mixture.rows());
  }

  void build(const Mixture<P>& mixture, Count anchor) {
    const Range wanted = mixture.rows();
    const Count margin = wanted.size() / 2;
    rows_ = mixture.channel().shape().rows.overlap({wanted.first - margin, wanted.last + margin});
    depth_ = mixture.depth();
    const auto table = mixture.channel().table(rows_, depth_);

    const std::span<const Column> columns = table->bulk_columns(rows_);

    // Each array has a column's margins, and room at its end for a whole pack.
    const auto padded = [](Count size) { return static_cast<std::size_t>(size + Column::margin) + P::lanes; };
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
    P value;
    P rounding;
  };

  HWY_INLINE Result evaluate(const PackWeights<P>& weights) const {
    const auto [of_mixture, of_rows] = sum_over_columns(
        weights, outputs_, {0, rows_, divergences_.data() + Column::margin, nullptr},
        [](const Column& output, const P& d)
            ANTIPHON_INLINE_LAMBDA { return deviance<P>(output.value + d, output.value, d); });
    return {of_rows - of_mixture,
            of_rows * reference_rounding(weights.counts().size() + std::ssize(outputs_))};
  }

 private:
  /// q must be positive wherever any row is. Raising it this far changes no capacity that is reported.
  static constexpr double least_reference = 1e-140;

  /// Here the lanes run across rows.
  void add_divergences(const Column& column, const Column& output) {
    const Range band = output.band;
    for (Count u = band.first; u <= band.last; ++u) cells_[u - band.first] = column.at(u);
    double* const sums = divergences_.data() + Column::margin + (band.first - rows_.first);
    using Rows = Pack<typename P::Tag, 1>;
    for (Count i = 0; i < band.size(); i += Rows::lanes) {
      // Past the band the differences are still 0, since later columns are not yet filled.
      const Rows d = Rows::load(output.p + i);
      const Rows term = select(d == 0, 0, deviance<Rows>(Rows::load(cells_.data() + i), output.value, d));
      (Rows::load(sums + i) + term).store(sums + i);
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

template <class P>
class Efficient {
 public:
  HWY_INLINE Shortcut<P> operator()(const Mixture<P>& mixture, Accuracy accuracy) {
    const std::span<const Column> columns = mixture.table().merged_columns(mixture.rows());
    const Count terms = mixture.rows().size() + std::ssize(columns);
    const double sensitivity = entropy_sensitivity(mixture.depth(), terms);
    const double largest_entropy =
        std::numbers::ln2 * static_cast<double>(std::bit_width(columns.size() - 1));
    const double entropy_rounding =
        (1 + largest_entropy) * rounding_of_sums(terms) + mixture.table().merging_loss();

    if constexpr (P::lanes == 1) {
      // A lone point has no neighbours to learn from, but entropies cancel if one row has nearly all the
      // weight. With 3e-4 elsewhere the capacity is below 3e-3, where their rounding nears the tolerance.
      constexpr double nearly_all = 0.9997;
      if (!mixture.truncated() && mixture.weights().at(mixture.rows().last).front() > nearly_all)
        entropies_may_do_ = false;
    }
    P value = no_value;
    if (entropies_may_do_) {
      const auto [sum, noise_entropy] = sum_over_columns(
          mixture.weights(), columns, mixture.table().merged_entropy(),
          [](const Column&, const P& overall) ANTIPHON_INLINE_LAMBDA { return XLogX<P>::of(overall); });
      const P output_entropy = -XLogX<P>::nats_per_unit * sum;
      const P difference = output_entropy - noise_entropy;  // (28)
      const auto good = !accuracy.is_broken_by<P>(entropy_rounding, difference);
      if (good.all()) [[likely]] {
        return {difference, sensitivity};
      }
      value = select(good, difference, no_value);
      entropies_may_do_ = false;
      // Care would be wasted if the window is too shallow for so small a value.
      if (mixture.depth() == Depth::shallow && mixture.truncated() &&
          accuracy.is_broken_by<P>(sensitivity * cut(Depth::shallow), difference).any()) {
        return {0, sensitivity};
      }
    }
    if constexpr (P::lanes > 1) {
      value = from_references(mixture, value, accuracy);
    } else {
      // One point cannot repay a reference row.
      const Range inputs = mixture.weights().counts();
      Scratch<64> scratch;
      double* const weights = scratch.reserve(inputs.size());
      for (Count i = 0; i < inputs.size(); ++i) weights[i] = mixture.weights().at(inputs.first + i).front();
      value = equation_28(mixture.table(), inputs, {weights, weights + inputs.size()});
    }
    entropies_may_do_ = !accuracy.is_broken_by<P>(2 * entropy_rounding, value).any();
    return {value, sensitivity};
  }

 private:
  /// Fills the unknown lanes, first with the reference row at hand and then with the likeliest of such a
  /// lane. The last few are cheaper to evaluate alone.
  HWY_NOINLINE P from_references(const Mixture<P>& mixture, P value, Accuracy accuracy) {
    constexpr int most_references = 4;
    constexpr int few_lanes = 2;
    for (int attempt = reference_.serves(mixture) ? 0 : 1; attempt <= most_references; ++attempt) {
      if (attempt > 0) {
        const auto lanes = value.to_array();
        const auto is_unknown = [](double x) { return std::isnan(x); };
        if (std::ranges::count_if(lanes, is_unknown) <= few_lanes) break;
        reference_.build(mixture,
                         mixture.weights().heaviest(std::ranges::find_if(lanes, is_unknown) - lanes.begin()));
      }
      const auto [found, rounding] = reference_.evaluate(mixture.weights());
      value = select(accuracy.is_broken_by(rounding, found), value, found);
      const bool all_known = (value < HUGE_VAL).all();
      if (all_known) break;
    }
    return value;
  }

  /// Neighbouring points are alike, so the form that the last ones needed is tried first.
  bool entropies_may_do_ = true;

  std::conditional_t<P::lanes == 1, std::monostate, ReferenceRow<P>> reference_;
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
