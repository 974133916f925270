#include "finite/rivals/rival_scores.hpp"

#include "numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace {

using Lists = Pack<hn::CappedTag<double, RivalScores::lists / 2>, 2>;

/// The chance of losing to n rivals that each do better with chance g and tie with chance e:
/// 1 − ((1 − g)^{n+1} − (1 − g − e)^{n+1})/((n + 1)e), without its cancellations.
HWY_INLINE Lists loss(double n, const Lists& g, const Lists& e) {
  // Each series below leaves out less than 1e-12 of its sum where it is used, and e^−37 is below an ulp of 1.
  const auto rare = n * (g + e) < 1e-6;
  const auto sure = (n * g > 37) | (g >= 1);
  const Lists plain = select(sure, 1, n * (g + 0.5 * e - (n - 1) / 2 * (g * (g + e) + e * e * (1.0 / 3))));
  if ((rare | sure).all()) return plain;
  const Lists beaten = -expm1(n * log1p(-g));
  const Lists tie = min(e / (1 - g), 1);
  const auto rare_tie = n * tie < 1e-4;
  Lists lost_draw = n / 2 * tie * (1 - (n - 1) / 3 * tie * (1 - (n - 2) / 4 * tie));
  if (!(rare_tie | sure).all())
    lost_draw = select(rare_tie, lost_draw, 1 + expm1((n + 1) * log1p(-tie)) / ((n + 1) * tie));
  return select(rare | sure, plain, beaten + (1 - beaten) * lost_draw);
}

void sum_losses(const RivalScores& scores, std::span<const RivalScores::Cell> cells, double rivals,
                double least_term, double* losses) {
  for (std::size_t lane = 0; lane < RivalScores::lists; lane += Lists::lanes) {
    const auto chance = [lane](const RivalScores::Laws& laws, RivalScores::Cell cell) ANTIPHON_INLINE_LAMBDA {
      return Lists::load(&laws[0][cell.first].in[lane]) * Lists::load(&laws[1][cell.second].in[lane]);
    };
    Lists better = 0;
    Lists tied = 0;
    Lists here = 0;
    Lists lost = 0;
    for (const RivalScores::Cell cell : cells) {
      tied += chance(scores.rival, cell);
      here += chance(scores.excited, cell);
      if (!cell.ends_tie) continue;
      if ((here > least_term).any()) lost += here * loss(rivals, better, tied);
      better += tied;
      tied = here = 0;
    }
    lost.store(losses + lane);
  }
}

}  // namespace
}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(sum_losses);

std::array<double, RivalScores::lists> RivalScores::losses(std::span<const Cell> cells, double rivals,
                                                           double least_term) const {
  std::array<double, lists> found{};
  HWY_DYNAMIC_DISPATCH(sum_losses)(*this, cells, rivals, least_term, found.data());
  return found;
}

}  // namespace antiphon::detail
#endif
