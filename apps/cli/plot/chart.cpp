#include "cli/plot/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "cli/formats/cells.hpp"

namespace antiphon::cli {
namespace {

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

const Quantity* quantity_in(std::string_view column) {
  for (const Quantity& quantity : quantities) {
    if (quantity.column == column) return &quantity;
  }
  return nullptr;
}

template <class List>
bool has(const List& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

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
  if (column == nullptr || std::holds_alternative<Texts>(column->cells)) return no_value;
  if (const auto* const reals = std::get_if<Reals>(&column->cells)) return (*reals)[row];
  const Count value = std::get<Integers>(column->cells)[row];
  if (value == no_integer) return no_value;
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
  if (std::isnan(value)) return notation(column[row]);
  const auto [mantissa, exponent] = as_power(value < 1e9 ? notation(value) : fmt::format("{:g}", value));
  if (exponent == 0) return mantissa;
  constexpr std::array<std::string_view, 10> raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string power = mantissa.empty() ? "10" : mantissa + "×10";
  for (const char c : std::to_string(exponent)) power += c == '-' ? "⁻" : raised[c - '0'];
  return power;
}

std::string symbol(const std::string& name) {
  const Quantity* const known = quantity_in(name);
  return known != nullptr ? std::string(known->symbol) : title_of(name).words;
}

std::string phrase(const Words& words) {
  std::string all;
  for (const std::string& word : words) all.append(all.empty() || word.empty() ? "" : ", ").append(word);
  return all;
}

Chart::Chart(const Plot& picture, Table results, Unit results_unit)
    : plot(picture), table(std::move(results)), unit(results_unit), rows(table.rows()) {
  std::iota(rows.begin(), rows.end(), 0);
  const auto add = [&](const Column* column) {
    if (column == nullptr) return;
    Reals values = distinct_values(column, rows);
    auto place = candidates.begin();
    while (place != candidates.end() && place->values.size() >= values.size()) ++place;
    candidates.insert(place, {column->name, column->swept, std::move(values)});
  };
  for (const std::string_view name : plot.x) add(table.find(name_in(unit, name)));
  for (const Column& column : table.columns()) add(column.swept ? &column : nullptr);
  // An input follows the others if it varies, yet has one value wherever they are the same.
  const auto follower = std::find_if(candidates.begin(), candidates.end(),
                                     [&](const Candidate& each) { return each.name == plot.follower; });
  if (follower != candidates.end() && follower->values.size() > 1 &&
      group(inputs_besides({follower->name}), rows).size() == group(inputs_besides({}), rows).size())
    candidates.erase(follower);
  candidates.emplace_back();

  for (Layer layer : plot.layers) {
    bool present = layer.style != Style::x_mark || !title_of(candidates[0].name).unit.empty();
    for (std::string* const name : {&layer.y, &layer.low, &layer.high}) {
      *name = name_in(unit, *name);
      present = present && (name->empty() || table.find(*name) != nullptr);
    }
    if (present) layers.push_back(layer);
  }
}

Words Chart::inputs_besides(const Words& axes) const {
  Words inputs;
  for (const Column& column : table.columns()) {
    bool input = column.name == "channel" || column.name == "values" || has(plot.series, column.name);
    for (const Candidate& candidate : candidates) input = input || candidate.name == column.name;
    if (input && !has(axes, column.name)) inputs.push_back(column.name);
  }
  return inputs;
}

Groups Chart::group(const Words& names, const Rows& some) const {
  std::vector<const Column*> columns;
  for (const std::string& name : names) columns.push_back(table.find(name));
  Groups groups;
  std::map<std::string, std::size_t> numbers;
  std::string key;
  for (const std::size_t row : some) {
    key.clear();
    for (const Column* const column : columns) {
      const double value = number(column, row);
      key.append(reinterpret_cast<const char*>(&value), sizeof value);
      if (const auto* const texts = std::get_if<Texts>(&column->cells)) key += (*texts)[row];
    }
    const auto [entry, fresh] = numbers.try_emplace(key, groups.size());
    if (fresh) groups.first_rows.push_back(row);
    groups.of_row.push_back(entry->second);
  }
  return groups;
}

Words Chart::describe(const Words& inputs, std::size_t row) const {
  Words items;
  for (const std::string& name : inputs) {
    const std::string cell = label(*table.find(name), row);
    const bool self_evident = name == "channel" || name == "rule" || name == "memory";
    if (!cell.empty()) items.push_back(self_evident ? cell : fmt::format("{} = {}", symbol(name), cell));
  }
  return items;
}

Words Chart::varying(const Words& inputs, const Rows& some) const {
  Words names;
  for (const std::string& name : inputs) {
    if (group({name}, some).size() > 1) names.push_back(name);
  }
  return names;
}

Words Chart::title(const Words& inputs, const Rows& some) const {
  Words names;
  for (const std::string& name : inputs) {
    if (group({name}, some).size() == 1 && !goes_without_saying(name, label(*table.find(name), 0)))
      names.push_back(name);
  }
  return describe(names, 0);
}

Axis Chart::input_axis(const Candidate& input) const {
  const Quantity* const known = quantity_in(input.name);
  Axis axis{.name = input.name, .label = known != nullptr ? std::string(known->meaning) : symbol(input.name)};
  for (const auto& [name, own_label] : plot.x_labels) {
    if (name == input.name) axis.label = own_label;
  }
  std::span<const double> values = input.values;
  while (!values.empty() && std::isinf(values.back())) values = values.first(values.size() - 1);
  if (values.empty()) return axis;
  axis.from = values.front();
  axis.to = values.back();
  axis.whole =
      std::all_of(values.begin(), values.end(), [](double value) { return value == std::floor(value); });
  // Curves in s settle like 1/s, so a long linear axis would show a corner and a flat line.
  axis.logarithmic = has_even_logarithms(values) || (input.name == "s" && axis.to >= 100 * axis.from);
  return axis;
}

Axis Chart::result_axis(const Reals& results, double least_lower_bound) const {
  Axis axis{.label = std::string(plot.y_label), .from = HUGE_VAL, .to = 0};
  if (plot.in_unit) axis.label += unit == Unit::nats ? " (nats per β-node)" : " (bits per β-node)";
  for (const double value : results) {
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
