#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/data_table.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"

/// Channels measured in a lab. docs/measured-channels.md defines the file format.
namespace antiphon {

/// The most input levels in a channel file, and the most cells that its levels and outputs may span.
inline constexpr Count max_measured_levels = 100'000;
inline constexpr Count max_measured_cells = 10'000'000;

/// The most trials at one level: counts add exactly up to 2^53.
inline constexpr double max_measured_trials = 9e15;

/// What the cells of a matrix are. With `responses`, each cell is the y of one trial.
enum class Cells { counts, probabilities, responses };

/// The value of that name, in any letter case. Any other word throws InvalidInput.
ANTIPHON_API Cells parse_cells(std::string_view word);

/// What the headings of a table do not say. A column is given by its heading, or by its number from 1.
struct ChannelOptions {
  std::string input{};     ///< the column of u
  std::string response{};  ///< the column of y
  std::string count{};     ///< the column of counts or probabilities; "none" if each row is one trial
  /// The table's labels for u = 0, 1, 2, …, in order.
  std::vector<std::string> levels{};
  /// A column with a channel for each of its values, in order of appearance, or several columns between
  /// commas. "none" among them pools the neurons that the others do not tell apart.
  std::string by{};
  std::optional<Cells> cells{};
  bool transpose = false;  ///< the matrix has a column for each u
  bool saturate = false;   ///< the last level holds for all larger inputs
};

struct MeasuredChannels {
  /// One channel, or with `by` one for each group. Its name is the table's, followed by the options other
  /// than `saturate` and by the group, as in "cells.csv[input=dose][neuron=a]".
  std::vector<Channel> channels{};
  Reading reading{};
};

/// The channels in a table: a matrix (a row for each u, a column for each y), long form (u, y and a count or
/// a probability) or trials (u, y). A role comes from an option or from a heading. Where two readings remain,
/// or the table has a fault, InvalidInput gives the line, the cause and any option that settles it.
///
/// Inputs past the last level are refused later, unless it is labelled like "4+" or `saturate` is set.
/// Counts leave their totals in `matrix()->trials`. Memory depends on the channels and not on the trials.
ANTIPHON_API MeasuredChannels read_channels(const TableSource& source, const ChannelOptions& options = {},
                                            const Execution& execution = {});

/// The channel in a file whose headings say all.
ANTIPHON_API Channel read_channel(const std::filesystem::path& path, bool saturate = false,
                                  const Execution& execution = {});

/// The same from a stream. `name` names the channel and stands for the path in messages.
ANTIPHON_API Channel read_channel(std::istream& in, std::string name, bool saturate = false,
                                  const Execution& execution = {});

/// A spec of `parse_channel` or the path of a file, as a user types either. A family's name wins over a file
/// of that name, which "./" reaches. A spec gives one channel and an empty `reading`, whatever the options.
ANTIPHON_API MeasuredChannels open_channels(std::string_view spec_or_path, const ChannelOptions& options = {},
                                            const Execution& execution = {});

/// The same for a spec, or a file whose headings say all.
ANTIPHON_API Channel open_channel(std::string_view spec_or_path, bool saturate = false,
                                  const Execution& execution = {});

}  // namespace antiphon
