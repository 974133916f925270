#pragma once

#include <span>
#include <string>

#include "cli/plot/figure.hpp"

namespace antiphon::cli {

/// How a picture writes an input's name, as "θ" for "theta".
std::string symbol(const std::string& name);

/// The axis for an input with these distinct increasing values.
Axis x_axis(const std::string& name, std::span<const double> values);

Axis y_axis(const commands::Plot& plot, commands::Unit unit, std::span<const Curve> curves);

}  // namespace antiphon::cli
