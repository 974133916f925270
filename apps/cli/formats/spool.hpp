#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/destination.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::cli {

using Positions = std::vector<std::size_t>;

/// Holds a table until it is complete, so that a late error prints nothing and a writer can read it twice.
/// The first chunks stay in memory and the rest go to a temporary file.
class Spool {
 public:
  void add(commands::Table&& chunk);

  std::size_t rows() const { return rows_; }

  /// The columns, with no rows.
  const commands::Table& header() const { return header_; }

  /// The positions of the columns, without `sweep`, which only guides the display.
  Positions result_columns() const;

  /// Visits each chunk in order, with all the columns. A request to stop is heeded only between chunks, so a
  /// short table is never lost once it is computed.
  void replay(const Execution& execution, const std::function<void(const commands::Table&)>& visit) const;

 private:
  commands::Table header_;
  std::vector<commands::Table> chunks_;  ///< one with no rows has its cells in the file
  std::size_t bytes_ = 0;
  commands::File file_;
  std::size_t rows_ = 0;
};

}  // namespace antiphon::cli
