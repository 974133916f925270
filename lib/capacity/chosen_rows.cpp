#include "capacity/chosen_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "capacity/fast/rows.hpp"
#include "numerics/sum.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {

ChosenRows::ChosenRows(const ChannelState& channel, std::span<const Count> inputs, std::size_t reference,
                       Depth depth)
    : size_(inputs.size()) {
  std::vector<Count> rows(inputs.size());
  std::ranges::transform(inputs, rows.begin(), [&](Count u) { return channel.shape().rows.clamp(u); });
  const Range needed{rows.front(), rows.back()};
  // The coarsest grid of a density suits only a law without gaps.
  const bool on_grid = channel.shape().kind == RowKind::normal;
  const auto table = channel.table(needed, on_grid ? std::max(depth, Depth::fairly_deep) : depth);
  for (const Column& column : table->bulk_columns(needed)) add_output(column, rows, reference, cut(depth));
}

void ChosenRows::add_output(const Column& column, std::span<const Count> rows, std::size_t reference,
                            double negligible) {
  auto first = static_cast<std::size_t>(std::ranges::lower_bound(rows, column.band.first) - rows.begin());
  auto end = static_cast<std::size_t>(std::ranges::upper_bound(rows, column.band.last) - rows.begin());
  while (first < end && column.at(rows[first]) < negligible) ++first;
  while (first < end && column.at(rows[end - 1]) < negligible) --end;
  if (first >= end) return;

  const double base = first <= reference && reference < end ? column.at(rows[reference]) : 0;
  const std::size_t start = p_.size();
  outputs_.push_back({first, end - first, start, base});
  for (std::size_t i = first; i < end; ++i) {
    p_.push_back(column.at(rows[i]));
    offsets_.push_back(p_.back() - base);
  }
  if (base == 0) return;
  // As long as a difference from the reference would lose six bits, a sum of steps takes its place.
  const double close = 0x1p-6 * base;
  for (const int way : {1, -1}) {
    double summed = 0;
    Count u = rows[reference];
    for (std::size_t i = reference + way; first <= i && i < end; i += way) {
      for (; u != rows[i] && std::abs(summed) < close; u += way) {
        summed += way > 0 ? column.step_at(u) : -column.step_at(u - 1);
      }
      if (std::abs(summed) >= close) break;
      offsets_[start + i - first] = summed;
    }
  }
}

ChosenRows::Mixture ChosenRows::mix(std::span<const double> law) const {
  const WeightOutside weight_outside(law);
  Mixture mixture;
  for (const Output& output : outputs_) {
    const std::span<const double> inside = law.subspan(output.first, output.size);
    const double outside = weight_outside(
        {static_cast<Count>(output.first), static_cast<Count>(output.first + output.size - 1)});
    mixture.p.push_back(mean_under(inside, cells(output)));
    mixture.shift.push_back(mean_under(inside, offsets(output)) - outside * output.reference);
  }
  return mixture;
}

std::vector<double> ChosenRows::divergences(const Mixture& mixture) const {
  std::vector<double> sums(size_);
  // dev(0, P) = P counts for every row outside an output's band: those before its first, and after its last.
  std::vector<double> starting(size_);
  std::vector<double> ending(size_);
  for (std::size_t j = 0; j < outputs_.size(); ++j) {
    const Output& output = outputs_[j];
    add_deviances(cells(output), offsets(output).data(), mixture.p[j], mixture.shift[j], &sums[output.first]);
    starting[output.first] += mixture.p[j];
    ending[output.first + output.size - 1] += mixture.p[j];
  }
  std::exclusive_scan(starting.rbegin(), starting.rend(), starting.rbegin(), 0.0);
  std::exclusive_scan(ending.begin(), ending.end(), ending.begin(), 0.0);
  for (std::size_t i = 0; i < size_; ++i) sums[i] += starting[i] + ending[i];
  return sums;
}

}  // namespace antiphon::detail
