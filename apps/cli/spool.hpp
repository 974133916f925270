#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/file.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::cli {

/// Holds a table until it is complete, so that a late error prints nothing and a writer can read it twice.
/// The first chunks stay in memory and the rest go to a temporary file.
class Spool {
 public:
  void add(commands::Table&& chunk);

  std::size_t rows() const { return rows_; }

  /// The columns, with no rows.
  const commands::Table& header() const { return header_; }

  /// Visits each chunk in order, with all the columns.
  void replay(const std::function<void(commands::Table&)>& visit) const;

 private:
  commands::Table header_;
  std::vector<commands::Table> held_;
  std::size_t held_bytes_ = 0;
  commands::File file_;
  std::vector<std::size_t> stored_columns_;  ///< for each chunk in the file
  std::size_t rows_ = 0;
};

/// A finished table as writers read it. Reading reports progress and heeds Ctrl-C.
class Rows {
 public:
  /// Programs get each channel's own spec. Readers get the spec of its sweep, since the swept values have
  /// columns.
  enum Audience { programs, readers };

  Rows(const Spool& spool, Execution execution) : spool_(spool), execution_(std::move(execution)) {}

  std::size_t size() const { return spool_.rows(); }
  commands::Table header() const;
  void for_each_chunk(Audience audience, const std::function<void(const commands::Table&)>& visit) const;
  commands::Table whole(Audience audience) const;

 private:
  const Spool& spool_;
  Execution execution_;
};

}  // namespace antiphon::cli
