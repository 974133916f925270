#include "channel/table.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/exceptions.hpp"
#include "channel/state.hpp"
#include "numerics/scratch.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// Cells within this share of each other would lose more than two bits in their difference.
constexpr double close_share = 0.25;

std::size_t offset(Range range, Count i) { return static_cast<std::size_t>(i - range.first); }

}  // namespace

void Column::differences_from(Count anchor, Range rows, double* differences) const {
  const double q = at(anchor);
  for (Count u = rows.first; u <= rows.last; ++u) differences[offset(rows, u)] = at(u) - q;
  if (!rows.contains(anchor)) return;
  // For as long as the cells stay close to the anchor's, the sum of the steps is the better value.
  double* const centre = differences + offset(rows, anchor);
  double sum = 0;
  for (Count i = 1; anchor + i <= rows.last && std::abs(centre[i]) < close_share * q; ++i)
    centre[i] = sum += step_at(anchor + i - 1);
  sum = 0;
  for (Count i = -1; anchor + i >= rows.first && std::abs(centre[i]) < close_share * q; --i)
    centre[i] = sum -= step_at(anchor + i);
}

Table::Table(const ChannelState& channel, Range rows, Depth depth) : rows_(rows) {
  lay_out_columns(channel, depth);
  fill_cells(channel, depth);
  fill_steps(channel, depth);
  fill_mean_steps(channel);
  // The rows of a larger table depend on earlier requests, and results must not.
  if (channel.shape().has_tails() && rows.contains(channel.shape().rows) &&
      fits(channel, rows, depth, small_cells))
    merge_highest_outputs();
}

bool Table::fits(const ChannelState& channel, Range rows, Depth depth, double cells) {
  try {
    return static_cast<double>(rows.size()) <= cells && cells_needed(channel, rows, depth) <= cells;
  } catch (const LimitExceeded&) {
    return false;
  }
}

double Table::cells_needed(const ChannelState& channel, Range rows, Depth depth) {
  const auto width = [&](Count u) { return static_cast<double>(channel.model()->support(u, depth).size()); };
  return static_cast<double>(rows.size()) * std::max(width(rows.first), width(rows.last));
}

std::span<const Column> Table::columns(Range rows) const { return spanned_by(&RowColumns::support, rows); }

std::span<const Column> Table::bulk_columns(Range rows) const { return spanned_by(&RowColumns::bulk, rows); }

std::span<const Column> Table::merged_columns(Range rows) const {
  const std::span<const Column> bulk = bulk_columns(rows);
  if (merged_.empty()) return bulk;
  const auto first = std::min(bulk.data() - columns_.data(), std::ssize(merged_) - 1);
  return {merged_.begin() + first, merged_.begin() + std::min(first + std::ssize(bulk), std::ssize(merged_))};
}

std::span<const Column> Table::spanned_by(Range RowColumns::* part, Range rows) const {
  const Range low = of_row_[offset(rows_, rows.first)].*part;
  const Range high = of_row_[offset(rows_, rows.last)].*part;
  return {columns_.begin() + std::min(low.first, high.first),
          columns_.begin() + std::max(low.last, high.last) + 1};
}

void Table::lay_out_columns(const ChannelState& channel, Depth depth) {
  const Model& model = *channel.model();
  of_row_.reserve(static_cast<std::size_t>(rows_.size()));
  for (Count u = rows_.first; u <= rows_.last; ++u) {
    const Range support = model.support(u, depth);
    of_row_.push_back({support, depth == Depth::shallow ? support : model.bulk(u, depth).overlap(support)});
  }

  // The supports move one way. Going in the way that they rise gives the outputs in order, without the gaps.
  const Range first = of_row_.front().support;
  const Range last = of_row_.back().support;
  const bool falls = first.first > last.first || first.last > last.last;
  columns_.reserve(static_cast<std::size_t>(std::max(first.size(), last.size())));
  for (Count i = 0; i < rows_.size(); ++i) {
    const Count u = falls ? rows_.last - i : rows_.first + i;
    auto& [support, bulk] = of_row_[offset(rows_, u)];
    const Count unseen =
        columns_.empty() ? support.first : std::max(support.first, columns_.back().output + 1);
    for (Count output = unseen; output <= support.last; ++output) {
      columns_.push_back({channel.value(output, depth), {rows_.last, rows_.first}, nullptr, nullptr, output});
    }
    // From here on the two ranges number columns.
    const Count shift = std::ssize(columns_) - 1 - columns_.back().output;
    support = {support.first + shift, support.last + shift};
    bulk = {bulk.first + shift, bulk.last + shift};
    for (Column& column : std::span(columns_).subspan(support.first, support.size())) {
      // A band starts one row early, where p is 0 but its step is not.
      column.band = {std::min(column.band.first, rows_.clamp(u - 1)), std::max(column.band.last, u)};
    }
  }

  // All of p comes first and the steps after it, since most sums read p alone.
  Count size = 0;
  for (const Column& column : columns_) size += column.band.size() + Column::margin;
  cells_.resize(static_cast<std::size_t>(Column::margin +
                                         std::ssize(row_sums_) * (rows_.size() + Column::margin) + 2 * size));
  const double* next = cells_.data() + Column::margin;
  for (Column& sums : row_sums_) {
    sums = {0, rows_, next, nullptr};
    next += rows_.size() + Column::margin;
  }
  for (Column& column : columns_) {
    column.p = next;
    column.step = next + size;
    next += column.band.size() + Column::margin;
  }
}

void Table::fill_cells(const ChannelState& channel, Depth depth) {
  Scratch<64> scratch;
  for (Count u = rows_.first; u <= rows_.last; ++u) {
    const std::span<const Column> outputs = columns({u, u});
    const std::span<double> row(scratch.reserve(outputs.size()), outputs.size());
    channel.model()->fill_row(u, depth, outputs.front().output, row);
    Sum noise;
    Sum mean;
    double square = 0;
    double cube = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      const double p = row[j];
      const double y = outputs[j].value;
      cell(outputs[j], u) = p;
      if (p > 0) noise += -p * std::log(p);
      mean += p * y;
      square += p * y * y;
      cube += p * y * y * std::abs(y);
    }
    cell(merged_entropy(), u) = noise.value();
    cell(moments()[0], u) = mean.value();
    cell(moments()[1], u) = square;
    cell(moments()[2], u) = cube;
  }
}

void Table::fill_steps(const ChannelState& channel, Depth depth) {
  for (const Column& column : columns_) {
    for (Count u = column.band.first; u <= std::min(column.band.last, rows_.last - 1); ++u) {
      const double here = column.at(u);
      const double next = column.at(u + 1);
      const bool cancels = std::abs(next - here) < close_share * here;
      writable(column.step)[offset(column.band, u)] =
          cancels ? channel.model()->small_step({u, u + 1}, column.output, depth, here, next) : next - here;
    }
  }
}

void Table::fill_mean_steps(const ChannelState& channel) {
  const std::optional<double> known = channel.model()->mean_step();
  for (Count u = rows_.first; u < rows_.last; ++u) {
    double& step = cell(mean_step(), u);
    if (known) {
      step = *known;
      continue;
    }
    // The steps add up to 0, so any origin will do. The likeliest output's own step is the least accurate.
    const std::span<const Column> outputs = columns({u, u + 1});
    const double origin = std::ranges::max(outputs, {}, [u](const Column& c) { return c.at(u); }).value;
    Sum sum;
    for (const Column& column : outputs) sum.add_product(column.value - origin, column.step_at(u));
    step = sum.value();
  }
}

/// Merging a set G of outputs loses P(G)·I(U; Y | G). For any law q on G, that is at most the largest
/// p(G|u)·D(p(·|u, G) ‖ q). The highest outputs come mostly from the last row, so q is taken from it.
void Table::merge_highest_outputs() {
  // Well below the rounding of the entropies, which the shortcut allows for in any case.
  constexpr double most_loss = 5e-16;
  // Below this mass, the rounding of the bound itself does not count.
  constexpr double most_mass = 1e-3;
  struct Sums {
    double mass = 0;
    double log_ratio = 0;  ///< Σ p log(p/p of the last row)
  };
  std::vector<Sums> sums(static_cast<std::size_t>(rows_.size()));
  std::size_t kept = columns_.size();
  for (; kept > 1; --kept) {
    const Column& column = columns_[kept - 1];
    const double last = column.at(rows_.last);
    const double last_mass = sums.back().mass + last;
    if (last == 0 || last_mass > most_mass) break;
    double loss = 0;
    for (Count u = rows_.first; u <= rows_.last; ++u) {
      auto& [mass, log_ratio] = sums[offset(rows_, u)];
      const double p = column.at(u);
      mass += p;
      if (p > 0) log_ratio += p * std::log(p / last);
      if (mass > 0) loss = std::max(loss, log_ratio - mass * std::log(mass / last_mass));
    }
    if (loss > most_loss) break;
  }
  if (kept + 2 > columns_.size()) return;

  Column merged = row_sums_[merged_output];
  for (Count u = rows_.first; u <= rows_.last; ++u) {
    double& mass = cell(merged, u);
    for (const Column& column : std::span(columns_).subspan(kept)) mass += column.at(u);
    double within = 0;
    for (const Column& column : std::span(columns_).subspan(kept)) {
      if (const double p = column.at(u); p > 0) within -= p * std::log(p / mass);
    }
    cell(merged_entropy(), u) -= within;
  }
  // A narrow band lets it share a pass with its neighbours.
  for (; merged.p[0] == 0; ++merged.p) ++merged.band.first;
  merged_.assign(columns_.begin(), columns_.begin() + static_cast<std::ptrdiff_t>(kept));
  merged_.push_back(merged);
  merging_loss_ = most_loss;
}

}  // namespace antiphon::detail
