#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"

/// Channels measured in a lab. docs/measured-channels.md defines the file format.
namespace antiphon {

/// The most bytes in one record of a delimited file.
inline constexpr Count max_record_bytes = 64'000'000;

/// The most input levels in a channel file, and the most cells that its levels and outputs may span.
inline constexpr Count max_measured_levels = 100'000;
inline constexpr Count max_measured_cells = 10'000'000;

/// The most trials at one level: counts add exactly up to 2^53.
inline constexpr double max_measured_trials = 9e15;

/// The channel in a delimited UTF-8 file: a matrix (a row for each u, a column for each y), long form
/// (u, y and a count or a probability) or raw trials (u, y). The headers decide which.
///
/// Inputs past the last row are refused later, unless that row is labelled like "4+" or `saturate` is set.
/// Counts leave their totals in `matrix()->trials`, for `debiased.hpp`. Memory depends on the table and not
/// on the length of the file. A fault throws InvalidInput with the path, the line and the cause.
ANTIPHON_API Channel read_channel(const std::filesystem::path& path, bool saturate = false,
                                  const Execution& execution = {});

/// The same from a stream. `name` names the channel and stands for the path in messages.
ANTIPHON_API Channel read_channel(std::istream& in, std::string name, bool saturate = false,
                                  const Execution& execution = {});

/// A spec of `parse_channel` or the path of a file, as a user types either. A family's name wins over a file
/// of that name, which "./" reaches.
ANTIPHON_API Channel open_channel(std::string_view spec_or_path, bool saturate = false,
                                  const Execution& execution = {});

}  // namespace antiphon
