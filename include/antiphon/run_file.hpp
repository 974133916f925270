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

/// As `read_runs`, from any table. `options` apply to the channel files that its rows name.
ANTIPHON_API RunTable read_run_table(const TableSource& source, const RunDefaults& defaults = {},
                                     const ChannelOptions& options = {}, const Execution& execution = {});

}  // namespace antiphon
