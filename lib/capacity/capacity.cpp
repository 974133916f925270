// The checked entries: they validate, order and share out the points. The formulas are in equations.hpp.
#include "antiphon/capacity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "capacity/equations.hpp"
#include "capacity/fast/kernel.hpp"
#include "channel/mixture.hpp"
#include "numerics/deviance.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace detail {
namespace {

constexpr std::array<std::string_view, 4> rule_names{"efficient", "neuronal", "winner", "separate"};

/// How many points make about a tenth of a millisecond's work. It depends on the points alone, so that
/// results cannot depend on the number of threads.
std::size_t points_per_task(const ChannelState& channel, InputLaw typical) {
  const Range rows = channel.shape().rows.clamp(count_law(typical).window(cut_nats(Depth::shallow)));
  constexpr double outputs_with_tails = 64;
  const double outputs = channel.shape().has_tails()
                             ? outputs_with_tails
                             : std::max(2.0, static_cast<double>(channel.shape().values.size()));
  // A cell takes about 0.025 ns for each point. A task is a whole number of packs, each of 32 points at most.
  constexpr double cells_per_task = 4e6;
  const double packs = cells_per_task / (32 * static_cast<double>(rows.size()) * outputs);
  return 32 * static_cast<std::size_t>(std::clamp(packs, 1.0, 256.0));
}

/// A counting sort by √λ, in which windows of inputs move at a steady pace. Poisson points come last.
std::vector<std::uint32_t> order_by_mean(Points points) {
  constexpr std::size_t buckets = 512;
  std::vector<double> roots(points.load.size());
  double least = HUGE_VAL;
  double most = 0;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    // The kernel refuses a bad load; here it only needs some place.
    const double mean = points.mean_at(i);
    roots[i] = mean > 0 && mean < HUGE_VAL ? std::sqrt(mean) : 0;
    least = std::min(least, roots[i]);
    most = std::max(most, roots[i]);
  }
  const double scale = (buckets - 1) / std::max(most - least, tiny);
  std::vector<std::uint16_t> bucket(roots.size());
  std::array<std::uint32_t, 2 * buckets + 1> start{};
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const auto place = static_cast<int>((roots[i] - least) * scale);
    bucket[i] = static_cast<std::uint16_t>(place + (points.s_at(i) == infinite ? buckets : 0));
    ++start[bucket[i] + 1];
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<std::uint32_t> order(roots.size());
  for (std::uint32_t i = 0; i < roots.size(); ++i) order[start[bucket[i]]++] = i;
  return order;
}

void evaluate_in_order(const ChannelState& channel, Points points, std::span<const std::uint32_t> order,
                       Rule rule, double* nats) {
  std::vector<Count> s(points.s.size());
  std::vector<double> load(order.size());
  for (std::size_t i = 0; i < s.size(); ++i) s[i] = points.s_at(order[i]);
  for (std::size_t i = 0; i < load.size(); ++i) load[i] = points.load[order[i]];
  fast_capacities(channel, {s, load}, rule, load.data());
  for (std::size_t i = 0; i < load.size(); ++i) nats[order[i]] = load[i];
}

/// Whether neighbouring points often jump both up and down, judged from a sample.
bool is_shuffled(Points points) {
  constexpr std::size_t pairs = 32;
  if (points.load.size() <= pairs) return false;
  const std::size_t stride = ((points.load.size() - 1) / pairs - 1) | 1;
  int rises = 0;
  int falls = 0;
  for (std::size_t i = 0; i < pairs * stride; i += stride) {
    const double step = points.mean_at(i + 1) - points.mean_at(i);
    rises += step > 0 ? 1 : 0;
    falls += step < 0 ? 1 : 0;
  }
  return std::min(rises, falls) > 1;
}

/// Throws unless each s is valid and the channel has its rows.
void require_excited(const ChannelState& channel, std::span<const Count> s) {
  for (const Count each : s) {
    if (each < 1 || each > max_excited) InputLaw(each, 0);
  }
  channel.require_rows_up_to(std::ranges::max(s));
}

void evaluate_task(const ChannelState& channel, Points points, Rule rule, double* nats) {
  require_excited(channel, points.s);
  try {
    is_shuffled(points) ? evaluate_in_order(channel, points, order_by_mean(points), rule, nats)
                        : fast_capacities(channel, points, rule, nats);
  } catch (const LimitExceeded&) {
    // Points that are too much together may be possible alone, and otherwise this finds the one to name.
    for (std::size_t i = 0; i < points.load.size(); ++i) {
      const InputLaw law(points.s_at(i), points.load[i]);
      const auto alone = [&] { return fast_capacity(channel, law, rule); };
      nats[i] = naming_item(
          "s", law.s(), [&] { return naming_item(law.is_limit() ? "lambda" : "theta", law.load(), alone); });
    }
  }
}

}  // namespace
}  // namespace detail

using namespace detail;

std::string_view name(Rule rule) noexcept { return rule_names[static_cast<std::size_t>(rule)]; }

Rule parse_rule(std::string_view text) {
  return static_cast<Rule>(text::place_of(text, rule_names, "unknown rule"));
}

double capacity(const Channel& channel, InputLaw law, Rule rule) {
  state_of(channel).require_rows_up_to(law.s());
  return fast_capacity(state_of(channel), law, rule);
}

NeuronalSupremum neuronal_supremum(const Channel& channel, InputLaw law) {
  state_of(channel).require_rows_up_to(law.s());
  const auto [value, t] = careful_capacity(state_of(channel), law, Rule::neuronal);
  return {value, std::exp(t)};
}

void capacity(const Channel& channel, std::span<const Count> s, std::span<const double> load,
              std::span<double> nats, Rule rule, const Execution& execution) {
  const std::size_t count = nats.size();
  require((s.size() == count || s.size() == 1) && (load.size() == count || load.size() == 1),
          "{} values of s and {} loads do not match {} results: each needs as many, or one", s.size(),
          load.size(), count);
  if (count == 0) return;
  const InputLaw typical(s[s.size() / 2], load[load.size() / 2]);
  const std::size_t share = points_per_task(state_of(channel), typical);
  const auto task = [&](std::size_t index) {
    const std::size_t first = index * share;
    const std::size_t size = std::min(share, count - first);
    const std::vector<double> repeated(load.size() == count ? 0 : size, typical.load());
    const Points points{s.size() == 1 ? s : s.subspan(first, size),
                        repeated.empty() ? load.subspan(first, size) : repeated};
    evaluate_task(state_of(channel), points, rule, &nats[first]);
  };
  for_each_task((count + share - 1) / share, execution, std::cref(task));
}

}  // namespace antiphon
