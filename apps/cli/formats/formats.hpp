#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/spool.hpp"
#include "commands/framework/destination.hpp"

namespace antiphon::cli {

/// A finished table, with all that a writer needs to know of it.
struct Report {
  std::string_view command{};
  int digits = 0;
  Execution execution{};
  Spool spool{};
  std::vector<std::size_t> columns{};   ///< the positions of those that the user chose, if any
  std::vector<std::string> readings{};  ///< how each file was read

  std::vector<std::size_t> shown_columns() const {
    return columns.empty() ? spool.result_columns() : columns;
  }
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

}  // namespace antiphon::cli
