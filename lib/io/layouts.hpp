#pragma once

#include <optional>

#include "antiphon/measured.hpp"
#include "io/table_reader.hpp"

/// The two layouts of a channel table. Each reads to the end, or nothing at all if the table is not of its
/// kind.
namespace antiphon::detail {

/// Long form (u, y and an amount) and trials (u, y).
std::optional<MeasuredChannels> read_list(TableReader& table, const ChannelOptions& options);

/// A row for each u, and a column for each y or for each trial.
std::optional<MeasuredChannels> read_matrix(TableReader& table, const ChannelOptions& options);

}  // namespace antiphon::detail
