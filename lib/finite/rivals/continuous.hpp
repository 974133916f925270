#pragma once

#include <vector>

#include "antiphon/channel.hpp"
#include "finite/rivals/scored_outputs.hpp"

/// Finitely many outputs that stand in for a continuous one, in ways that keep a bound a bound.
namespace antiphon::detail {

/// The rows of a channel for a range of inputs, and the value of each output.
struct OutputRows {
  Rows chances;
  std::vector<double> values;
  /// Empty unless the outputs are cells of a continuous one.
  std::vector<CellError> cell_errors;
};

/// The rows of a less or more informative channel than the normal one with this σ.
Rows normal_rows(double sigma, Range inputs, Depth depth, Resolution resolution);

/// Whether the output is normal, or a user's density.
bool has_density(const Channel& channel);

/// The output of such a channel in cells that are narrow beside its size at this input.
OutputRows narrow_cells(const Channel& channel, Range inputs, double typical_input, Depth depth);

/// For a user's density, a less or more informative channel with discrete outputs, for inputs up to s.
/// Any other channel is returned as it is.
Channel without_density(const Channel& channel, Count s, Resolution::Kind kind);

}  // namespace antiphon::detail
