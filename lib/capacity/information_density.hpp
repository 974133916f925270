#pragma once

#include <cstddef>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/input_law.hpp"
#include "channel/depth.hpp"

namespace antiphon::detail {

/// The law of the information density iᵣ of `overlap.hpp`, as one atom for each (V, y, W).
struct InformationDensity {
  std::vector<double> values;
  /// All positive. They fall short of 1 only by atoms whose probability is below about cut(depth).
  std::vector<double> probabilities;
  /// The atoms that share V and y are consecutive, and each such group ends before one of these indices.
  /// With m a group's probability, Gallager's E_V Σ_y [E_W p^{1/(1+ρ)}]^{1+ρ} is
  /// Σ_groups m [Σ_atoms (probability/m) e^{−ρ·value/(1+ρ)}]^{1+ρ}.
  std::vector<std::size_t> group_ends;
};

/// The law for 1 ≤ r ≤ s. Throws LimitExceeded, before any work, past `max_cells` atoms.
InformationDensity information_density(const Channel& channel, Binomial law, Count r, Depth depth);

}  // namespace antiphon::detail
