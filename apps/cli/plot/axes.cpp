#include "cli/plot/axes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

struct Quantity {
  std::string_view column;
  std::string_view symbol;
  std::string_view meaning;
};

constexpr auto quantities = std::to_array<Quantity>({
    {"theta", "θ", "link probability"},
    {"lambda", "λ", "mean input"},
    {"alpha", "α", "growth exponent"},
    {"s", "s", "excited nodes"},
    {"M", "M", "α-nodes"},
    {"N", "N", "β-nodes"},
    {"threshold", "d", "threshold"},
    {"r", "r", "replaced nodes"},
    {"u", "u", "input"},
    {"y", "y", "output"},
});

const Quantity* quantity(const std::string& name) {
  const auto* const found = std::ranges::find(quantities, name, &Quantity::column);
  return found == quantities.end() ? nullptr : found;
}

/// Whether the middle value lies nearer to the middle of a logarithmic axis than to that of a linear one.
bool has_even_logarithms(std::span<const double> values) {
  const double first = values.front();
  const double last = values.back();
  if (values.size() < 3 || first <= 0 || last < 8 * first) return false;
  const double middle = std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
  return std::abs(std::log(middle / first) / std::log(last / first) - 0.5) <
         std::abs((middle - first) / (last - first) - 0.5);
}

}  // namespace

std::string symbol(const std::string& name) {
  const Quantity* const known = quantity(name);
  return known != nullptr ? std::string(known->symbol) : title_of(name).words;
}

Axis x_axis(const std::string& name, std::span<const double> values) {
  const Quantity* const known = quantity(name);
  Axis axis{.name = name,
            .label = (known != nullptr ? std::string(known->meaning) + " " : "") + symbol(name)};
  while (!values.empty() && std::isinf(values.back())) values = values.first(values.size() - 1);
  if (values.empty()) return axis;
  axis.from = values.front();
  axis.to = values.back();
  axis.whole = std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  // Curves in s settle like 1/s, so a long linear axis would show a corner and a flat line.
  axis.logarithmic = has_even_logarithms(values) || (name == "s" && axis.to >= 100 * axis.from);
  return axis;
}

Axis y_axis(const commands::Plot& plot, commands::Unit unit, std::span<const Curve> curves) {
  Axis axis{.label = plot.y_label};
  constexpr std::string_view slot = "{unit}";
  if (const std::size_t at = axis.label.find(slot); at != std::string::npos) {
    axis.label.replace(at, slot.size(), unit == commands::Unit::nats ? "nats" : "bits");
  }

  // A lower bound may be smaller than everything else by hundreds of decades, and is then cut off.
  constexpr double depth_for_lower_bounds = 1e-4;
  double least = HUGE_VAL;
  double least_low = HUGE_VAL;
  double most = 0;
  for (const Curve& curve : curves) {
    for (const Sample& sample : curve.samples) {
      for (const double value : {sample.y, sample.high, curve.level}) {
        if (!(value > 0) || std::isinf(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
      }
      if (sample.low > 0) least_low = std::min(least_low, sample.low);
    }
  }
  axis.from = std::max(std::clamp(least_low, least * depth_for_lower_bounds, least), 1e-300);
  axis.to = std::max(most, axis.from);
  // Less than a decade might have no labelled tick.
  axis.logarithmic = plot.log_y && axis.to >= 10 * axis.from;
  return axis;
}

}  // namespace antiphon::cli
