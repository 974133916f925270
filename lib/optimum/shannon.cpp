#include "antiphon/shannon.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "capacity/accuracy.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"
#include "optimum/best_law.hpp"

namespace antiphon {
namespace detail {
namespace {

constexpr double gap_allowed = 5e-10;
constexpr int max_rounds = 200;

/// The inputs up to s whose rows differ.
Range distinct_inputs(const ChannelState& channel, Count s) {
  const Range rows = channel.shape().rows;
  const Count last = std::min(s, rows.last);
  return {std::min(rows.first == 0 ? 0 : rows.first + 1, last), last};
}

/// With two outputs and rows that change in one direction, every row is a mixture of the two at the ends, so
/// those alone matter. As a matrix they stand in for a long channel, if they differ enough.
std::optional<Channel> end_rows(const Channel& channel, Range inputs) {
  const Shape& shape = state_of(channel).shape();
  if (shape.values.size() != 2 || shape.landmarks.empty() || inputs.size() <= 2) return std::nullopt;
  Matrix ends{.rows = {channel.row(inputs.first).probabilities, channel.row(inputs.last).probabilities}};
  const double first = ends.rows[0][0];
  const double last = ends.rows[1][0];
  // Their difference then has 13 digits.
  if (std::abs(first - last) < 1e-3) return std::nullopt;
  return matrix_channel(std::move(ends));
}

/// Newton steps cost the cube of the number of inputs, and the best law seldom uses many. So where all the
/// inputs would be dear, it is found on a few, which are exchanged for those that break the upper bound.
class Exchange {
 public:
  Exchange(const ChannelState& channel, Range inputs, Depth depth)
      : channel_(channel), inputs_(inputs), depth_(depth), all_(channel, every(1), 0, depth) {}

  ShannonCapacity solve(const Execution& execution) const {
    std::vector<Count> chosen = affordable_inputs();
    for (int round = 0; round < max_rounds; ++round) {
      const ChosenRows rows(channel_, chosen, 0, depth_);
      require_within_limit("the work in one step towards the Shannon capacity", newton_work(rows),
                           max_shannon_work);
      const std::vector<double> found = best_law(rows, execution).law;
      std::vector<double> law(all_.size());
      for (std::size_t i = 0; i < chosen.size(); ++i) law[row(chosen[i])] = found[i];
      const BoundedLaw whole(all_, std::move(law));
      if (whole.is_within(gap_allowed)) return result(without_inactive(whole));
      chosen = exchanged(chosen, whole);
    }
    throw NotConverged(
        fmt::format("the inputs of the Shannon capacity still change after {} rounds", max_rounds));
  }

 private:
  std::size_t row(Count u) const { return static_cast<std::size_t>(u - inputs_.first); }

  /// Evenly spaced inputs, with both ends.
  std::vector<Count> every(Count spacing) const {
    std::vector<Count> chosen;
    for (Count u = inputs_.first; u < inputs_.last; u += spacing) chosen.push_back(u);
    chosen.push_back(inputs_.last);
    return chosen;
  }

  /// As many as keep a Newton step no dearer than one look at all the rows, or than a millisecond or so.
  std::vector<Count> affordable_inputs() const {
    double cells = 0;
    for (const ChosenRows::Output& output : all_.outputs()) cells += static_cast<double>(output.size);
    constexpr double work_per_cell = 5;
    constexpr double small_work = 2e6;
    const double excess = newton_work(all_) / std::max(work_per_cell * cells, small_work);
    return every(excess <= 1 ? 1 : static_cast<Count>(std::ceil(std::sqrt(excess))));
  }

  /// Keeps the inputs that are in use or nearly so, and adds the highest peaks of the divergence.
  std::vector<Count> exchanged(std::vector<Count> chosen, const BoundedLaw& whole) const {
    constexpr double nearly_used = 0.999;     // of the divergence that the inputs in use have
    constexpr std::size_t fewest_added = 16;  // and otherwise the inputs at most double
    const std::vector<double>& d = whole.divergences;
    std::vector<Count> peaks;
    for (std::size_t i = 0; i < d.size(); ++i) {
      const bool is_peak = (i == 0 || d[i] > d[i - 1]) && (i + 1 == d.size() || d[i] >= d[i + 1]);
      if (is_peak && whole.law[i] == 0 && d[i] > whole.lower)
        peaks.push_back(inputs_.first + static_cast<Count>(i));
    }
    std::ranges::sort(peaks, std::greater(), [&](Count u) { return std::pair(d[row(u)], u); });
    std::erase_if(
        chosen, [&](Count u) { return d[row(u)] < nearly_used * whole.lower && is_inactive(whole, row(u)); });
    peaks.resize(std::min(peaks.size(), chosen.size() + fewest_added));
    chosen.insert(chosen.end(), peaks.begin(), peaks.end());
    std::ranges::sort(chosen);
    return chosen;
  }

  /// An interior-point method leaves each unused input a weight below its shortfall in divergence.
  static bool is_inactive(const BoundedLaw& whole, std::size_t i) {
    return whole.law[i] * whole.upper < whole.lower - whole.divergences[i];
  }

  BoundedLaw without_inactive(const BoundedLaw& whole) const {
    std::vector<double> law = whole.law;
    for (std::size_t i = 0; i < law.size(); ++i) {
      if (is_inactive(whole, i)) law[i] = 0;
    }
    BoundedLaw sparse(all_, std::move(law));
    return sparse.is_within(gap_allowed) ? sparse : whole;
  }

  ShannonCapacity result(const BoundedLaw& whole) const {
    ShannonCapacity found{.capacity = whole.lower, .upper_bound = whole.upper};
    for (Count u = inputs_.first; u <= inputs_.last; ++u) {
      if (whole.law[row(u)] == 0) continue;
      found.inputs.push_back(u);
      found.probabilities.push_back(whole.law[row(u)]);
    }
    return found;
  }

  const ChannelState& channel_;
  Range inputs_;
  Depth depth_;
  ChosenRows all_;
};

}  // namespace
}  // namespace detail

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
  const double sum = accurate_sum(probabilities);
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

ShannonCapacity shannon_capacity(const Channel& channel, Count s, const Execution& execution) {
  const ChannelState& state = state_of(channel);
  state.require_rows_up_to(InputLaw(s, 0).s());
  const Range inputs = distinct_inputs(state, s);
  if (inputs.last == unbounded) {
    require(state.shape().is_additive(), "{} does not saturate, so its Shannon capacity needs a finite s",
            channel.name());
    return {.capacity = HUGE_VAL, .upper_bound = HUGE_VAL};
  }
  if (const std::optional<Channel> ends = end_rows(channel, inputs)) {
    ShannonCapacity found = shannon_capacity(*ends, 1, execution);
    found.inputs = {inputs.first, inputs.last};
    return found;
  }
  require_within_limit("the number of inputs for the Shannon capacity", static_cast<double>(inputs.size()),
                       max_inputs);
  for (Depth depth = Depth::shallow;; depth = deeper(depth)) {
    ShannonCapacity found = Exchange(state, inputs, depth).solve(execution);
    if (outweighs_tails(found.capacity, depth)) return found;
  }
}

void shannon_capacity(const Channel& channel, std::span<const Count> s, std::span<double> nats,
                      const Execution& execution) {
  require_same_length("s", s.size(), nats.size());
  // Every s past the last row asks the same question.
  const auto last_input = [&](Count each) {
    return std::min(each, std::max<Count>(state_of(channel).shape().rows.last, 1));
  };
  std::map<Count, std::size_t> first_asked;
  std::vector<std::size_t> tasks;
  for (std::size_t i = 0; i < s.size(); ++i) {
    state_of(channel).require_rows_up_to(InputLaw(s[i], 0).s());
    if (first_asked.try_emplace(last_input(s[i]), i).second) tasks.push_back(i);
  }
  for_each_long_task(tasks.size(), execution, [&](std::size_t k, const Execution& part) {
    nats[tasks[k]] =
        naming_item("s", s[tasks[k]], [&] { return shannon_capacity(channel, s[tasks[k]], part).capacity; });
  });
  for (std::size_t i = 0; i < s.size(); ++i) nats[i] = nats[first_asked[last_input(s[i])]];
}

}  // namespace antiphon
