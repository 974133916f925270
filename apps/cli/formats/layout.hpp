#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/formats/cells.hpp"
#include "cli/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {

/// A table arranged for reading: empty columns are dropped, constant ones move to a heading, and each
/// column of reals has one notation. Where no column varies, only the channel moves.
class Layout {
 public:
  struct Field {
    std::string name;
    bool numeric;
    std::size_t width;  ///< of the widest cell
    std::string first;  ///< the cell of the first row
  };

  using Cells = std::vector<std::string>;

  Layout(const Rows& rows, int digits);

  const std::vector<Field>& heading() const { return heading_; }
  const std::vector<Field>& body() const { return body_; }

  /// Writes the line that `compose` appends for the cells of each row of the body.
  void write_rows(commands::Destination& out,
                  const std::function<void(const Cells&, std::string& line)>& compose) const;

 private:
  struct Source {
    std::size_t column;
    Notation notation;
  };

  const Rows& rows_;
  std::vector<Field> heading_;
  std::vector<Field> body_;
  std::vector<Source> sources_;
};

}  // namespace antiphon::cli
