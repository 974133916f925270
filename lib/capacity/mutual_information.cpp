#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "antiphon/shannon.hpp"
#include "capacity/chosen_rows.hpp"
#include "capacity/tails.hpp"
#include "numerics/require.hpp"

namespace antiphon {

using namespace detail;

double mutual_information(const Channel& channel, std::span<const Count> inputs,
                          std::span<const double> probabilities) {
  require(inputs.size() == probabilities.size(), "there are {} inputs but {} probabilities", inputs.size(),
          probabilities.size());
  std::map<Count, double> sorted;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    require(inputs[i] >= 0 && inputs[i] <= max_excited, "input u = {} must lie between 0 and 1e18",
            inputs[i]);
    require(probabilities[i] >= 0, "the probability of u = {} is {}, and must be at least 0", inputs[i],
            probabilities[i]);
    require(sorted.emplace(inputs[i], probabilities[i]).second, "input u = {} is given twice", inputs[i]);
  }
  const auto sum = static_cast<double>(std::accumulate(probabilities.begin(), probabilities.end(), 0.0L));
  require(std::abs(sum - 1) <= 1e-9, "the probabilities of the inputs sum to {}, not 1", sum);

  std::vector<Count> used;
  std::vector<double> law;
  for (const auto& [u, probability] : sorted) {
    if (probability == 0) continue;
    used.push_back(u);
    law.push_back(probability / sum);
  }
  state_of(channel).require_rows_up_to(used.back());
  const auto heaviest = static_cast<std::size_t>(std::ranges::max_element(law) - law.begin());
  for (Depth depth = Depth::shallow;; depth = deeper(depth)) {
    const ChosenRows rows(state_of(channel), used, heaviest, depth);
    const double nats = mean_under(law, rows.divergences(rows.mix(law)));
    if (outweighs_tails(nats, depth)) return nats;
  }
}

double mutual_information(const Channel& channel, std::span<const double> probabilities) {
  std::vector<Count> inputs(probabilities.size());
  std::iota(inputs.begin(), inputs.end(), 0);
  return mutual_information(channel, inputs, probabilities);
}

}  // namespace antiphon
