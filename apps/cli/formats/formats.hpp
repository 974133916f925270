#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {

/// A finished table, with all that a writer needs to know of it.
struct Report {
  std::string_view caption{};
  int digits = 0;
  Execution execution{};
  Spool spool{};
  Positions columns{};                  ///< those that the user chose, if any
  std::vector<std::string> readings{};  ///< how each file was read
  std::size_t listed_rows = SIZE_MAX;   ///< the most that text output shows

  /// Goes through the first rows of some columns. Most cells repeat the one above, so `take` gets only the
  /// others, with their place among those columns. `end_row` is called after each row.
  void scan(const Positions& positions, std::size_t rows,
            const std::function<void(std::size_t, const commands::Cell&)>& take,
            const std::function<void()>& end_row) const;

  /// Writes those rows. `spell` appends a cell to an empty piece, with its separator, and `end_line` gets
  /// the text that ends in a row's pieces.
  void write(const Positions& positions, std::size_t rows,
             const std::function<void(std::size_t, const commands::Cell&, std::string& piece)>& spell,
             const std::function<void(std::string& text)>& end_line, commands::Destination& out) const;
};

void write_text(const Report& report, commands::Destination& out);
void write_csv(const Report& report, commands::Destination& out);
void write_json(const Report& report, commands::Destination& out);
void write_markdown(const Report& report, commands::Destination& out);
void write_latex(const Report& report, commands::Destination& out);

struct Format {
  std::string_view name;
  std::string_view ending;
  void (*write)(const Report&, commands::Destination&);
};

/// The first is the default.
inline constexpr std::array<Format, 5> formats{{{"text", ".txt", write_text},
                                                {"csv", ".csv", write_csv},
                                                {"json", ".json", write_json},
                                                {"markdown", ".md", write_markdown},
                                                {"latex", ".tex", write_latex}}};
inline constexpr std::string_view format_names = "text, csv, json, markdown, latex";

}  // namespace antiphon::cli
