#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/formats/cells.hpp"
#include "cli/formats/formats.hpp"

namespace antiphon::cli {

/// A table arranged for reading: empty columns are dropped, constant ones move to a heading, and each column
/// of reals has one notation. Where no column varies, only the channel moves. If the user chose columns, the
/// body holds exactly those.
class Layout {
 public:
  struct Field {
    std::string name;
    std::size_t column;
    bool numeric;
    Notation notation;
    std::size_t width;  ///< of the widest cell
    std::string first;  ///< the cell of the first row
    bool constant;
  };

  using Cells = std::vector<std::string>;

  /// An abridged layout leaves out the rows that the command marked as unlisted.
  Layout(const Report& report, bool abridged);

  const std::vector<Field>& heading() const { return heading_; }
  const std::vector<Field>& body() const { return body_; }
  std::size_t rows_left_out() const { return rows_left_out_; }

  /// Visits the cells of each row of the body.
  void for_each_row(const std::function<void(const Cells&)>& visit) const;

 private:
  std::vector<std::size_t> listed_rows(const commands::Table& chunk) const;

  const Report& report_;
  bool abridged_;
  std::size_t rows_left_out_ = 0;
  std::vector<Field> heading_;
  std::vector<Field> body_;
};

}  // namespace antiphon::cli
