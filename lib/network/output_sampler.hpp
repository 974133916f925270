#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "channel/model.hpp"
#include "network/bit_matrix.hpp"
#include "numerics/random/bernoulli.hpp"
#include "numerics/random/tables.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// Draws the outputs of β-nodes: equation (10).
///
/// An *outcome* says which output came up. It is y itself for Poisson rows and continuous outputs, and
/// otherwise the number of the output, which tells a missing observation from a 0.
class OutputSampler {
 public:
  /// For inputs from 0 to `max_input`, which the channel must have rows for.
  OutputSampler(Channel channel, Count max_input);

  const Channel& channel() const { return channel_; }

  /// The inputs up to `max_input` that have rows of their own; the others have the row of the nearer end.
  Range rows() const { return rows_; }

  /// The probabilities of the outputs numbered from `first` on.
  struct Row {
    Count first;
    std::vector<double> p;
  };

  /// Whether `row` may be called, and whether outcomes are normal.
  bool is_listed() const { return !listed_.empty(); }
  bool is_normal() const { return kind_ == RowKind::normal; }

  const Row& row(Count u) const { return listed_[rows_.clamp(u) - rows_.first]; }

  double outcome_at(Count output) const {
    return nodes_.empty() ? static_cast<double>(output) : nodes_[output];
  }

  double draw(Count u, Random& random) const;

  /// One outcome for each input, as drawing them in turn gives.
  std::vector<double> draw(std::span<const Count> inputs, Random& random) const;

  /// The value y of an outcome.
  double value(double outcome) const;

  /// The outcome whose value is y. NaN is the channel's missing observation, and stays NaN if it has none.
  /// Throws InvalidInput, naming y as `what`, unless it is the value of exactly one output.
  double outcome_of(double y, std::string_view what) const;

  /// log p(outcome|u), less a term that does not depend on u; −∞ where it cannot occur, and 0 for NaN.
  double log_likelihood(double outcome, Count u) const;

  /// log p(outcome|1) − log p(outcome|0), which is infinite where the outcome demands or forbids a link.
  double log_ratio(double outcome) const { return log_likelihood(outcome, 1) - log_likelihood(outcome, 0); }

  /// Whether the outcomes are 0 and 1, with few enough rows for `draw_bits`.
  bool draws_bits() const { return !firing_.empty(); }

  /// The outcomes of all the columns of `links` when these of its rows are excited, 64 at a time.
  void draw_bits(const BitMatrix& links, std::span<const Count> excited, Random& random,
                 std::span<Word> outcomes) const;

 private:
  void read_rows();
  double mean(Count u) const { return model_->mean(u).value_or(0); }
  double listed_log_likelihood(Count output, Count u) const;

  Channel channel_;
  const Model* model_;  ///< which the channel keeps alive
  RowKind kind_;
  Range rows_;
  double sigma_;
  std::vector<double> values_;  ///< if there is a list of them
  std::vector<double> nodes_;   ///< of a density's quadrature rule
  std::vector<Row> listed_;
  AliasTables tables_;
  std::vector<BernoulliBits> firing_;
};

}  // namespace antiphon::detail
