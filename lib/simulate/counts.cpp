#include "simulate/counts.hpp"

namespace antiphon::detail {

void Counts::add(Count network, Range trials, std::span<const Count> tallies) {
  Totals totals{};
  for (std::size_t level = 0; level < pooled_.size(); ++level) {
    Pooled& pooled = pooled_[level];
    for (std::size_t i = 0; i < totals.size(); ++i)
      pooled.totals[i] += totals[i] += tallies[level * totals.size() + i];
    ErrorCount count = count_of(trials.size(), totals);
    pooled.upper.add(count.trials, count.errors);
    pooled.lower.add(count.trials, count.errors_lower);
    if (!each_network_) continue;
    count.network = network;
    count.first_trial = trials.first;
    listed_[level].push_back(count);
  }
}

ErrorCount Counts::count_of(Count trials, const Totals& totals) const {
  ErrorCount count = blank_;
  count.trials = trials;
  count.errors = trials - totals[Tallies::kept];
  count.errors_lower = count.errors - totals[Tallies::unproved];
  if (!count.literal) return count;
  count.lost_ties = totals[Tallies::lost_ties];
  const auto excited = static_cast<double>(totals[Tallies::excited]);
  const double unexcited = static_cast<double>(trials) * static_cast<double>(alpha_nodes_) - excited;
  if (excited > 0) count.miss = (excited - static_cast<double>(totals[Tallies::found])) / excited;
  if (unexcited > 0) count.false_alarm = static_cast<double>(totals[Tallies::false_alarms]) / unexcited;
  return count;
}

Bracket Counts::known_interval(Count errors, Count trials) {
  const auto [known, is_new] = known_intervals_.try_emplace({errors, trials});
  if (is_new) known->second = exact_interval(errors, trials);
  return known->second;
}

std::vector<ErrorCount> Counts::at(std::size_t level) {
  if (!each_network_) {
    const auto& [totals, upper, lower] = pooled_[level];
    ErrorCount count = count_of(upper.trials, totals);
    count.interval = pooled_interval(upper);
    if (lower.errors < upper.errors) count.interval.lower = pooled_interval(lower).lower;
    return {count};
  }
  for (ErrorCount& count : listed_[level]) {
    count.interval = {known_interval(count.errors_lower, count.trials).lower,
                      known_interval(count.errors, count.trials).upper};
  }
  return listed_[level];
}

}  // namespace antiphon::detail
