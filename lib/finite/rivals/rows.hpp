#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// A function of a β-node's output that is 0 outside a range of the outputs, which are numbered.
struct OutputRow {
  Range outputs;
  std::vector<double> values;

  OutputRow() = default;
  explicit OutputRow(Range range)
      : outputs(range), values(range.empty() ? 0 : static_cast<std::size_t>(range.size())) {}

  double operator[](Count y) const { return values[static_cast<std::size_t>(y - outputs.first)]; }
  double& operator[](Count y) { return values[static_cast<std::size_t>(y - outputs.first)]; }

  /// Adds weight·row, whose outputs must lie among these.
  void add(const OutputRow& row, double weight);
  double sum() const;

  /// Replaces each x by eˣ.
  void exponentiate();
  /// Replaces each x by log x, which is −∞ below the normal doubles.
  void take_logarithms();
};

OutputRow operator*(const OutputRow& a, const OutputRow& b);

/// One function of the output for each input.
using Rows = std::vector<OutputRow>;

/// The index of a row, with its probability.
struct Input {
  std::size_t row;
  double chance;
};

/// Σ chance·row over these inputs.
OutputRow mixture(const Rows& rows, std::span<const Input> inputs);

/// The least range that holds both.
Range hull(Range a, Range b);

}  // namespace antiphon::detail
