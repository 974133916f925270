#include "capacity/information_density.hpp"

#include "antiphon/limits.hpp"
#include "capacity/overlap/inputs.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

/// Adds the atoms of one output at one known input v, whose probability is `known`.
/// Their values are left as ratios, whose logarithms are quicker to take all together.
void add_group(const Column& column, Range rows, Count v, double known, const Weights& unknown,
               InformationDensity& law) {
  const Range band = widened(column.band, rows);
  const Range counts = unknown.counts.overlap({band.first - v, band.last - v});
  const auto weight = [&](Count w) {
    return unknown.values[static_cast<std::size_t>(w - unknown.counts.first)];
  };
  const std::size_t before = law.values.size();
  double mixed = 0;
  for (Count w = counts.first; w <= counts.last; ++w) {
    const double p = column.at(rows.clamp(v + w));
    mixed += weight(w) * p;
    const double probability = known * weight(w) * p;
    if (probability < 1e-305) continue;
    law.values.push_back(p);
    law.probabilities.push_back(probability);
  }
  for (double& value : std::span(law.values).subspan(before)) value /= mixed;
  if (law.values.size() > before) law.group_ends.push_back(law.values.size());
}

}  // namespace

InformationDensity information_density(const Channel& channel, Binomial law, Count r, Depth depth) {
  require_overlap(channel, law, r);
  const ChannelState& state = state_of(channel);
  const Weights known = input_from(state, only_shifts(state) ? 0 : law.s - r, law.theta, depth);
  const Weights unknown = input_from(state, r, law.theta, depth);
  const Range rows = state.shape().rows;
  const Range needed =
      rows.clamp(Range{known.counts.first + unknown.counts.first, known.counts.last + unknown.counts.last});
  const double outputs_per_row =
      Table::cells_needed(state, needed, depth) / static_cast<double>(needed.size());
  const double atoms = outputs_per_row * static_cast<double>(known.counts.size() * unknown.counts.size());
  require_within_limit("the number of values of the information density", atoms, max_cells);

  const auto table = state.table(needed, depth);
  InformationDensity density;
  density.values.reserve(static_cast<std::size_t>(atoms));
  density.probabilities.reserve(static_cast<std::size_t>(atoms));
  for (const Column& column : table->columns(needed)) {
    const Range band = widened(column.band, rows);
    const Range inputs =
        known.counts.overlap({band.first - unknown.counts.last, band.last - unknown.counts.first});
    for (Count v = inputs.first; v <= inputs.last; ++v) {
      add_group(column, rows, v, known.values[static_cast<std::size_t>(v - known.counts.first)], unknown,
                density);
    }
  }
  take_logarithms(density.values);
  return density;
}

}  // namespace antiphon::detail
