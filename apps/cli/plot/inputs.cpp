#include "cli/plot/inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::no_real;
using commands::Plot;
using commands::Reals;
using commands::Table;
using commands::Unit;

struct Quantity {
  std::string_view column;
  std::string_view symbol;
  std::string_view meaning;
};

constexpr auto quantities = std::to_array<Quantity>({
    {"theta", "θ", "link probability θ"},
    {"lambda", "λ", "mean input λ"},
    {"alpha", "α", "growth exponent α"},
    {"s", "s", "excited nodes s"},
    {"M", "M", "α-nodes M"},
    {"N", "N", "β-nodes N"},
    {"threshold", "d", "threshold d"},
    {"r", "r", "replaced nodes r"},
    {"u", "u", "input u"},
    {"y", "y", "output y"},
    {"links", "links", "links of each α-node"},
    {"target", "target", "target error"},
    {"rate_nats", "rate", "rate (nats per β-node)"},
    {"rate_bits", "rate", "rate (bits per β-node)"},
});

/// Whether the middle value lies nearer to the middle of a logarithmic axis than to that of a linear one.
bool has_even_logarithms(std::span<const double> values) {
  const double first = values.front();
  const double last = values.back();
  // Over less than three octaves the two axes look much the same.
  if (values.size() < 3 || first <= 0 || last < 8 * first) return false;
  const double middle = std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
  return std::abs(std::log(middle / first) / std::log(last / first) - 0.5) <
         std::abs((middle - first) / (last - first) - 0.5);
}

}  // namespace

double number(const Column* column, std::size_t row) {
  if (column == nullptr || std::holds_alternative<commands::Texts>(column->cells)) return no_real;
  if (const auto* const reals = std::get_if<Reals>(&column->cells)) return (*reals)[row];
  const Count value = std::get<commands::Integers>(column->cells)[row];
  if (value == commands::no_integer) return no_real;
  return value == infinite ? HUGE_VAL : static_cast<double>(value);
}

Reals distinct_values(const Column* column, const Rows& rows) {
  Reals values;
  for (const std::size_t row : rows) {
    const double value = number(column, row);
    if (!std::isnan(value) && (values.empty() || value != values.back())) values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::string label(const Column& column, std::size_t row) {
  constexpr int digits = 6;
  const double value = number(&column, row);
  if (value == HUGE_VAL) return "∞";
  Notation notation(digits);
  notation.include(value);
  notation.settle();
  if (std::isnan(value)) return spell(column, row, notation);
  const auto [mantissa, exponent] = as_power(value < 1e9 ? notation(value) : fmt::format("{:g}", value), 2);
  if (exponent == 0) return mantissa;
  constexpr std::array<std::string_view, 10> raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string power = mantissa.empty() ? "10" : mantissa + "×10";
  for (const char c : std::to_string(exponent)) power += c == '-' ? "⁻" : raised[c - '0'];
  return power;
}

Names describe(const Table& table, const Names& inputs, std::size_t row) {
  Names items;
  for (const std::string& name : inputs) {
    const std::string cell = label(*table.find(name), row);
    const bool self_evident = name == "channel" || name == "rule" || name == "memory";
    if (!cell.empty()) items.push_back(self_evident ? cell : symbol(name) + " = " + cell);
  }
  return items;
}

std::string symbol(const std::string& name) {
  const auto* const known = std::ranges::find(quantities, name, &Quantity::column);
  return known != quantities.end() ? std::string(known->symbol) : title_of(name).words;
}

Groups::Groups(const Table& table, const Names& names, const Rows& rows) {
  std::vector<const Column*> columns;
  for (const std::string& name : names) columns.push_back(table.find(name));
  std::map<std::string, std::size_t> numbers;
  std::string key;
  for (const std::size_t row : rows) {
    key.clear();
    for (const Column* const column : columns) {
      const double value = number(column, row);
      key.append(reinterpret_cast<const char*>(&value), sizeof value);
      if (const auto* const texts = std::get_if<commands::Texts>(&column->cells)) key += (*texts)[row];
    }
    const auto [entry, fresh] = numbers.try_emplace(key, size());
    if (fresh) first_rows.push_back(row);
    of_row.push_back(entry->second);
  }
}

Axis input_axis(const Plot& plot, const std::string& name, std::span<const double> values) {
  const auto* const known = std::ranges::find(quantities, name, &Quantity::column);
  Axis axis{.name = name, .label = known != quantities.end() ? std::string(known->meaning) : symbol(name)};
  if (plot.x_labels.contains(name)) axis.label = plot.x_labels.at(name);
  while (!values.empty() && std::isinf(values.back())) values = values.first(values.size() - 1);
  if (values.empty()) return axis;
  axis.from = values.front();
  axis.to = values.back();
  axis.whole = std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  // Curves in s settle like 1/s, so a long linear axis would show a corner and a flat line.
  axis.logarithmic = has_even_logarithms(values) || (name == "s" && axis.to >= 100 * axis.from);
  return axis;
}

Axis result_axis(const Plot& plot, Unit unit, const Reals& values, double least_lower_bound) {
  Axis axis{.label = plot.y_label, .from = HUGE_VAL, .to = 0};
  constexpr std::string_view slot = "{unit}";
  if (const std::size_t at = axis.label.find(slot); at != std::string::npos) {
    axis.label.replace(at, slot.size(), unit == Unit::nats ? "nats" : "bits");
  }
  for (const double value : values) {
    if (!(value > 0) || std::isinf(value)) continue;
    axis.from = std::min(axis.from, value);
    axis.to = std::max(axis.to, value);
  }
  if (axis.to == 0) axis.from = axis.to = 1;
  // A lower bound may be smaller than everything else by hundreds of decades, and is then cut off.
  constexpr double depth_for_lower_bounds = 1e-4;
  axis.from = std::max(std::clamp(least_lower_bound, axis.from * depth_for_lower_bounds, axis.from), 1e-300);
  axis.to = std::max(axis.to, axis.from);
  // Less than a decade might have no labelled tick.
  axis.logarithmic = plot.log_y && axis.to >= 10 * axis.from;
  return axis;
}

}  // namespace antiphon::cli
