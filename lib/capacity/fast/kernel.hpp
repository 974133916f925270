#pragma once

#include <cstddef>
#include <span>

#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"
#include "channel/state.hpp"

/// Shortcuts to the capacities of equations.hpp, on the widest vectors that the processor has. Each estimates
/// its own error, and hands a point to `careful_capacity` if that might break the contract.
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

double fast_capacity(const ChannelState& channel, InputLaw law, Rule rule, double scale = 0);

/// Each s must be valid, and a bad load throws InvalidInput. The points may come in any order; it is fastest
/// when neighbours have nearly the same mean input. `nats` may be the loads themselves.
void fast_capacities(const ChannelState& channel, Points points, Rule rule, double* nats);

}  // namespace antiphon::detail
