#include "capacity/overlap/recursion.hpp"

#include <algorithm>

#include "capacity/overlap/inputs.hpp"
#include "numerics/parallel.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// Enough work for a thread to be worth starting.
constexpr double terms_per_task = 1e5;

void require_room(double cells) {
  require_within_limit("the number of pairs of input and output that matter to an overlap", cells,
                       max_overlap_cells);
}

}  // namespace

OverlapRecursion::OverlapRecursion(const ChannelState& channel, Binomial law, Depth depth)
    : channel_(channel),
      law_(law),
      depth_(depth),
      window_(input_from(channel, law.s, law.theta, depth).counts) {
  const Range all = channel.shape().rows;
  const Range rows = all.clamp(window_);
  const auto table = channel.table(rows, depth);
  const std::span<const Column> columns = table->bulk_columns(rows);
  std::size_t size = 0;
  for (const Column& column : columns) {
    const Range band = widened(column.band, all).overlap(window_);
    outputs_.push_back({band, size});
    size += static_cast<std::size_t>(std::max<Count>(band.size(), 0));
  }
  require_room(static_cast<double>(size));
  cells_.make_room(size);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    std::size_t at = outputs_[j].start;
    for (Count u = outputs_[j].band.first; u <= outputs_[j].band.last; ++u, ++at) {
      cells_.p[at] = columns[j].at(all.clamp(u));
      cells_.step[at] = columns[j].step_at(u);
    }
  }
  trim();
}

Overlap OverlapRecursion::advance_to(Count r, Count further, const Execution& execution) {
  const Weights known = input_from(channel_, law_.s - r, law_.theta, depth_);
  if (!unknown_ || unknown_->nodes != r - r_)
    unknown_.emplace(r - r_, input_from(channel_, r - r_, law_.theta, depth_));
  const UnknownInput& unknown = *unknown_;
  const Weights& added = unknown.law;
  const double terms_before = terms_;
  std::vector<Output> next = plan(known.counts, added.counts, further);

  const std::size_t tasks =
      std::min(next.size(), 1 + static_cast<std::size_t>((terms_ - terms_before) / terms_per_task));
  for_each_task(tasks, execution, [&](std::size_t task) {
    OverlapCells padded;
    std::vector<double> scratch;
    for (std::size_t j = task; j < next.size(); j += tasks) {
      if (next[j].band.empty()) continue;
      const Range inputs = reach(outputs_[j], next[j].band, added.counts);
      gather(outputs_[j], inputs, padded);
      const Count origin = next[j].band.first + added.counts.first;
      mix_cells(padded, {inputs.first - origin, inputs.last - origin}, unknown, next[j].band.size(), spare_,
                next[j].start, scratch);
    }
  });
  std::swap(cells_, spare_);
  outputs_ = std::move(next);
  window_ = known.counts;
  r_ = r;
  trim();
  return totals(known);
}

Range OverlapRecursion::reach(const Output& output, Range known, Range unknown) const {
  return widened(output.band, window_).overlap({known.first + unknown.first, known.last + unknown.last});
}

std::vector<OverlapRecursion::Output> OverlapRecursion::plan(Range known, Range unknown, Count further) {
  std::vector<Output> next;
  next.reserve(outputs_.size());
  std::size_t size = 0;
  for (const Output& output : outputs_) {
    const Range inputs = reach(output, known, unknown);
    const Range band =
        inputs.empty() ? Range{} : known.overlap({inputs.first - unknown.last, inputs.last - unknown.first});
    next.push_back({band, size});
    if (band.empty()) continue;
    size += static_cast<std::size_t>(band.size() + vector_margin);
    terms_ += static_cast<double>(band.size()) * static_cast<double>(std::min(inputs.size(), unknown.size()));
  }
  require_room(static_cast<double>(size));
  require_within_limit("the number of terms in the overlap rates",
                       terms_ + 2 * static_cast<double>(size) * static_cast<double>(further),
                       max_overlap_terms);
  spare_.make_room(size);
  return next;
}

/// Copies the cells of these inputs between margins of zeros.
void OverlapRecursion::gather(const Output& output, Range inputs, OverlapCells& padded) const {
  padded.make_room(static_cast<std::size_t>(inputs.size() + 2 * vector_margin));
  for (const auto part : OverlapCells::parts)
    std::fill_n((padded.*part).begin() + vector_margin + inputs.size(), vector_margin, 0);
  // The window goes in one run. Each input beyond it repeats its end, and so has no step.
  for (Range run{inputs.first}; run.first <= inputs.last; run.first = run.last + 1) {
    run.last = window_.contains(run.first) ? std::min(inputs.last, window_.last) : run.first;
    const std::size_t from =
        output.start + static_cast<std::size_t>(window_.clamp(run.first) - output.band.first);
    const auto to = static_cast<std::size_t>(run.first - inputs.first + vector_margin);
    for (const auto part : OverlapCells::parts)
      std::copy_n(&(cells_.*part)[from], run.size(), &(padded.*part)[to]);
    if (run.last < window_.first || run.last >= window_.last) padded.step[to + run.size() - 1] = 0;
  }
}

/// Every step would otherwise widen a band by one, far into the tails.
void OverlapRecursion::trim() {
  const double negligible = cut(depth_) / 1e3;  // so that a row's many trimmed cells stay within the cut
  for (Output& output : outputs_) {
    // The last negligible cell before the others stays, for the sake of its step.
    while (output.band.size() > 1 &&
           std::max(cells_.p[output.start], cells_.p[output.start + 1]) < negligible) {
      ++output.band.first;
      ++output.start;
    }
    while (!output.band.empty() &&
           cells_.p[output.start + static_cast<std::size_t>(output.band.size()) - 1] < negligible) {
      --output.band.last;
    }
  }
  std::erase_if(outputs_, [](const Output& output) { return output.band.empty(); });
}

Overlap OverlapRecursion::totals(const Weights& known) const {
  const auto mean_of = [&](auto quantity) {
    double total = 0;
    for (const Output& output : outputs_) {
      total +=
          expectation(std::span(known.values).subspan(output.band.first - window_.first, output.band.size()),
                      [&](std::size_t i) { return cells_.p[output.start + i] * quantity(output.start + i); });
    }
    return total;
  };
  const double gamma = mean_of([&](std::size_t at) { return cells_.mean[at]; });
  const double dispersion = mean_of([&](std::size_t at) {
    const double deviation = cells_.mean[at] - gamma;
    return cells_.variance[at] + deviation * deviation;
  });
  return {.r = r_, .gamma = gamma, .dispersion = dispersion};
}

}  // namespace antiphon::detail
