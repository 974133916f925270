#pragma once

#include <optional>
#include <string>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/data_table.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/network.hpp"

/// Networks and their observed outputs, from tables. docs/files.md defines the formats.
namespace antiphon {

/// The sizes that a network is known to have. Either one tells which way round a matrix is.
struct NetworkSizes {
  std::optional<Count> M{};
  std::optional<Count> N{};
};

struct LabelledNetwork {
  Network network;
  /// The table's names for the α-nodes and the β-nodes, in order. Each list is empty if the table has none.
  std::vector<std::string> alpha_labels{};
  std::vector<std::string> beta_labels{};
  Reading reading{};
};

/// The network in a matrix of 0s and 1s, or in a list of pairs of a pool and a sample.
///
/// Labels such as "Pool 3" and "Sample 7", or else `sizes`, tell whether the rows are α-nodes or β-nodes.
/// Without either they are α-nodes, but a file with more columns than rows is refused unless it is just as
/// `write_network` writes it. A fault or a different size throws InvalidInput with the line and the cause.
ANTIPHON_API LabelledNetwork read_labelled_network(const TableSource& source, const NetworkSizes& sizes = {},
                                                   const Execution& execution = {});

struct Observations {
  /// The output of each β-node in the network's order, and NaN for a missing observation.
  std::vector<double> outputs{};
  Reading reading{};
};

/// One output for each β-node: in order, down a column or along a row, or in any order beside the network's
/// labels. Words such as "negative" and "positive" stand for the first and the second value of a channel that
/// has two. Whether the channel can give the numbers is for the decoder to say.
ANTIPHON_API Observations read_observations(const TableSource& source, const LabelledNetwork& network,
                                            const Channel& channel, const Execution& execution = {});

}  // namespace antiphon
