#pragma once

#include <vector>

#include "antiphon/check.hpp"
#include "antiphon/data_table.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/measured.hpp"

namespace antiphon {

struct RunTable {
  std::vector<Run> runs{};
  Reading reading{};
};

/// As `read_runs`, from any table. A channel's name in a row carries the options with which its file is read.
/// `options` serve a bare path whose file needs them, and are refused where they would change the channel of
/// one that does not.
ANTIPHON_API RunTable read_run_table(const TableSource& source, const RunDefaults& defaults = {},
                                     const ChannelOptions& options = {}, const Execution& execution = {});

}  // namespace antiphon
