#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/formats/cells.hpp"
#include "cli/formats/report.hpp"

namespace antiphon::cli {

/// A column as people read it.
struct Field {
  std::string name;
  std::size_t column;
  bool numeric;
  Notation notation;
  std::size_t width = 0;  ///< of the widest cell
  std::string first{};    ///< the cell of the first row
  bool constant = true;
};

/// A table arranged for reading: empty columns are dropped, constant ones move to a heading, and each column
/// of reals has one notation. Where no column varies, only the channel moves. If the user chose columns, the
/// body holds exactly those.
struct Layout {
  std::vector<Field> heading;
  std::vector<Field> body;
  Positions columns;  ///< of the body

  /// Only the first `listed_rows` decide how cells are written, but all decide whether a column is constant.
  Layout(const Report& report, std::size_t listed_rows);
};

}  // namespace antiphon::cli
