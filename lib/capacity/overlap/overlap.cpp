#include "antiphon/overlap.hpp"

#include <algorithm>
#include <numeric>

#include "capacity/accuracy.hpp"
#include "capacity/overlap/inputs.hpp"
#include "capacity/overlap/recursion.hpp"
#include "channel/sampling.hpp"
#include "numerics/parallel.hpp"

namespace antiphon {
namespace detail {
namespace {

/// The overlaps at increasing r. It stops short, with fewer, at one that is too small for this depth.
std::vector<Overlap> at_depth(const ChannelState& channel, Binomial law, std::span<const Count> rs,
                              Depth depth, const Execution& execution) {
  // Every r needs every input, but a wide row needs only some of its outputs.
  const Stride stride{.outputs = longest_stride(channel, count_law(law), depth).outputs};
  const auto sample = stride.outputs > 1 ? sampled(channel, stride) : nullptr;
  OverlapRecursion recursion(sample ? *sample : channel, law, depth);
  std::vector<Overlap> found;
  const auto count = static_cast<double>(rs.size());
  for (const Count r : rs) {
    const auto done = static_cast<double>(found.size());
    const Execution part = part_of(execution, done / count, (done + 1) / count);
    const Overlap overlap = recursion.advance_to(r, std::ssize(rs) - std::ssize(found) - 1, part);
    if (!outweighs_tails(overlap.gamma, depth, done + 1)) break;
    found.push_back(overlap);
  }
  return found;
}

std::vector<Overlap> at_enough_depth(const ChannelState& channel, Binomial law, std::span<const Count> rs,
                                     const Execution& execution) {
  // The square of a logarithm, in the dispersion, needs a finer grid for a density than a capacity does.
  const Depth least = channel.shape().kind == RowKind::normal ? Depth::moderate : Depth::shallow;
  for (Depth depth = least;; depth = deeper(depth)) {
    std::vector<Overlap> found = at_depth(channel, law, rs, depth, execution);
    if (found.size() == rs.size()) return found;
  }
}

std::vector<Overlap> each_alone(const ChannelState& channel, double theta, std::span<const Count> rs,
                                const Execution& execution) {
  const Range inputs = input_from(channel, rs.back(), theta, Depth::shallow).counts;
  // Such a step has one known input, and so fills one lane of a vector.
  const double terms = Table::cells_needed(channel, inputs, Depth::shallow) * vector_margin;
  require_within_limit("the number of terms in the overlap rates", terms * static_cast<double>(rs.size()),
                       max_overlap_terms);
  std::vector<Overlap> found(rs.size());
  for_each_long_task(rs.size(), execution, [&](std::size_t i, const Execution& part) {
    found[i] = at_enough_depth(channel, {.s = rs[i], .theta = theta}, rs.subspan(i, 1), part).front();
  });
  return found;
}

}  // namespace
}  // namespace detail

using namespace detail;

Overlap overlap(const Channel& channel, Binomial law, Count r) {
  return overlaps(channel, law, {&r, 1}).front();
}

std::vector<Overlap> overlaps(const Channel& channel, Binomial law, std::span<const Count> r,
                              const Execution& execution) {
  require_within_limit("the number of values of r", static_cast<double>(r.size()), max_overlaps);
  for (const Count each : r) require_overlap(channel, law, each);
  if (r.empty()) return {};
  std::vector<Count> rs(r.begin(), r.end());
  std::ranges::sort(rs);
  rs.erase(std::ranges::unique(rs).begin(), rs.end());

  const ChannelState& state = state_of(channel);
  const std::vector<Overlap> found = only_shifts(state) ? each_alone(state, law.theta, rs, execution)
                                                        : at_enough_depth(state, law, rs, execution);
  std::vector<Overlap> ordered;
  ordered.reserve(r.size());
  for (const Count each : r) {
    Overlap& overlap = ordered.emplace_back(*std::ranges::lower_bound(found, each, {}, &Overlap::r));
    overlap.rate = overlap.gamma * (static_cast<double>(law.s) / static_cast<double>(each));
  }
  return ordered;
}

std::vector<Overlap> all_overlaps(const Channel& channel, Binomial law, const Execution& execution) {
  require_overlap(channel, law, 1);
  require_within_limit("the number of values of r, which is s unless r is given,", static_cast<double>(law.s),
                       max_overlaps);
  std::vector<Count> r(static_cast<std::size_t>(law.s));
  std::iota(r.begin(), r.end(), 1);
  return overlaps(channel, law, r, execution);
}

}  // namespace antiphon
