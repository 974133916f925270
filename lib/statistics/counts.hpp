#pragma once

#include <string>
#include <vector>

#include "antiphon/channel.hpp"

namespace antiphon::detail {

/// The trials behind a measured channel.
struct CountTable {
  /// `cells[u][j]` trials at input u gave output j.
  std::vector<std::vector<double>> cells;
  /// As in `Matrix`.
  std::vector<double> values;
  bool saturates;
  std::string name;

  /// Throws InvalidInput for a channel without counts.
  static CountTable of(const Channel& channel);

  double trials(std::size_t u) const;

  /// The channel whose probabilities are these frequencies.
  Channel channel() const;

  /// Neighbouring outputs are joined until a level that gives them at all typically has a few trials there.
  /// Joining outputs never adds information. The values of the outputs are lost.
  CountTable pooled() const;

  /// Each level gets up to one more trial, shared among the outputs that it never gave. An output at a
  /// distance of j columns from the nearest one that it did give has a share in proportion to 2^−j.
  CountTable smoothed() const;
};

}  // namespace antiphon::detail
