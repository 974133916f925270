#include <algorithm>
#include <array>
#include <cmath>

#include "numerics/vector_math-inl.hpp"
#include "numerics/weights.hpp"
#include "simulate/in_law/tilted_links.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

/// A link is *favoured* if it is as the top score wants it: present where the weight is positive, and absent
/// where it is negative. The tilt multiplies the chance of the other case by e^(−t·|weight|).
template <class P>
HWY_INLINE TiltedLinks::Sums tilted_sums_in(std::span<const Group> groups, double theta, double t) {
  P log_scale = 0, shortfall = 0, variance = 0, rising = 0, falling = 0, heaviest = 0, cubes = 0, fourths = 0;
  std::array<Group, P::lanes> last{};
  const std::size_t whole = groups.size() - groups.size() % P::lanes;
  std::ranges::copy(groups.subspan(whole), last.begin());
  for (std::size_t g = 0; g < groups.size(); g += P::lanes) {
    P weight, size;
    hn::LoadInterleaved2(typename P::Tag(),
                         reinterpret_cast<const double*>(g < whole ? &groups[g] : last.data()), weight.v[0],
                         size.v[0]);
    const auto rises = weight > 0;
    const auto is_finite = abs(weight) < HUGE_VAL;
    const P loss = select(is_finite, abs(weight), 0);
    const P favoured = select(rises, theta, 1 - theta);
    const P against =
        select(is_finite, select(rises, 1 - theta, theta), 0) * (t == 0 ? P(1) : exp(-t * loss));
    const P total = select(weight == 0, 1, max(favoured + against, least_normal));
    if (t > 0 || !is_finite.all()) log_scale += size * log(total);
    const P inverse = t == 0 ? P(1) : 1 / total;
    const P lost = size * loss * (against * inverse);
    shortfall += lost;
    variance += lost * loss * (favoured * inverse);
    if (t > 0) continue;
    const P square = weight * weight;
    cubes += size * square * weight;
    fourths += size * square * square;
    rising += select(rises, size, 0);
    falling += select(weight < 0, size, 0);
    heaviest = max(heaviest, loss);
  }
  const auto sum = [](const P& x) ANTIPHON_INLINE_LAMBDA {
    return hn::GetLane(hn::SumOfLanes(typename P::Tag(), x.v[0]));
  };
  return {sum(log_scale), sum(shortfall),      sum(variance), sum(rising),
          sum(falling),   heaviest.greatest(), sum(cubes),    sum(fourths)};
}

/// Two outputs make one or two groups, which take less time than filling and summing a vector.
TiltedLinks::Sums tilted_sums(std::span<const Group> groups, double theta, double t) {
  return groups.size() <= 2 ? tilted_sums_in<Single>(groups, theta, t)
                            : tilted_sums_in<Pack<hn::ScalableTag<double>, 1>>(groups, theta, t);
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(tilted_sums);

TiltedLinks::Sums TiltedLinks::sums_at(double t) const {
  return HWY_DYNAMIC_DISPATCH(tilted_sums)(groups_, theta_, t);
}

}  // namespace antiphon::detail
#endif
