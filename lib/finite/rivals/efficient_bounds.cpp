#include "antiphon/efficient_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "finite/neuronal.hpp"
#include "finite/rivals/continuous.hpp"
#include "finite/rivals/density_bounds.hpp"
#include "finite/rivals/rivals.hpp"
#include "finite/rivals/swaps.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon {

EfficientBounds efficient_bounds(const Channel& channel, const Setting& setting, const Execution& execution) {
  using namespace detail;
  const Setting network{
      .N = setting.N, .M = setting.M, .s = setting.s, .theta = setting.theta, .rule = Rule::efficient};
  validate(channel, network);
  require_rival_size(network);
  const Count most = std::min(network.s, network.M - network.s);
  if (most == 0) return {.threshold_union = 0, .gallager = 0};
  const Count middle = std::min((network.s + 1) / 2, most);
  const ScoredOutputs outputs = likelihoods(channel, relevant_law(channel, network, middle), Depth::shallow);
  require_within_limit("the number of values of the information densities",
                       static_cast<double>(most) * outputs.density_values(middle), max_density_atoms);

  const Channel coarser = without_density(channel, network.s, Resolution::coarser);
  EfficientBounds bounds{.exponents = std::vector<double>(most)};
  std::vector<double> log_gallager(most);
  std::vector<double> log_threshold(most);
  for_each_task(most, part_of(execution, 0, 0.7), [&](std::size_t i) {
    const Swaps swaps = efficient_swaps(channel, network, static_cast<Count>(i) + 1, 1e-4);
    const double log_each = std::min(swaps.log_each(), 0.0);
    bounds.exponents[i] = std::abs(log_each) / static_cast<double>(network.N);
    log_gallager[i] = swaps.log_subsets + log_each;
    log_threshold[i] = swaps.log_subsets + log_threshold_bound(coarser, network, swaps.r);
  });
  bounds.gallager =
      reported_upper(std::accumulate(log_gallager.begin(), log_gallager.end(), log_zero, log_add));
  bounds.threshold_union =
      reported_upper(std::accumulate(log_threshold.begin(), log_threshold.end(), log_zero, log_add));

  std::vector<Count> swaps(network.s);
  std::iota(swaps.begin(), swaps.end(), 1);
  const Converses converses = find_converses(channel, network, swaps, 0, part_of(execution, 0.7, 1));
  bounds.fano = converses.fano;
  bounds.meta_converse = converses.meta_converse;
  bounds.normal_approximation = converses.normal_approximation;
  return bounds;
}

}  // namespace antiphon
