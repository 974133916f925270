#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "antiphon/channel.hpp"

/// A density between the nodes at which it was sampled. Each function takes a row of a density's channel, or
/// any mixture of its rows, and reads the density off the polynomial through the nodes of each Gauss panel.
namespace antiphon::detail {

inline constexpr std::size_t nodes_per_panel = 16;

/// The ends of the panels in increasing order, or nothing if these values are not the nodes of such panels.
std::vector<double> panel_edges(std::span<const double> values);

/// The density at y, which lies in the panel of that number.
double interpolated_density(const OutputLaw& law, std::size_t panel, double y);

/// The same law on panels no wider than `widest`, except that no panel is cut into more than 64. The new
/// nodes depend on the old ones alone. A law that is not on Gauss panels is returned as it is.
OutputLaw on_narrower_panels(const OutputLaw& law, double widest);

}  // namespace antiphon::detail
