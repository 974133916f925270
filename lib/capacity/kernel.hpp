#pragma once

#include <cstddef>
#include <span>

#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"
#include "channel/state.hpp"

/// The vector kernels under `capacity`, on the best target that the processor has.
namespace antiphon::detail {

/// Points to evaluate: `s` has one element or as many as `load`.
struct Points {
  std::span<const Count> s;
  std::span<const double> load;
  /// A capacity below this needs only the absolute accuracy that one of this size would have.
  double scale = 0;

  Count s_at(std::size_t i) const { return s[s.size() == 1 ? 0 : i]; }
  double mean_at(std::size_t i) const {
    return s_at(i) == infinite ? load[i] : static_cast<double>(s_at(i)) * load[i];
  }
};

struct PointValue {
  double capacity;
  double t;  ///< the maximising log z, for the neuronal rule
};

PointValue evaluate_point(const ChannelState& channel, InputLaw law, Rule rule);

/// Each s must be valid, and a bad load throws InvalidInput. The points may come in any order; it is fastest
/// when neighbours have nearly the same mean input.
void evaluate_points(const ChannelState& channel, Points points, Rule rule, double* nats);

}  // namespace antiphon::detail
