#pragma once

#include <span>
#include <vector>

#include "antiphon/channel.hpp"
#include "numerics/alias.hpp"
#include "numerics/bernoulli.hpp"
#include "numerics/range.hpp"
#include "simulate/bit_matrix.hpp"

namespace antiphon::detail {

/// Draws the outputs of β-nodes: equation (10).
///
/// An *outcome* says which output came up. It is y itself for Poisson and normal rows, and otherwise the
/// number of the output, which tells a missing observation from a 0.
class OutputSampler {
 public:
  /// For inputs from 0 to `max_input`, which the channel must have rows for.
  OutputSampler(Channel channel, Count max_input);

  const Channel& channel() const { return channel_; }

  /// The inputs up to `max_input` that have rows of their own; the others have the row of the nearer end.
  Range rows() const { return rows_; }

  double draw(Count u, Random& random) const;

  /// One outcome for each input.
  std::vector<double> draw(std::span<const Count> inputs, Random& random) const;

  /// The value y of an outcome.
  double value(double outcome) const;

  /// y times `scale()`.
  double scaled_value(double outcome) const;

  /// A power of ten that makes whole numbers of values such as 0.1, so that their sums and ties are exact.
  double scale() const { return scale_; }

  /// log p(outcome|u), less a term that does not depend on u; −∞ where it cannot occur.
  double log_likelihood(double outcome, Count u) const;

  /// Whether the outcomes are 0 and 1, with few enough rows for `draw_bits`.
  bool draws_bits() const { return !firing_.empty(); }

  /// The outcomes of all the columns of `links` when these of its rows are excited, 64 at a time.
  void draw_bits(const BitMatrix& links, std::span<const Count> excited, Random& random,
                 std::span<Word> outcomes) const;

 private:
  struct Row {
    Count first;
    std::vector<double> p;
  };

  void read_rows();
  void choose_scale();

  Channel channel_;
  Range rows_;
  std::vector<Row> listed_;
  AliasTables tables_;
  std::vector<BernoulliBits> firing_;
  std::vector<double> scaled_values_;
  double scale_ = 1;
};

}  // namespace antiphon::detail
