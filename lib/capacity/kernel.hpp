#pragma once

#include <cstddef>
#include <span>

#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"
#include "channel/state.hpp"

/// The unchecked vector kernels under `capacity`, on the best target that the processor has.
namespace antiphon::detail {

/// Points to evaluate: `s` has one element or as many as `load`.
struct Points {
  std::span<const Count> s;
  std::span<const double> load;
  /// A capacity below this needs only the absolute accuracy that one of this size would have.
  double scale = 0;

  Count s_at(std::size_t i) const { return s[s.size() == 1 ? 0 : i]; }
};

struct PointValue {
  double capacity;
  double t;  ///< the maximising log z, for the neuronal rule
};

PointValue evaluate_point(const ChannelState& channel, InputLaw law, Rule rule);

/// Valid points, in any order; it is fastest when neighbours have nearly the same mean input.
void evaluate_points(const ChannelState& channel, Points points, Rule rule, double* nats);

/// What one quick pass over some numbers shows.
struct Survey {
  bool in_range;      ///< whether all lie between 0 and the given top
  std::size_t rises;  ///< how many are above their predecessor
  std::size_t falls;
};

Survey survey(std::span<const double> numbers, double top);

}  // namespace antiphon::detail
