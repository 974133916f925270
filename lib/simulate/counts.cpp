#include "simulate/counts.hpp"

namespace antiphon::detail {

void Counts::add(Count network, Range trials, std::span<const Count> tallies) {
  Count errors = trials.size();
  for (std::size_t level = 0; level < pooled_.size(); ++level) {
    errors -= tallies[level];
    pooled_[level].add(trials.size(), errors);
    if (!each_network_) continue;
    ErrorCount& count = listed_[level].emplace_back(blank_);
    count.network = network;
    count.first_trial = trials.first;
    count.trials = trials.size();
    count.errors = count.errors_lower = errors;
  }
}

std::vector<ErrorCount> Counts::at(std::size_t level) {
  if (!each_network_) {
    ErrorCount count = blank_;
    count.trials = pooled_[level].trials;
    count.errors = count.errors_lower = pooled_[level].errors;
    count.interval = pooled_interval(pooled_[level]);
    return {count};
  }
  for (ErrorCount& count : listed_[level]) {
    const auto [known, is_new] = known_intervals_.try_emplace({count.errors, count.trials});
    if (is_new) known->second = exact_interval(count.errors, count.trials);
    count.interval = known->second;
  }
  return listed_[level];
}

}  // namespace antiphon::detail
