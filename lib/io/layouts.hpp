#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/measured.hpp"
#include "antiphon/network_file.hpp"
#include "io/words.hpp"

/// The layouts of tables. Each reader reads to the end, or nothing at all if the table is not of its kind.
namespace antiphon::detail {

/// Long form (u, y and an amount) and trials (u, y).
std::optional<MeasuredChannels> read_list(TableReader& table, const ChannelOptions& options);

/// A row for each u, and a column for each y or for each trial.
std::optional<MeasuredChannels> read_matrix(TableReader& table, const ChannelOptions& options);

/// A line for each link, under a header with a column of samples and a column of pools.
std::optional<LabelledNetwork> read_pairs(TableReader& table);

/// What the columns of a channel's matrix are.
struct MatrixColumns {
  std::size_t input = no_column;  ///< without one the rows are u = 0, 1, …
  bool names_input = false;       ///< an option or a heading says that this column holds u
  Columns outputs{};
  std::vector<double> values{};
  NumberLabel wording{};  ///< of the headings of the outputs
};

/// Takes the header of a matrix. There are no outputs if there is no matrix.
MatrixColumns take_matrix_header(TableReader& table, const ChannelOptions& options);

/// A channel's name says how its table was read, as "lab.csv[input=dose][levels=0,10][cell=A]" does, so that
/// a stored result leads back to it. This is the name without the group of --by, which comes last.
std::string channel_name(std::string table, const ChannelOptions& options);

/// The path and the options in a name. An odd heading or label can defeat this, so the caller must compare
/// the name with that of the channel that it gets.
std::pair<std::string, ChannelOptions> split_channel_name(const std::string& name);

}  // namespace antiphon::detail
