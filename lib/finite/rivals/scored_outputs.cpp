#include "finite/rivals/scored_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "capacity/overlap/inputs.hpp"
#include "channel/state.hpp"
#include "finite/scores.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

ScoredOutputs without_rows(const Channel& channel, Binomial law, Depth depth) {
  ScoredOutputs outputs{law.s, law.theta, depth, state_of(channel).shape().rows, {}};
  outputs.held = outputs.distinct.clamp(outputs.links(law.s).counts);
  return outputs;
}

/// The channel's own table.
OutputRows listed_rows(const Channel& channel, Range inputs, Depth depth) {
  const auto table = state_of(channel).table(inputs, depth);
  const std::span<const Column> all = table->columns(inputs);
  OutputRows listed;
  for (const Column& column : all) listed.values.push_back(column.value);
  for (Count u = inputs.first; u <= inputs.last; ++u) {
    const std::span<const Column> columns = table->columns({u, u});
    const Count first = columns.data() - all.data();
    OutputRow& row = listed.chances.emplace_back(Range{first, first + std::ssize(columns) - 1});
    std::ranges::transform(columns, row.values.begin(), [&](const Column& column) { return column.at(u); });
  }
  return listed;
}

}  // namespace

void OutputRow::add(const OutputRow& row, double weight) {
  if (row.values.empty()) return;
  double* const sums = &(*this)[row.outputs.first];
  for (std::size_t i = 0; i < row.values.size(); ++i) sums[i] += weight * row.values[i];
}

double OutputRow::sum() const { return std::reduce(values.begin(), values.end()); }

OutputRow operator*(const OutputRow& a, const OutputRow& b) {
  OutputRow product(a.outputs.overlap(b.outputs));
  for (Count y = product.outputs.first; y <= product.outputs.last; ++y) product[y] = a[y] * b[y];
  return product;
}

OutputRow mixture(const Rows& rows, std::span<const Input> inputs) {
  Range outputs;
  for (const Input& input : inputs) outputs = outputs.hull(rows[input.row].outputs);
  OutputRow mixed(outputs);
  for (const Input& input : inputs) mixed.add(rows[input.row], input.chance);
  return mixed;
}

Weights ScoredOutputs::links(Count n) const {
  return weights({static_cast<double>(n), theta}, {0, distinct.last}, cut(depth));
}

std::vector<Input> ScoredOutputs::inputs(Count known, const Weights& added) const {
  std::vector<Input> found;
  found.reserve(added.values.size());
  for (Count w = added.counts.first; w <= added.counts.last; ++w) {
    const Count u = distinct.clamp(known + w);
    if (!held.contains(u)) continue;
    const auto row = static_cast<std::size_t>(u - held.first);
    if (found.empty() || found.back().row != row) found.push_back({row, 0});
    found.back().chance += added[w];
  }
  return found;
}

double ScoredOutputs::terms(std::initializer_list<Count> groups) const {
  auto count = static_cast<double>(scores[scores.size() / 2].values.size());
  for (const Count n : groups) count *= static_cast<double>(links(n).counts.size());
  return count;
}

double ScoredOutputs::log_left_out(Count beta_nodes) const {
  return std::log(static_cast<double>(beta_nodes) * left_out(depth));
}

Depth depth_for(double log_chance, Count beta_nodes) {
  const double allowed = 1e-4 * std::exp(log_chance) / static_cast<double>(beta_nodes);
  Depth depth = Depth::shallow;
  while (depth != Depth::deepest && left_out(depth) > allowed) depth = deeper(depth);
  return depth;
}

Binomial relevant_law(const Channel& channel, const Setting& setting, Count r) {
  return {only_shifts(state_of(channel)) ? r : setting.s, setting.theta};
}

ScoredOutputs likelihoods(const Channel& channel, Binomial law, Depth depth, Resolution resolution) {
  ScoredOutputs outputs = without_rows(channel, law, depth);
  const Shape& shape = state_of(channel).shape();
  outputs.log_chances = shape.kind == RowKind::normal && resolution.kind != Resolution::quadrature
                            ? normal_rows(shape.sigma, outputs.held, depth, resolution)
                            : listed_rows(channel, outputs.held, depth).chances;
  for (OutputRow& row : outputs.log_chances) take_logarithms(row.values);
  outputs.scores = outputs.log_chances;
  return outputs;
}

ScoredOutputs winner_outputs(const Channel& channel, const Setting& setting, Depth depth) {
  const ScoredOutputs all = without_rows(channel, {setting.s, setting.theta}, depth);
  const double linked_input = std::min(1 + static_cast<double>(setting.s - 1) * setting.theta,
                                       static_cast<double>(all.distinct.last));
  OutputRows source = has_density(channel) ? narrow_cells(channel, all.held, linked_input, depth)
                                           : listed_rows(channel, all.held, depth);
  if (source.cell_errors.empty() && !channel.values().empty()) {
    const Scores scores(channel, setting);
    for (std::size_t y = 0; y < source.values.size(); ++y) source.values[y] = scores(static_cast<double>(y));
  }

  const Count chosen = std::min<Count>(setting.s, 2);
  ScoredOutputs outputs{.nodes = chosen,
                        .theta = setting.theta,
                        .depth = depth,
                        .distinct = {0, chosen},
                        .held = {0, chosen},
                        .is_likelihood = false,
                        .cell_errors = std::move(source.cell_errors)};
  const Range every_output{0, std::ssize(source.values) - 1};
  const Weights others = all.links(setting.s - chosen);
  for (Count u = 0; u <= chosen; ++u) {
    // A rival earns its score even at an output that its own input could not give.
    OutputRow& chances = outputs.log_chances.emplace_back(every_output);
    chances.add(mixture(source.chances, all.inputs(u, others)), 1);
    take_logarithms(chances.values);
    OutputRow& scores = outputs.scores.emplace_back(every_output);
    for (Count y = 0; y <= every_output.last; ++y) scores[y] = static_cast<double>(u) * source.values[y];
  }
  return outputs;
}

}  // namespace antiphon::detail
