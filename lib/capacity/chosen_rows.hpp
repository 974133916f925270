#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "channel/state.hpp"

namespace antiphon::detail {

/// Some rows of a channel, ready to be mixed by any law on them. Rows are numbered as their inputs are given.
class ChosenRows {
 public:
  /// One output, over the consecutive rows in which it matters.
  struct Output {
    std::size_t first;
    std::size_t size;
    std::size_t start;  ///< of its cells
    double reference;   ///< its probability in the reference row
  };

  /// The law of the output under some law on the rows.
  struct Mixture {
    std::vector<double> p;
    std::vector<double> shift;  ///< p less the reference row, with the digits that p has lost
  };

  /// `inputs` do not decrease. The row `reference` should have a fair share of any law that is mixed.
  ChosenRows(const ChannelState& channel, std::span<const Count> inputs, std::size_t reference, Depth depth);

  std::size_t size() const { return size_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  std::span<const double> cells(const Output& output) const { return {&p_[output.start], output.size}; }

  /// The cells less `output.reference`, accurate however close they are to it.
  std::span<const double> offsets(const Output& output) const {
    return {&offsets_[output.start], output.size};
  }

  Mixture mix(std::span<const double> law) const;

  /// D(p(·|u) ‖ mixture) for each row.
  std::vector<double> divergences(const Mixture& mixture) const;

 private:
  void add_output(const Column& column, std::span<const Count> rows, std::size_t reference,
                  double negligible);

  std::size_t size_;
  std::vector<Output> outputs_;
  std::vector<double> p_;
  std::vector<double> offsets_;
};

}  // namespace antiphon::detail
