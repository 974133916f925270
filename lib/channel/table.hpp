#pragma once

#include <array>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"
#include "channel/model.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

class ChannelState;

/// One output of a channel, over the band of inputs at which it matters. Outside the band both p and its step
/// are 0.
struct Column {
  /// So many zeros lie on each side of the band, so one loop can serve columns whose bands differ a little.
  static constexpr Count margin = 4;

  double value;
  Range band;
  const double* p;     ///< p[u − band.first] = p(y|u)
  const double* step;  ///< p(y|u+1) − p(y|u), accurate even between rows that are almost equal
  Count output = 0;    ///< the model's number for it

  double at(Count u) const { return band.contains(u) ? p[u - band.first] : 0; }
  double step_at(Count u) const { return band.contains(u) ? step[u - band.first] : 0; }

  /// Writes p(y|u) − p(y|anchor) for each of `rows`, accurate even where the two are almost equal.
  void differences_from(Count anchor, Range rows, double* differences) const;
};

/// Consecutive rows of p(y|u) as a banded matrix, stored by columns: the form that every mixture reads.
/// A density becomes masses on a grid that all rows share. The step out of the last row is given as 0, so
/// ask for one row more than the steps need.
class Table {
 public:
  Table(const ChannelState& channel, Range rows, Depth depth);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() = default;

  /// An estimate of the cells that these rows would take, found without building them.
  static double cells_needed(const ChannelState& channel, Range rows, Depth depth);

  /// Whether these rows can be built, in no more than so many cells. It refuses nothing, and so suits rows
  /// that are not needed yet.
  static bool fits(const ChannelState& channel, Range rows, Depth depth, double cells);

  // The cells of a table that is built in a tenth of a millisecond, of one that is kept while a sweep moves
  // on, and of the largest that is built ahead of need.
  static constexpr double small_cells = 4096;
  static constexpr double kept_cells = 2e6;
  static constexpr double spare_cells = 5e6;

  Range rows() const { return rows_; }

  /// The outputs that any of `rows` can give. For a finite list of outputs that is all of them, in order.
  std::span<const Column> columns(Range rows) const;

  /// The same without outputs that lie in the far tail of every one of `rows`. The efficient rule, which
  /// weighs each output by its probability, needs no more.
  std::span<const Column> bulk_columns(Range rows) const;

  /// The bulk columns of a channel that has the highest outputs merged into one. Under any input law its
  /// efficient capacity is less than this channel's by at most `merging_loss()` nats.
  std::span<const Column> merged_columns(Range rows) const;
  double merging_loss() const { return merging_loss_; }

  /// H[p(·|u)] after that merging, and E[y|u+1] − E[y|u], laid out as columns over all of `rows()`.
  const Column& merged_entropy() const { return row_sums_[entropy]; }
  const Column& mean_step() const { return row_sums_[step_of_mean]; }

  /// E y, E y² and E|y|³ for each row, in the same way.
  std::span<const Column> moments() const { return std::span(row_sums_).subspan(first_moment, 3); }

 private:
  enum RowSum { entropy, step_of_mean, first_moment, merged_output = first_moment + 3, row_sum_count };

  void lay_out_columns(const ChannelState& channel, Depth depth);
  void fill_cells(const ChannelState& channel, Depth depth);
  void fill_steps(const ChannelState& channel, Depth depth);
  void fill_mean_steps(const ChannelState& channel);
  void merge_highest_outputs();
  double* writable(const double* cell) { return cells_.data() + (cell - cells_.data()); }
  double& cell(const Column& column, Count u) { return writable(column.p)[u - column.band.first]; }

  /// The columns of one row.
  struct RowColumns {
    Range support;
    Range bulk;
  };
  std::span<const Column> spanned_by(Range RowColumns::* part, Range rows) const;

  Range rows_;
  std::vector<Column> columns_;
  std::vector<RowColumns> of_row_;
  std::vector<double> cells_;
  std::array<Column, row_sum_count> row_sums_{};
  std::vector<Column> merged_;  ///< empty if nothing is merged
  double merging_loss_ = 0;
};

}  // namespace antiphon::detail
