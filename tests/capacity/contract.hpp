#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "antiphon/capacity.hpp"
#include "capacity/equations.hpp"
#include "support.hpp"

/// The ways to compute a capacity, and the accuracy that each is held to.
namespace contract {

using namespace antiphon;
using Numbers = std::vector<double>;

inline constexpr std::array rules{Rule::efficient, Rule::neuronal, Rule::separate};

/// The error as a share of what the accuracy contract allows.
inline double share_of_contract(double got, double want, const Channel& channel, Rule rule) {
  if (want < 1e-100) return got < 2e-100 ? 0 : HUGE_VAL;
  return relative_error(got, want) / (rule == Rule::efficient && !channel.is_continuous() ? 1e-12 : 1e-10);
}

inline Numbers batch(const Channel& channel, Count s, const Numbers& loads, Rule rule, int threads = 1) {
  Numbers nats(loads.size());
  capacity(channel, s, loads, nats, rule, {.threads = threads});
  return nats;
}

inline double careful(const Channel& channel, InputLaw law, Rule rule) {
  return detail::careful_capacity(state_of(channel), law, rule).value;
}

}  // namespace contract
