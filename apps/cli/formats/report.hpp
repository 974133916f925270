#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/destination.hpp"
#include "commands/framework/table.hpp"

namespace antiphon::cli {

using namespace commands;

using Positions = std::vector<std::size_t>;

/// A table with all that a writer needs to know of it. It is held until it is complete, so that a late error
/// prints nothing and a writer can read it twice. The first chunks stay in memory and the rest go to a
/// temporary file.
class Report {
 public:
  std::string_view caption;
  int digits = 0;
  Execution execution;
  Positions chosen;                    ///< the columns that the user asked for, if any
  std::vector<std::string> readings;   ///< how each file was read
  std::size_t listed_rows = SIZE_MAX;  ///< the most that text output shows

  void add(Table&& chunk);

  std::size_t rows() const { return rows_; }

  /// The columns, with no rows.
  const Table& header() const { return header_; }

  /// The positions of the columns, without `sweep`, which only guides the display.
  Positions result_columns() const;

  /// Visits each chunk in order, with all the columns. A request to stop is heeded only between chunks, so a
  /// short table is never lost once it is computed.
  void replay(const std::function<void(const Table&)>& visit) const;

  /// Goes through the first `count` rows of some columns. Most cells repeat the one above, so `take` gets
  /// only the others, with their place among those columns. `end_row` is called after each row.
  void scan(const Positions& columns, std::size_t count,
            const std::function<void(std::size_t, const Cell&)>& take,
            const std::function<void()>& end_row) const;

  /// Writes those rows. `spell` appends a cell to an empty piece, with its separator, and `end_line` gets
  /// the text that ends in a row's pieces.
  void write(const Positions& columns, std::size_t count,
             const std::function<void(std::size_t, const Cell&, std::string& piece)>& spell,
             const std::function<void(std::string& text)>& end_line, Destination& out) const;

 private:
  Table header_;
  std::vector<Table> chunks_;  ///< one with no rows has its cells in the file
  File file_;
  std::size_t bytes_ = 0;
  std::size_t rows_ = 0;
};

void write_text(const Report& report, Destination& out);
void write_csv(const Report& report, Destination& out);
void write_json(const Report& report, Destination& out);
void write_markdown(const Report& report, Destination& out);
void write_latex(const Report& report, Destination& out);

struct Format {
  std::string_view name;
  std::string_view ending;
  void (*write)(const Report&, Destination&);
};

/// The first is the default.
inline constexpr std::array<Format, 5> formats{{{"text", ".txt", write_text},
                                                {"csv", ".csv", write_csv},
                                                {"json", ".json", write_json},
                                                {"markdown", ".md", write_markdown},
                                                {"latex", ".tex", write_latex}}};
inline constexpr std::string_view format_names = "text, csv, json, markdown, latex";

}  // namespace antiphon::cli
