#include "capacity/overlap/cells.hpp"

#include <algorithm>

#include "channel/model.hpp"
#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// The cells v + k for the values of v in one vector, and the counts k at which any of them is in the band.
class ShiftedCells {
  using Lanes = Pack<hn::CappedTag<double, vector_margin>, 1>;

 public:
  static constexpr auto lanes = static_cast<std::int64_t>(Lanes::lanes);

  ShiftedCells(const OverlapCells& from, std::int64_t origin, Range counts, const UnknownInput& unknown,
               double* scratch)
      : from_(from), origin_(origin), counts_(counts), unknown_(unknown), scratch_(scratch) {}

  HWY_INLINE void mix(OverlapCells& to, std::size_t at) const {
    const double outside = unknown_.outside(counts_);
    const Lanes reference = counts_.contains(unknown_.heaviest) ? load(from_.p, unknown_.heaviest) : 0;
    find_offsets(reference);
    Lanes mixed = 0;
    Lanes step = 0;
    Lanes shift = -outside * reference;
    for (auto k = counts_.first; k <= counts_.last; ++k) {
      mixed = mul_add(weight(k), load(from_.p, k), mixed);
      step = mul_add(weight(k), load(from_.step, k), step);
      shift = mul_add(weight(k), Lanes::load(saved(k)), shift);
    }
    const auto is_possible = mixed > cut(Depth::deepest);
    const Lanes inverse = 1 / select(is_possible, mixed, 1);
    const Lanes mean = (information(mixed, inverse, shift) + outside * mixed) * inverse;
    select(is_possible, mixed, 0).store(&to.p[at]);
    step.store(&to.step[at]);
    mean.store(&to.mean[at]);
    (variance(mean) * inverse).store(&to.variance[at]);
  }

 private:
  static constexpr double six_bits = 0x1p-6;

  HWY_INLINE Lanes load(const std::vector<double>& part, std::int64_t k) const {
    return Lanes::load(&part[origin_ + k]);
  }
  HWY_INLINE Lanes weight(std::int64_t k) const { return unknown_.law.values[k]; }
  HWY_INLINE double* saved(std::int64_t k) const { return scratch_ + (k - counts_.first) * Lanes::lanes; }

  /// Saves each cell less that of the heaviest count. While that would lose six bits, it sums the steps.
  HWY_INLINE void find_offsets(const Lanes& reference) const {
    const std::int64_t middle = counts_.clamp(unknown_.heaviest);
    (load(from_.p, middle) - reference).store(saved(middle));
    for (const int way : {1, -1}) {
      Lanes summed = 0;
      auto close = reference > 0;
      for (auto k = middle + way; counts_.contains(k); k += way) {
        const Lanes rounded = load(from_.p, k) - reference;
        summed = way > 0 ? summed + load(from_.step, k - 1) : summed - load(from_.step, k);
        close = close & (abs(rounded) < six_bits * reference);
        select(close, summed, rounded).store(saved(k));
      }
    }
  }

  /// Q·E[i], as a sum of terms that are never negative. It saves E[i | k] in place of each offset.
  HWY_INLINE Lanes information(const Lanes& mixed, const Lanes& inverse, const Lanes& shift) const {
    Lanes sum = 0;
    for (auto k = counts_.first; k <= counts_.last; ++k) {
      const Lanes p = load(from_.p, k);
      const Lanes earlier = load(from_.mean, k);
      const Lanes difference = Lanes::load(saved(k)) - shift;
      const Lanes gained = max(deviance(p, mixed, difference), 0);
      sum = mul_add(weight(k), mul_add(p, earlier, gained), sum);
      const auto is_close = 2 * abs(difference) < mixed;
      Lanes log_ratio = (gained + difference) / max(p, tiny);
      if (!is_close.all()) log_ratio = select(is_close, log_ratio, log(max(p * inverse, tiny)));
      (log_ratio + earlier).store(saved(k));
    }
    return sum;
  }

  /// Q·Var[i], by the law of total variance.
  HWY_INLINE Lanes variance(const Lanes& mean) const {
    Lanes sum = 0;
    for (auto k = counts_.first; k <= counts_.last; ++k) {
      const Lanes deviation = Lanes::load(saved(k)) - mean;
      sum =
          mul_add(weight(k) * load(from_.p, k), mul_add(deviation, deviation, load(from_.variance, k)), sum);
    }
    return sum;
  }

  const OverlapCells& from_;
  std::int64_t origin_;
  Range counts_;
  const UnknownInput& unknown_;
  double* scratch_;
};

void mix_vectors(const OverlapCells& from, Range band, const UnknownInput& unknown, std::int64_t count,
                 OverlapCells& to, std::size_t start, double* scratch) {
  constexpr std::int64_t lanes = ShiftedCells::lanes;
  const Range all{0, std::ssize(unknown.law.values) - 1};
  for (std::int64_t v = 0; v < count; v += lanes) {
    const Range counts = all.overlap({band.first - (std::min(v + lanes, count) - 1), band.last - v});
    ShiftedCells(from, v - band.first + vector_margin, counts, unknown, scratch)
        .mix(to, start + static_cast<std::size_t>(v));
  }
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(mix_vectors);

void mix_cells(const OverlapCells& from, Range band, const UnknownInput& unknown, std::int64_t count,
               OverlapCells& to, std::size_t start, std::vector<double>& scratch) {
  scratch.resize(
      std::max(scratch.size(), static_cast<std::size_t>((band.size() + vector_margin) * vector_margin)));
  HWY_DYNAMIC_DISPATCH(mix_vectors)(from, band, unknown, count, to, start, scratch.data());
}

}  // namespace antiphon::detail
#endif
